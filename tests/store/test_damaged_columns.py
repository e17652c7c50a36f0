"""What the store has worked out for itself may be damaged without stopping anything."""

import pytest

from git_mem.model import Ref
from git_mem.store import checkpoints, turns
from git_mem.store.turns import Receipt
from git_mem.workspace import Workspace
from tests.sandbox import pointer, sql

DAMAGE = ["garbage", "", b"\xff", '{"how": "squash"}', "[]", '["one"]', "[null, [], {}]", "7"]


def test_a_damaged_verdict_is_rebuilt_from_the_ledger_and_can_still_be_reverted(repo):
    repo.feature("a")
    repo.squash("a")
    store = Workspace.open(str(repo.path)).store
    ((number, how, evidence),) = sql(
        """SELECT c.id, how, evidence FROM checkpoints c JOIN ledger ON "commit" = verdict_commit
        ORDER BY c.id DESC LIMIT 1"""
    )
    for damage in [None, *DAMAGE]:
        sql("UPDATE checkpoints SET verdict_details = ?", damage)
        (found,) = checkpoints.with_ids(store, [number])
        assert (found.landed, found.verdict.how, found.verdict.evidence) == (True, how, evidence)
    repo.git("revert", "--no-edit", "HEAD")
    assert pointer("note-a") is None


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_turn_with_damaged_refs_is_still_known_to_be_compressed(repo, damage):
    workspace = Workspace.open(str(repo.path))
    store, project_id = workspace.store, workspace.project.id
    receipt = Receipt("turn", "main", "opening", 3, (Ref.of(1), Ref.of(2, summary=True)))
    turns.add(store, project_id, receipt)
    assert turns.receipts(store, project_id, "turn", "") == [receipt]
    sql("UPDATE turns SET refs = ?", damage)
    assert turns.receipts(store, project_id, "turn", "") == [Receipt("turn", "main", "opening", 3)]
