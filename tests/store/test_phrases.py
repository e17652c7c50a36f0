import pytest

from git_mem.store import phrases
from git_mem.store.phrases import Phrases

PATH = "src/main/java/com/example/shop/cart/model/Item.java"
LONG = "the staging door opens to okapi lantern on every weekday but Friday"


@pytest.mark.parametrize(
    ("line", "text", "left"),
    [
        (
            "Fix the crash",
            "Fix the crash, please. Fix the crash",
            "[forgotten], please. [forgotten]",
        ),
        ("Retry", "Retrying is no Retry", "Retrying is no [forgotten]"),
        ("zebrahunter", "CODE=zebrahunter;", "CODE=[forgotten];"),
        ("Fix the crash", "> Fix\n> the crash!", "> [forgotten]!"),
        (LONG, f"See: {LONG}.", "See: [forgotten]."),
        (LONG, f"So {LONG[4:-11]}…", "So [forgotten]…"),
        (LONG, "the staging door opens slowly", "the staging door opens slowly"),
        (f"{PATH} {LONG}", f"Read {PATH} again", f"Read {PATH} again"),
        (f"{PATH} {LONG}", f"In {PATH} {LONG}!", "In [forgotten]!"),
        ("门禁密码是斑马", "他说门禁密码是斑马吗", "他说[forgotten]吗"),
        ("!!!! ???? ....", "!!!! ???? ....", "!!!! ???? ...."),
    ],
)
def test_a_line_is_blanked_whole_or_by_a_long_run_of_its_words(line, text, left):
    kept = Phrases.unpacked([b"", Phrases([line]).packed(), Phrases(["Other words"]).packed()])
    assert kept.blanked(text) == left
    assert kept.are_in(text) == (left != text)


def test_the_work_grows_with_the_text_and_not_with_the_phrases(monkeypatch):
    def digests_made(count):
        forgotten = Phrases(f"{LONG} {number}" for number in range(count))
        made = []
        with monkeypatch.context() as patch:
            real = phrases.blake2b
            patch.setattr(
                phrases, "blake2b", lambda run, **size: made.append(run) or real(run, **size)
            )
            forgotten.blanked(f"{LONG} " * 20)
        return len(made)

    assert 0 < digests_made(1) == digests_made(1000)
