"""A stale memory names the commit that made it so, and no other."""

import pytest

from git_mem import staleness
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
    return f"pool.py was largely rewritten by {culprit[:7]}"


def mine(shop):
    workspace = Workspace.enrol(str(shop.path))
    record_history(workspace)
    mark_stale(workspace)


def test_among_many_new_commits_the_one_that_rewrote_is_named(shop):
    shop.enrolled().note("pool", "pool.py")
    reason = rewrite_among_small_edits(shop)
    assert shop.stale()["pool"] == reason


def test_history_names_the_commit_that_rewrote_and_a_later_edit_changes_nothing(shop):
    reason = rewrite_among_small_edits(shop)
    mine(shop)
    before = shop.stale()
    assert before["Add the pool"] == reason
    shop.commit("pool.py", lines("new", range(33)))
    assert shop.stale() == before


def test_a_rewrite_that_is_noticed_late_is_not_blamed_on_the_commit_at_hand(shop, monkeypatch):
    rewrite_among_small_edits(shop)
    monkeypatch.setattr(staleness, "_REVIEW_BYTES", 0)
    mine(shop)
    shop.commit("pool.py", lines("new", range(33)))
    assert shop.stale()["Add the pool"] == "pool.py was largely rewritten by earlier commits"


def test_large_files_that_decide_nothing_leave_the_budget_to_those_that_do(shop, monkeypatch):
    reason = rewrite_among_small_edits(shop)
    for size in (300, 301, 302):
        shop.write("large.py", lines("large", range(size)))
        shop.commit("small.py", lines("small", range(size - 290)))
    monkeypatch.setattr(staleness, "_REVIEW_BYTES", 5_000)
    monkeypatch.setattr(staleness, "_SPARE_BYTES", 0)
    mine(shop)
    assert shop.stale()["Add the pool"] == reason


def test_a_file_that_is_deleted_and_written_anew_names_the_deletion(shop):
    shop.enrolled().note("pool", "pool.py")
    culprit = shop.change("rm", "pool.py")
    shop.commit("pool.py", lines("new"))
    assert shop.stale()["pool"] == f"pool.py was largely rewritten by {culprit}"
