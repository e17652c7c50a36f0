"""`git mem forget` with filters, and when it cannot finish."""

import pytest

from git_mem.corpus import storage
from git_mem.errors import StoreError
from git_mem.store import backups, erasure
from git_mem.vectors import indexing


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
        (indexing, "erase", "vector"),
        (backups, "renew", "backups"),
        (erasure, "empty_journal", "journal"),
    ],
)
def test_a_step_that_fails_afterwards_is_named_and_is_no_failure(
    repo, notes, monkeypatch, module, step, place
):
    def fail(*arguments):
        raise StoreError("the disk is full")

    monkeypatch.setattr(module, step, fail)
    done = repo.call("forget", "--yes", 1)
    assert done.stdout == "Forgot 1 memory.\n"
    assert place in done.stderr
    assert repo.titles() == ["Shown"]


def test_a_forget_that_fails_has_forgotten_nothing(repo, notes, monkeypatch):
    def fail(*arguments):
        raise PermissionError(13, "Permission denied", "corpora")

    monkeypatch.setattr(storage, "erase", fail)
    assert "no memory was forgotten" in repo.refusal("forget", "--yes", 1)
    assert repo.titles() == ["Shown", "Kept"]
