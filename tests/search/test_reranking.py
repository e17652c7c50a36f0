def test_the_specific_word_outweighs_the_general_and_repeats_give_way(library):
    library.add(*(f"Unrelated change {word}" for word in "abcdefghijklmnopqrst"))
    library.add("Fix startup error on windows when the port is taken", source="git")
    library.add("The logo broke on small screens", source="git")
    library.add(*(f"Fixed tests I broke in #{n}" for n in range(5)), source="git")
    results = library.search("what broke on Windows")
    assert [memory.title[:9] for memory in results.memories[:3]] == [
        "Fix start",
        "Fixed tes",
        "The logo ",
    ]
    assert list(results.repeats.values()) == [results.memories[1].ref] * 4


def test_a_number_that_was_asked_for_tells_two_memories_apart(library):
    library.add("Drop Python 36", "Drop Python 37", "Drop the cache", "Shipping", "Tax")
    assert library.search("drop python 37").repeats == {}


def test_a_bots_commit_is_not_shown_first(library):
    library.add("Bump ruff", source="git", author="dependabot[bot]")
    library.add("Lint with ruff in place of flake8", source="git", author="Dev")
    assert library.titles("ruff") == ["Lint with ruff in place of flake8", "Bump ruff"]


def test_a_decision_comes_before_the_one_that_it_reversed(library):
    library.add("Sessions are in Redis", type="decision", created_at="2026-01-01T00:00:00Z")
    library.add("Keep sessions in the main database from now on", type="decision")
    assert library.titles("where are sessions?")[0].startswith("Keep")
    assert library.titles("sessions in Redis")[0].startswith("Sessions")


def test_a_removal_comes_first_only_if_it_is_of_the_same_thing(library):
    library.add("Hashed URLs", source="git", created_at="2026-01-01T00:00:00Z")
    library.add("Remove a stale warning about timeouts from hashed URLs", source="git")
    assert library.titles("hashed urls")[0] == "Hashed URLs"
    library.add("Remove hashed URL mode", source="git")
    assert library.titles("hashed urls")[0] == "Remove hashed URL mode"


def test_a_commit_that_is_about_nothing_else_comes_first(library):
    library.add(*(f"Unrelated change {word}" for word in "abcdefghij"))
    commit = {"source": "git", "files_modified": ("pay.py",)}
    library.add("Retry payments", narrative="The gateway drops some calls.", **commit)
    library.add("Retry payments banner gets softer colours", **commit)
    assert library.titles("retry payments")[0] == "Retry payments"


def test_a_note_does_not_lose_its_place_for_having_a_long_title(library):
    library.add(*(f"Unrelated change {word}" for word in "abcdefghij"))
    note = "Retry payments once only, since the gateway charges twice"
    library.add(note)
    why = "The gateway drops one call in a hundred."
    library.add("Retry payments", narrative=why, source="git", files_modified=("a.py", "b.py"))
    assert library.titles("retry payments") == [note, "Retry payments"]


def test_a_note_is_worth_as_much_as_a_broad_change(library):
    library.add(*(f"Unrelated change {word}" for word in "abcdefghij"))
    note = "Retry payments once only"
    library.add(note)
    library.add("Retry payments banner", source="git", files_modified=("Makefile",))
    assert library.titles("retry payments")[0] == note
