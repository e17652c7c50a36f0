import os
import sqlite3

import pytest

from git_mem.git import hook_config
from git_mem.setup import prerequisites
from tests.sandbox import Repo


@pytest.fixture
def fresh(tmp_path):
    return Repo.create(tmp_path / "fresh")


def assert_refused(repo, *words):
    said = repo.refusal("init")
    assert all(word in said for word in words), said
    assert not os.path.exists(os.environ["GIT_MEM_HOME"])
    assert "[mem]" not in (repo.path / ".git/config").read_text()
    failures = [each for each in repo.json("doctor", check=False) if each["status"] == "failure"]
    assert any(words[0] in each["message"] for each in failures)


def test_an_old_git_is_named_before_anything_is_changed(fresh, monkeypatch):
    monkeypatch.setattr(hook_config, "version", lambda folder: "2.9.5")
    assert_refused(fresh, "git 2.9.5", prerequisites.OLDEST_GIT)


def test_a_git_that_can_do_most_things_is_accepted_with_a_warning(fresh, monkeypatch):
    monkeypatch.setattr(hook_config, "version", lambda folder: "2.34.1")
    assert "upgrade to git 2.39" in fresh.call("init", "--no-history").stderr


def test_an_old_sqlite_is_named_before_anything_is_changed(fresh, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.26.0")
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 26, 0))
    assert_refused(fresh, "SQLite 3.26.0", prerequisites.OLDEST_SQLITE)


def test_an_sqlite_without_text_search_is_named(fresh, monkeypatch):
    monkeypatch.setitem(prerequisites._EXTENSIONS, "FTS5", "CREATE VIRTUAL TABLE t USING absent")
    assert_refused(fresh, "without FTS5")


@pytest.mark.parametrize("version", ["2.45.1.windows.1", "2.46.GIT", "3.0.0-rc1"])
def test_any_build_of_a_new_git_is_accepted(fresh, version, monkeypatch):
    monkeypatch.setattr(hook_config, "version", lambda folder: version)
    assert "Project fresh" in fresh.mem("init", "--no-history")
