"""What two stores each made for themselves is one memory."""

import pytest

from git_mem.adoption import past_commits
from git_mem.sync.result import SyncCounts
from tests.sync.team import Mate, record, sync_all


@pytest.mark.parametrize("pulls_first", [True, False])
def test_commits_are_not_doubled_whichever_comes_first(ana, ben, pulls_first):
    ana.commit("a.txt", message="On the trunk")
    ana.land("merged")
    ana.branch("rebased")
    ana.commit("b.txt", message="Meanwhile")
    ana.git("cherry-pick", "rebased")
    ana.git("push", "-q")
    ana.sync()

    if not pulls_first:
        ben.sync()
    ben.git("pull", "-q")
    assert ben.sync().sent == SyncCounts()
    assert ben.sees() == ana.sees() == sorted(set(ana.sees()))


def test_a_branch_that_a_teammate_rebased_and_landed_is_not_doubled(ana, ben):
    ana.branch("pay")
    ana.git("push", "-q", "origin", "pay")
    ben.commit("b.txt", message="Meanwhile")
    ben.git("fetch", "-q")
    ben.git("switch", "-qc", "landing")
    ben.git("cherry-pick", "origin/pay")
    ben.note("Reviewed")
    ben.git("push", "-q", "origin", "landing:main")
    ana.git("pull", "-q")
    sync_all(ben, ana, ben)
    assert ana.sees() == ben.sees() == ["Meanwhile", "Reviewed", "Work on pay", "note-pay"]


def test_commits_that_both_sides_pushed_are_not_doubled(hub, ana, ben):
    for mate in (ana, ben):
        past_commits.record_history(mate.workspace)
    ana.sync()
    tip = hub.git("rev-parse", ana.ref)
    hub.git("update-ref", "-d", ana.ref)  # so that ben pushes without having seen it
    ben.sync()
    hub.git("update-ref", ana.ref, tip)
    cy = Mate.join(hub, "cy")
    sync_all(ana, ben, cy)
    assert [mate.sees() for mate in (ana, ben, cy)] == [["Start"]] * 3

    ben.archive("Start")
    sync_all(ben, ana, cy)
    assert ana.sees() == cy.sees() == []


def test_two_commits_that_read_alike_stay_two(monkeypatch, ana, ben):
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2026-03-01T10:00:00Z")
    ana.commit("a.txt")
    ana.commit("a.txt")
    ana.git("push", "-q")
    sync_all(ana, ben)
    assert ben.sees() == ["Edit a.txt"] * 2


def test_a_forced_push_amends_and_drops_commit_memories(hub, ana, ben):
    ana.commit("a.txt", message="Draft wording")
    ana.commit("b.txt", message="Mistake")
    ana.git("push", "-q")
    sync_all(ana, ben)
    ana.git("reset", "-q", "--hard", "HEAD~")
    ana.git("commit", "-q", "--amend", "-m", "Final wording")
    ana.git("push", "-qf")
    ben.git("pull", "-q")
    cy = Mate.join(hub, "cy")
    past_commits.record_history(cy.workspace)

    sync_all(ana, ben, cy, ana, ben)
    assert [mate.sees() for mate in (ana, ben, cy)] == [["Final wording", "Start"]] * 3


def test_a_file_that_both_sides_imported_is_not_doubled(ana, ben):
    for mate in (ana, ben):
        mate.load({"title": "keyed", "key": "k"}, {"title": "dated", "created_at": "2026-03-01"})
        mate.load({"title": "undated"})
    sync_all(ana, ben, ana)
    assert ana.sees() == ben.sees() == ["dated", "keyed", "undated"]


def is_revised(hub, mate, **fields):
    """Whether a second version from another ref replaces the text of `First`."""
    hub.publish(record("Second", version=2, **fields), ref="refs/git-mem/v1/reviser")
    mate.sync()
    return "First" not in mate.sees()


def test_a_commits_memory_is_revised_where_it_was_received_and_not_where_it_was_made(hub, ana, ben):
    commit = ana.commit("a.txt", message="First")
    ana.git("push", "-q")
    sync_all(ana, ben)
    forged = {"uid": ana.memory("First").uid, "source": "git", "commit": commit}
    assert is_revised(hub, ben, **forged)
    assert not is_revised(hub, ana, **forged)


@pytest.mark.parametrize(
    ("first", "second", "revised"),
    [
        ({"source": "git"}, {"source": "git"}, True),
        ({"source": "manual"}, {"source": "git"}, False),
        ({"source": "git"}, {"source": "git", "type": "summary"}, False),
        ({"type": "summary"}, {"type": "summary"}, True),
        ({"type": "summary"}, {}, False),
        ({"type": "summary", "source": "git"}, {"source": "git"}, False),
    ],
)
def test_only_a_commits_memory_or_a_summary_is_revised(hub, ana, first, second, revised):
    hub.publish(record("First", **first))
    ana.sync()
    assert ana.sees() == ["First"]
    assert is_revised(hub, ana, uid="First", **second) == revised


@pytest.mark.parametrize(("uid", "revised"), [("First", True), ("Twin", False)])
def test_a_memory_is_not_revised_through_the_uid_of_its_twin(hub, ana, uid, revised):
    of_commit = {"source": "git", "commit": "c" * 40}
    hub.publish(record("First", **of_commit))
    ana.sync()
    hub.publish(record("First", uid="Twin", **of_commit), ref="refs/git-mem/v1/twin")
    ana.sync()
    assert ana.sees() == ["First"]
    assert is_revised(hub, ana, uid=uid, **of_commit) == revised


@pytest.mark.parametrize(("version", "revised"), [(1, True), (3, False)])
def test_an_older_version_that_arrives_late_revises_nothing(hub, ana, version, revised):
    hub.publish(record("First", type="summary", version=version))
    ana.sync()
    assert is_revised(hub, ana, uid="First", type="summary") == revised
