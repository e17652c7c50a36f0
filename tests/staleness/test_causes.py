"""A stale memory names the commit that made it so, and no other."""

import pytest

from git_mem.adoption.past_commits import mark_stale, record_history
from git_mem.workspace import Workspace
from tests.staleness.test_staleness import Quiet, lines


@pytest.fixture
def shop(tmp_path):
    shop = Quiet.create(tmp_path / "shop")
    shop.commit("pool.py", lines("pool"), "Add the pool")
    return shop


def rewrite_among_small_edits(shop):
    shop.commit("pool.py", lines("pool", range(31)))
    culprit = shop.commit("pool.py", lines("new"))
    for size in (31, 32):
        shop.commit("pool.py", lines("new", range(size)))
    return culprit[:7]


def mine(shop):
    workspace = Workspace.enrol(str(shop.path))
    record_history(workspace)
    mark_stale(workspace)


def test_among_many_new_commits_the_one_that_rewrote_is_named(shop):
    shop.enrolled().note("pool", "pool.py")
    culprit = rewrite_among_small_edits(shop)
    assert shop.stale()["pool"] == f"pool.py was largely rewritten by {culprit}"


def test_history_names_the_commit_that_rewrote_and_a_later_edit_changes_nothing(shop):
    culprit = rewrite_among_small_edits(shop)
    mine(shop)
    before = shop.stale()
    assert before["Add the pool"] == f"its lines were changed by {culprit}: Edit pool.py"
    shop.commit("pool.py", lines("new", range(33)))
    assert shop.stale() == before


def test_a_merge_is_looked_into_for_the_commit_that_did_it(shop):
    shop.git("switch", "-qc", "work")
    shop.commit("other.py")
    culprit = shop.commit("pool.py", lines("new"), "Start afresh")
    shop.git("switch", "-q", "main")
    shop.git("merge", "--no-ff", "work")
    mine(shop)
    assert shop.stale() == {
        "Add the pool": f"its lines were changed by {culprit[:7]}: Start afresh"
    }


def test_lines_that_came_and_went_within_one_merge_are_changed(shop):
    shop.git("switch", "-qc", "work")
    shop.commit("pool.py", lines("pool") + "limit = 20_000\n", "Set a limit")
    culprit = shop.commit("pool.py", lines("pool") + "limit = 5_000\n", "Lower it")
    shop.git("switch", "-q", "main")
    shop.git("merge", "--no-ff", "work")
    mine(shop)
    assert shop.stale() == {"Set a limit": f"its lines were changed by {culprit[:7]}: Lower it"}


def test_a_file_that_is_deleted_and_written_anew_names_the_deletion(shop):
    shop.enrolled().note("pool", "pool.py")
    culprit = shop.change("rm", "pool.py")
    shop.commit("pool.py", lines("new"))
    assert shop.stale()["pool"] == f"pool.py was largely rewritten by {culprit}"
