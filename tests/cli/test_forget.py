"""`git mem forget` with filters, and when it cannot finish."""

import os
from pathlib import Path

import pytest

from git_mem import MemError, Memories
from git_mem.corpus import storage
from git_mem.errors import StoreError
from git_mem.store import copies, erasure, relatives
from git_mem.vectors import segment_files
from tests.capture.agent import no_worker, on_disk  # noqa: F401 - a fixture
from tests.sandbox import sql


@pytest.fixture
def notes(repo):
    old = {"title": "Archived", "concepts": ["secret"], "archived_at": "2026-01-01"}
    repo.load({"title": "Kept"}, old, {"title": "Shown", "concepts": ["secret"]})


def test_a_filter_shows_what_matches_and_asks(repo, notes):
    said = repo.refusal("forget", "--concept", "secret", stdin="n\n")
    assert all(words in said for words in ("Shown", "Archived", "Erase 2 memories?"))
    assert repo.mem("forget", "--concept", "secret", "--dry-run").endswith("forget 2 memories.")
    assert repo.titles() == ["Shown", "Kept"]
    assert repo.mem("forget", "--concept", "secret", stdin="y\n") == "Forgot 2 memories."
    assert (repo.titles(), repo.json("archive", "--list")) == (["Kept"], [])


def test_nothing_is_asked_when_nothing_matches(repo, notes):
    assert repo.json("forget", "--until", "2001-01-01") == []


@pytest.mark.parametrize(
    "arguments",
    [
        (),
        ("--all",),
        ("--all-projects",),
        ("--concept", ""),
        ("--since", ""),
        ("-f", "", "--since", "2001-01-01"),
        (1, "--concept", "secret"),
    ],
)
def test_it_never_takes_a_missing_filter_for_everything(repo, notes, arguments):
    repo.refusal("forget", "--yes", *arguments)
    assert repo.titles() == ["Shown", "Kept"]


@pytest.mark.parametrize(
    ("module", "step", "place"),
    [
        (storage, "erase", "corpora"),
        (segment_files, "repair", "vector"),
        (copies, "clean", "backups"),
        (erasure, "empty_journal", "journal"),
    ],
)
def test_a_step_that_fails_is_named_and_is_taken_again_later(repo, notes, module, step, place):
    def fail(*arguments):
        raise StoreError("the disk is full")

    repo.add("The quokka password")
    repo.mem("corpus", "build", "all")
    repo.mem("flush")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, step, fail)
        done = repo.call("forget", "--yes", 4, check=False)
    assert (done.returncode, done.stdout) == (3, "Forgot 1 memory.\n")
    assert place in done.stderr
    assert repo.titles() == ["Shown", "Kept"]

    repo.mem("flush")
    assert not on_disk(repo, "quokka")
    assert sql("SELECT * FROM unfinished_erasures") == []


@pytest.mark.parametrize("most_runs", [relatives._MOST_RUNS, 0], ids=["by index", "by reading"])
def test_a_memory_that_shares_words_is_named_with_the_command_that_erases_it(
    repo, monkeypatch, most_runs
):
    monkeypatch.setattr(relatives, "_MOST_RUNS", most_runs)
    repo.add("Staging access", "-m", "The staging door opens to okapi lantern. Ask Ana for more.")
    repo.add("Onboarding", "-m", "Day one: The staging door opens to okapi lantern, I am told.")
    repo.add("The staging door is heavy")

    planned = repo.call("forget", "--dry-run", 1).stderr
    said = repo.call("forget", "--yes", 1).stderr

    assert said == planned
    assert "#2 (shop) has some of the same words: Onboarding" in said
    assert "`git mem forget 2`" in said
    assert repo.titles() == ["The staging door is heavy", "Onboarding"]


@pytest.mark.parametrize(
    ("forgotten", "named"), [(1, "#2 (shop) supersedes it"), (2, "#1 (shop) was superseded by it")]
)
def test_a_note_on_the_other_side_of_a_succession_is_named_and_kept(repo, forgotten, named):
    repo.add("Jobs run on Postgres")
    repo.add("Redis has the queue", "--supersedes", 1)
    assert named in repo.call("forget", "--yes", forgotten).stderr
    assert [memory["id"] for memory in repo.json("log")] == [3 - forgotten]


@pytest.mark.parametrize("title", ['Say "okapi" OR (not*)', "门禁密码是斑马", "Code für das Café"])
def test_a_memory_that_had_the_words_before_its_edit_is_named_in_any_language(repo, title):
    repo.add(title)
    repo.add("Now", "-m", f"So: {title}")
    repo.add("Once", "-m", f"So: {title}")
    repo.mem("edit", 3, "-m", "Nothing.")
    assert "`git mem forget 2 3`" in repo.call("forget", "--yes", 1).stderr


def test_a_script_can_tell_that_text_stays_until_the_failed_step_is_done(repo):
    first, second = repo.add("The quokka incident"), repo.add("The walrus incident")
    in_the_way = Path(os.environ["GIT_MEM_HOME"], "forgetting.lock")
    in_the_way.mkdir()

    assert "may stay in the store's files" in repo.incomplete_forget(first["id"])
    with pytest.raises(MemError, match="erased, but their text may stay"):
        Memories(repo.path).forget(second["id"])
    assert "incident" not in repo.mem("export")
    repo.incomplete_forget("--source", "manual")

    in_the_way.rmdir()
    assert repo.call("forget", "--yes", "--source", "manual").stderr == ""
