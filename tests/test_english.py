import pytest

from git_mem.english import prose, vocabulary


@pytest.mark.parametrize(
    "forms",
    [
        "retry retries retried",
        "migrate migrates migrated migrating migration migrations",
        "key keys",
        "fix fixes fixed",
        "class classes",
    ],
)
def test_the_forms_of_a_word_have_one_stem_with_which_each_begins(forms):
    (stem,) = {vocabulary.stem(word) for word in forms.split()}
    assert all(
        word.startswith(stem) and vocabulary.begin_alike(word, stem) for word in forms.split()
    )


@pytest.mark.parametrize("words", ["interface internal", "bed be", "string strong"])
def test_other_words_have_other_stems(words):
    first, second = words.split()
    assert vocabulary.stem(first) != vocabulary.stem(second)


def test_a_list_holds_the_plural_and_the_past_of_its_words_but_no_longer_word():
    fixing = vocabulary.VERBS["bugfix"]
    assert all(vocabulary.is_among(word, fixing) for word in ("fix", "fixes", "fixed", "handled"))
    assert not any(vocabulary.is_among(word, fixing) for word in ("fixture", "handler"))


@pytest.mark.parametrize(
    ("line", "sentences"),
    [
        ("It fails. Why? No idea!", ["It fails.", "Why?", "No idea!"]),
        ("Use a cache, e.g. Redis. It is fast.", ["Use a cache, e.g. Redis.", "It is fast."]),
        ("Tabs vs. Spaces... Again", ["Tabs vs. Spaces... Again"]),
        ("See app.py in 1.2", ["See app.py in 1.2"]),
        ("修好了。测试通过", ["修好了。", "测试通过"]),
    ],
)
@pytest.mark.parametrize("by_capitals", [False, True])
def test_where_sentences_end(line, sentences, by_capitals):
    assert prose.split(line, by_capitals=by_capitals) == sentences


def test_a_small_letter_begins_a_sentence_except_in_careful_text():
    assert prose.split("Wait approx. two days") == ["Wait approx.", "two days"]
    assert prose.split("Wait approx. two days", by_capitals=True) == ["Wait approx. two days"]
