"""While another process holds the write lock, a reader neither waits nor is misled."""

import os
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from git_mem.store.database import Store
from tests.recall.conftest import Listener
from tests.sandbox import UNHOOKED

pytestmark = pytest.mark.slow


@contextmanager
def locked():
    with closing(sqlite3.connect(Path(os.environ["GIT_MEM_HOME"], "memory.db"))) as writer:
        writer.execute("BEGIN IMMEDIATE")
        yield


@pytest.fixture
def waits(monkeypatch):
    """The milliseconds for which each attempt to write was ready to wait."""
    found = []
    run = Store.run

    def noting(store, sql, values=()):
        if sql == "BEGIN IMMEDIATE":
            found.append(store.number("PRAGMA busy_timeout"))
        return run(store, sql, values)

    monkeypatch.setattr(Store, "run", noting)
    return found


def unseen(tree, *arguments):
    tree.git(*UNHOOKED, *arguments)


def notes(tree):
    return [title for title in tree.titles() if title.startswith("note-")]


def test_no_read_waits_to_record_a_neighbours_branch(shop, agent, waits):
    shop.git("branch", "a-neighbours")
    waits.clear()
    with locked():
        assert "as nullable" in agent.read()
        assert "Migrations lock" in Listener(shop, "s2").start()
        searched = shop.call("search", "migrations")
    assert "Migrations lock" in searched.stdout
    assert searched.stderr == ""
    assert set(waits) == {0}


def test_recall_does_not_wait_even_for_a_move_of_the_trunk(shop, agent, waits):
    unseen(shop, "commit", "--allow-empty", "-m", "Go on")
    waits.clear()
    with locked():
        assert "as nullable" in agent.read()
    assert set(waits) == {0}


def test_a_squash_that_is_not_yet_recorded_is_seen_and_no_other_branch(shop):
    shop.feature("a"), shop.feature("b")
    unseen(shop, "merge", "--squash", "a")
    unseen(shop, "commit", "-m", "A title only")
    with locked():
        assert notes(shop) == ["note-a"]


@pytest.mark.parametrize("undoing", [("reset", "--hard", "HEAD~"), ("revert", "--no-edit", "HEAD")])
def test_a_landing_that_has_been_undone_is_not_told(shop, undoing):
    shop.feature("kept")
    shop.squash("kept")
    tree = shop.feature("a")
    shop.squash("a")
    unseen(shop, *undoing)
    with locked():
        assert notes(shop) == ["note-kept"]
        assert "note-a" in notes(tree)
    assert notes(shop) == ["note-kept"]


def test_a_name_that_is_put_to_a_new_use_does_not_inherit_notes(shop):
    tree = shop.feature("a")
    unseen(tree, "checkout", "-B", "a", "main")
    with locked():
        assert notes(tree) == []


def test_a_copy_of_a_branch_is_not_taken_for_it(shop):
    tree = shop.feature("a")
    tree.write("a.txt", "not committed")
    tree.add("note-of-later-work", "-f", "a.txt")
    shop.git("branch", "-c", "a", "copy")
    unseen(shop, "switch", "copy")
    with locked():
        assert notes(shop) == ["note-a"]


def test_a_detached_worktree_leaves_its_notes_behind_with_its_work(shop):
    shop.git("switch", "--detach")
    shop.commit("trial.txt")
    shop.add("note-trial")
    unseen(shop, "commit", "--allow-empty", "-m", "Go on")
    with locked():
        assert notes(shop) == ["note-trial"]
        unseen(shop, "switch", "--detach", "main")
        assert notes(shop) == []


def test_a_branch_keeps_its_notes_through_a_rebase_and_a_rename(shop):
    tree = shop.feature("a")
    shop.commit("other.txt")
    unseen(tree, "rebase", "main")
    tree.git("branch", "-m", "renamed")
    with locked():
        assert notes(tree) == ["note-a"]


def test_a_deleted_branch_that_is_back_is_no_dead_end(shop):
    shop.git("switch", "-c", "a")
    tip = shop.commit("a.txt")
    shop.add("Caching breaks the quokka", "-t", "decision", "-f", "app.txt")
    shop.git("switch", "main")
    shop.git("branch", "-D", "a")
    assert "quokka" in Listener(shop, "s1").read("app.txt")
    shop.git("branch", "a", tip)
    with locked():
        assert Listener(shop, "s2").read("app.txt") == ""
