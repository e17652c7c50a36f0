import pytest

from git_mem.adoption.commit_drafts import type_of
from git_mem.context import kinds
from git_mem.model import COMMIT, FOREIGN, TURN, Draft


def commit(title, author="Ana"):
    return Draft(title=title, type=type_of(title), kind=COMMIT, source="git", author=author)


@pytest.mark.parametrize(
    "title",
    [
        "v2.3.0",
        "Release 1.0a19",
        "Release notes for 0.64.1, refs #2036",
        "Prepare for release 8.1.0",
        "Bump left-pad from 1.1 to 1.2",
        "GHA: bump pip-dependencies",
        "chore(deps): lock file maintenance",
        "Update dependency ruff to v0.14.2",
        "Update changelog",
        "⬆️ Bump Node to 22",
    ],
)
def test_a_version_bump_is_routine(title):
    assert kinds.is_routine_commit(commit(title))
    assert not kinds.is_routine_commit(Draft(title=title))


@pytest.mark.parametrize(
    "title",
    [
        "tftp: release the filename if the address is unknown",
        "Bump the counter before the lock is dropped",
        "Bump the idle limit up to 5 minutes",
        "changelog: call the 3.12 change breaking",
        "Version the cache's format",
        "Update the parser to accept 1.5 as a width",
        "Fix a crash on Python 3.12",
    ],
)
def test_real_work_that_sounds_like_a_bump_is_not_routine(title):
    assert not kinds.is_routine_commit(commit(title))


def test_a_bots_commit_is_routine_whatever_it_says():
    for author in ("renovate[bot]", "pytest bot", "semantic-release-bot", "GitHub Actions"):
        assert kinds.is_routine_commit(commit("Fix the docs", author))
    assert not kinds.is_routine_commit(commit("Fix the docs", "Jo Talbot"))


def test_only_what_someone_chose_to_write_is_deliberate():
    for source in ("manual", "mcp", "import", "wiki"):
        assert kinds.is_deliberate(Draft(title="x", source=source))
    assert not kinds.is_deliberate(Draft(title="x", kind=TURN))
    assert not kinds.is_deliberate(Draft(title="x", kind=FOREIGN))
    assert not kinds.is_deliberate(commit("x"))


def test_a_commit_is_a_standing_decision_only_if_it_is_labelled_as_one():
    assert not kinds.is_standing(commit("Switch to ruff"))
    assert kinds.is_standing(commit("adr: keep money in cents"))
    assert kinds.is_standing(Draft(title="Switch to ruff", type="decision"))
    assert kinds.is_standing(Draft(title="The pool leaks", concepts=("gotcha",)))
