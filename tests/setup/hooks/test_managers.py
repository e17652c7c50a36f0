"""Beside the real pre-commit, husky, lefthook and git-lfs."""

import os
import sys

import pytest

from tests.setup.hooks.rig import TOOLS, Shop, calls, snapshot, taken

PRE_COMMIT = (sys.executable, "-m", "pre_commit")
PRE_COMMIT_CONFIG = """\
default_install_hook_types: [post-merge]
repos:
- repo: local
  hooks:
  - id: theirs
    name: theirs
    entry: sh -c 'echo theirs >>"$HOME/ran"'
    language: system
    stages: [post-merge]
    always_run: true
"""
LEFTHOOK_CONFIG = 'post-merge:\n  jobs:\n    - run: echo theirs >>"$HOME/ran"\n'
BOTH_RAN = (["post-merge"], ["theirs"])


@pytest.fixture
def with_husky(shop):
    shop.commit(".husky/post-merge", 'echo theirs >>"$HOME/ran"\nexit 0')
    shop.run(TOOLS / "husky/node_modules/.bin/husky")
    return shop


@pytest.fixture
def with_lefthook(shop, monkeypatch):
    folder = TOOLS / "lefthook/node_modules/.bin"
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    shop.commit("lefthook.yml", LEFTHOOK_CONFIG)
    return shop


@pytest.mark.parametrize("is_first", [True, False])
def test_pre_commit_runs_beside_us_whichever_came_first(shop, any_git, is_first):
    shop.commit(".pre-commit-config.yaml", PRE_COMMIT_CONFIG)
    mine = shop.hook("post-merge", 'echo mine >>"$HOME/ran"').read_bytes()
    if is_first:
        shop.run(*PRE_COMMIT, "install")
    shop.install()
    shop.run(*PRE_COMMIT, "install")
    assert (shop.merge(), taken("ran")) == (["post-merge"], ["mine", "theirs"])
    assert "will not run git mem's post-merge yet" not in shop.install()
    shop.uninstall()
    assert (shop.hooks / "post-merge.legacy").read_bytes() == mine


@pytest.mark.full
def test_husky_is_edited_only_with_consent_and_restored_exactly(with_husky, hook_files):
    shop = with_husky
    before = snapshot(shop.path / ".husky")
    assert "git mem init --yes" in shop.install()
    assert snapshot(shop.path / ".husky") == before
    shop.install(consent=True)
    shop.install(consent=True)
    shop.run(TOOLS / "husky/node_modules/.bin/husky")
    assert (shop.merge(), taken("ran")) == BOTH_RAN
    shop.uninstall()
    assert snapshot(shop.path / ".husky") == before


@pytest.mark.full
def test_committed_husky_lines_stay_and_do_nothing_without_git_mem(with_husky, hook_files):
    shop = with_husky
    shop.install(consent=True)
    shop.commit("a.txt")
    assert "Left the committed lines" in shop.uninstall()
    assert shop.git("status", "--porcelain") == ""
    assert (shop.merge(), taken("ran")) == ([], ["theirs"])


@pytest.mark.full
def test_husky_needs_no_edit_on_a_new_git_even_in_a_new_worktree(with_husky, new_git):
    shop = with_husky
    shop.install(consent=True)
    assert shop.git("status", "--porcelain") == ""
    assert (shop.merge(), taken("ran")) == BOTH_RAN
    assert Shop(shop.worktree("side").path).merge() == ["post-merge"]


@pytest.mark.full
@pytest.mark.parametrize("is_first", [True, False])
def test_lefthook_runs_beside_us_whichever_came_first(with_lefthook, any_git, is_first):
    shop = with_lefthook
    tree = Shop(shop.worktree("side").path)
    if is_first:
        shop.run("lefthook", "install")
    shop.install()
    shop.run("lefthook", "install")
    for each in (shop, tree):
        assert (each.merge(), taken("ran")) == BOTH_RAN
        assert each.git("status", "--porcelain") == ""
    shop.commit("a.txt")
    assert calls() == ["post-commit"]
    shop.uninstall()
    assert (shop.merge(), taken("ran")) == ([], ["theirs"])
    assert shop.git("status", "--porcelain", "--ignored") == ""
    assert not (shop.hooks / "post-merge.old").exists()


@pytest.mark.full
def test_lefthook_passes_on_arguments_and_a_refusal(with_lefthook, hook_files):
    shop = with_lefthook
    quiet = "pre-commit:\n  jobs:\n    - run: echo fine\n"
    shop.commit("lefthook.yml", LEFTHOOK_CONFIG + quiet)
    shop.git("config", "mem.folders", "on")
    shop.run("lefthook", "install")
    shop.worktree("side").commit("CLAUDE.md")
    shop.install()
    shop.git("merge", "-q", "--squash", "side")
    assert taken("calls") == ["post-merge 1"]
    assert shop.run("git", "commit", "-m", "No", env={"SPY_STATUS": "3"}, check=False).returncode


@pytest.mark.full
@pytest.mark.parametrize(
    "theirs", ["", "colors: false", "\ufeffcolors: false\r\n", "# Mine\n---\ncolors: false\n"]
)
def test_a_users_local_lefthook_file_is_shared_and_restored(with_lefthook, hook_files, theirs):
    shop = with_lefthook
    local = shop.write("lefthook-local.yml", theirs.encode())
    shop.run("lefthook", "install")
    shop.install()
    assert (shop.merge(), taken("ran")) == BOTH_RAN
    shop.uninstall()
    assert local.read_bytes() == theirs.encode()


@pytest.mark.full
def test_a_local_lefthook_file_that_has_the_hook_is_left_to_its_owner(with_lefthook, hook_files):
    shop = with_lefthook
    local = shop.write("lefthook-local.yml", "post-merge:\n  parallel: true\n")
    shop.run("lefthook", "install")
    assert "Merge this into lefthook-local.yml" in shop.install()
    assert local.read_text() == "post-merge:\n  parallel: true\n"


@pytest.mark.full
def test_git_lfs_hooks_keep_running_and_a_forced_install_is_mended(shop, any_git, tmp_path):
    shop.git("lfs", "install", "--local")
    before = shop.state()
    shop.install()
    trace = tmp_path / "trace"
    shop.git("commit", "-q", "--allow-empty", "-m", "Empty", env={"GIT_TRACE": str(trace)})
    assert calls() == ["post-commit"]
    assert "git-lfs post-commit" in trace.read_text()
    shop.git("lfs", "install", "--local", "--force")
    shop.install()
    assert shop.merge() == ["post-merge"]
    shop.uninstall()
    assert shop.state() == before
