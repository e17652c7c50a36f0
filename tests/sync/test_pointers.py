"""Adoption, withdrawal, superseding and archiving travel, whoever does them."""

import pytest

from git_mem.model import Draft
from git_mem.store import writing
from git_mem.sync.result import SyncCounts
from tests.sync.team import Mate, record, sync_all

pytestmark = pytest.mark.slow


def test_a_teammate_can_archive_supersede_and_restore_my_memories(ana, ben):
    ana.note("noisy")
    ana.note("outdated")
    sync_all(ana, ben)
    ben.archive("noisy")
    ben.note("current", supersedes=["outdated"])
    sync_all(ben, ana)
    assert ana.sees() == ["current"]
    assert ana.memory("outdated").superseded_by == ana.memory("current").id

    ana.archive("noisy", undo=True)
    ana.archive("outdated", undo=True)
    sync_all(ana, ben)
    assert ben.sees() == ["current", "noisy", "outdated"]


def test_a_revert_withdraws_the_adoption_everywhere(ana, ben):
    ana.land("pay")
    sync_all(ana, ben)
    ana.git("revert", "--no-edit", "-m1", "HEAD")
    ana.git("push", "-q")
    sync_all(ana, ben)
    assert ben.memory("note-pay").merged_into_project is None

    ana.git("revert", "--no-edit", "HEAD")
    ana.git("push", "-q")
    sync_all(ana, ben)
    assert "note-pay" in ben.sees()


def test_a_teammates_undo_outranks_my_evidence_until_it_is_taken_back(ana, ben):
    ana.land("pay")
    sync_all(ana, ben)
    ben.adopt("pay", undo=True)
    sync_all(ben, ana)
    ana.git("switch", "-q", "pay")
    ana.note("a later note has the line settled again")
    ana.git("switch", "-q", "main")
    assert "note-pay" not in ana.sees()

    ben.adopt("pay")
    sync_all(ben, ana)
    assert "note-pay" in ana.sees()


def test_a_received_line_is_not_my_branch_of_the_same_name(ana, ben):
    ana.land("fix")
    ben.branch("fix", note="mine")
    sync_all(ana, ben)
    assert ben.sees() == ["Work on fix", "note-fix"]
    assert ben.memory("mine").line_id != ben.memory("note-fix").line_id

    ben.adopt("fix")
    ben.adopt("fix", undo=True)
    assert ben.sees() == ["Work on fix", "note-fix"]


def test_a_change_not_sent_yet_survives_a_pull(ana, ben):
    ana.note("topic")
    ana.archive("topic")
    sync_all(ana, ben)
    ben.archive("topic", undo=True)
    ana.sync(rewrite=True)
    ben.sync(pull_only=True)
    assert ben.sees() == ["topic"]
    sync_all(ben, ana)
    assert ana.sees() == ["topic"]


def test_pointers_may_arrive_before_what_they_name(hub, ana):
    hub.publish({"record": "superseded", "uid": "old", "version": 1, "value": "new"})
    ana.sync()
    hub.publish(record("old"), ref="refs/git-mem/v1/second")
    assert ana.sync().sent == SyncCounts()
    assert ana.sees() == ["old"]
    hub.publish(record("new"), ref="refs/git-mem/v1/third")
    assert ana.sync().sent == SyncCounts()
    assert ana.sees() == ["new"]


def test_versions_decide_and_clocks_do_not(hub, ana):
    archived = {"record": "archived", "uid": "topic", "version": 2}
    hub.publish(record("topic"), archived | {"value": None}, ref="refs/git-mem/v1/a")
    hub.publish(archived | {"value": "2999-01-01T00:00:00Z"}, ref="refs/git-mem/v1/b")
    ana.sync()
    assert ana.sees() == ["topic"]


def test_a_summary_is_revised_when_it_is_allowed_again(hub, ana, ben):
    summary = ana.note("Early", type="summary")
    ana.sync(allow=[summary.ref])
    ben.sync()
    store = ana.workspace.store
    with store.transaction():
        writing.rewrite(store, summary.ref, Draft(title="Later", type="summary", author="ana"))
    ana.sync()
    assert "Later" not in hub.history()
    ana.sync(allow=[summary.ref])
    ben.sync()
    assert ben.sees() == ["Later"]

    cy = Mate.join(hub, "cy")
    assert cy.sync().sent == SyncCounts()
    assert cy.sees() == ["Later"]


def test_superseding_on_a_branch_reaches_teammates_with_its_merge_and_goes_with_an_undo(ana, ben):
    ana.note("old")
    ana.git("switch", "-qc", "work")
    ana.commit("work.txt", message="Work")
    ana.note("new", supersedes=["old"])
    ana.git("switch", "-q", "main")
    sync_all(ana, ben)
    assert ben.sees() == ["old"]
    ana.git("merge", "-q", "--no-ff", "work")
    ana.git("push", "-q")
    sync_all(ana, ben)
    assert ana.sees() == ben.sees() == ["Work", "new"]
    ana.adopt("work", undo=True)
    sync_all(ana, ben)
    assert ana.sees() == ben.sees() == ["old"]
    ana.adopt("work")
    sync_all(ana, ben)
    assert ana.sees() == ben.sees() == ["Work", "new"]
    assert not ben.sync().sent
