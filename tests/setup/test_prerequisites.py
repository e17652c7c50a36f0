import os
import sqlite3
import sys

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


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """The running environment is inside it, as under uvx."""
    folder = tmp_path / "cache"
    folder.mkdir()
    (folder / "CACHEDIR.TAG").touch()
    monkeypatch.setattr(sys, "prefix", str(folder / "archive-v0/x"))
    return folder


def test_init_from_a_cache_is_refused_unless_the_clone_is_a_throwaway(fresh, cache):
    said = fresh.refusal("init")
    assert all(words in said for words in (str(cache), "uv tool install", "--throwaway")), said
    assert "[mem]" not in (fresh.path / ".git/config").read_text()
    assert "Installed the hooks" in fresh.mem("init", "--no-history", "--throwaway")


def test_an_environment_that_is_only_kept_out_of_backups_is_no_cache(fresh, cache, monkeypatch):
    monkeypatch.setattr(sys, "prefix", str(cache))
    assert "Installed the hooks" in fresh.mem("init", "--no-history")


def test_doctor_does_not_point_the_hooks_at_a_cache(repo, cache):
    launch = repo.path / ".git/git-mem-hooks/launch"
    launch.write_text("python=/another/python\n")
    findings = repo.json("doctor", "--fix", check=False)
    (hooks,) = (each for each in findings if each["check"] == "hooks")
    assert "uv tool install" in hooks["remedy"]
    assert launch.read_text() == "python=/another/python\n"
