"""Git 2.54 and later, and the older git that may share a machine with it."""

import pytest

from git_mem.git import hook_config
from tests.setup.hooks.rig import calls, snapshot, taken

pytestmark = pytest.mark.full


@pytest.fixture
def only_new_git(new_git, monkeypatch):
    monkeypatch.setattr(hook_config, "older_git", lambda repo: None)


def test_no_hook_file_is_touched(shop, only_new_git):
    shop.hook("post-merge", 'echo mine >>"$HOME/ran"')
    before = snapshot(shop.hooks)
    assert "git's configuration" in shop.install()
    assert (shop.merge(), taken("ran")) == (["post-merge"], ["mine"])
    assert snapshot(shop.hooks) == before


def test_hooks_run_under_a_global_hooks_path(shop, new_git, tmp_path):
    (tmp_path / "shared").mkdir()
    shop.git("config", "--global", "core.hooksPath", tmp_path / "shared")
    shop.install()
    assert shop.merge() == ["post-merge"]
    assert list((tmp_path / "shared").iterdir()) == []


def test_each_git_on_the_machine_runs_a_hook_once(shop, new_git):
    shop.install()
    for environment in ({}, new_git):
        shop.run("env", "git", "commit", "-q", "--allow-empty", "-m", "Empty", env=environment)
        assert calls() == ["post-commit"]


def test_upgrading_git_never_doubles_a_hook_and_init_then_gives_the_files_back(shop, request):
    shop.hook("post-merge", 'echo mine >>"$HOME/ran"')
    before = snapshot(shop.hooks)
    shop.install()
    request.getfixturevalue("only_new_git")
    assert (shop.merge(), taken("ran")) == (["post-merge"], ["mine"])
    shop.install()
    assert (shop.merge(), taken("ran")) == (["post-merge"], ["mine"])
    assert snapshot(shop.hooks) == before


def test_init_under_the_older_git_never_doubles_a_hook(shop, new_git, monkeypatch):
    shop.hook("post-merge", "true")
    shop.install()
    with monkeypatch.context() as older:
        older.setenv("PATH", new_git["PATH"])
        shop.install()
        assert shop.merge() == ["post-merge"]
    assert shop.merge() == ["post-merge"]


def test_a_hook_that_the_user_turned_off_stays_off(shop, new_git):
    shop.install()
    shop.git("config", "hook.git-mem-post-merge.enabled", "false")
    assert "hook.git-mem-post-merge.enabled" in shop.install()
    assert shop.merge() == []
