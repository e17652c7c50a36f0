import os
import subprocess
from pathlib import Path

import pytest

from git_mem import background
from git_mem.git import hook_config
from git_mem.setup.init import InitOptions, set_up
from git_mem.workspace import Workspace
from tests.sandbox import Repo, pointer
from tests.terminal import open_terminal

pytestmark = pytest.mark.usefixtures("real_hooks")


@pytest.fixture
def fresh(tmp_path):
    return Repo.create(tmp_path / "shop")


def init(repo, **wishes):
    workspace = Workspace.enrol(str(repo.path))
    return "\n".join(set_up(workspace, InitOptions(**wishes), lambda question: False))


def test_init_says_what_it_did_and_what_to_try_and_leaves_the_tree_clean(fresh):
    said = fresh.mem("init")
    for part in ("Project shop", os.environ["GIT_MEM_HOME"], "Read 1 commit", "git mem search"):
        assert part in said
    assert "post-merge, post-checkout, post-commit, post-rewrite" in said
    assert fresh.git("status", "--porcelain", "--ignored") == ""


def test_history_is_read_once_and_only_if_wanted(fresh):
    assert "Read" not in init(fresh, history=False)
    assert "Read 1 commit" in init(fresh)
    assert "Read" not in init(fresh)
    assert fresh.titles() == ["Start"]


def test_an_editor_with_no_path_and_no_store_variable_still_adopts(repo, monkeypatch):
    repo.feature("a")
    repo.commit("git_mem/__init__.py", "raise SystemExit('the wrong git_mem')")
    with monkeypatch.context() as editor:
        editor.delenv("GIT_MEM_HOME")
        editor.setenv("PATH", os.defpath)
        assert "adopted" in repo.run("git", "merge", "-q", "a").stderr
    assert pointer("note-a") == "shop"
    assert not Path.home().joinpath(".local").exists()


def test_init_in_a_linked_worktree_sets_up_all_of_them(fresh):
    init(fresh.worktree("side"))
    fresh.feature("a")
    fresh.git("merge", "-q", "a")
    assert pointer("note-a") == "shop"


def test_a_bare_folders_flag_means_on_and_a_plain_init_keeps_the_mode(fresh):
    assert "pre-commit" in fresh.mem("init", "--folders")
    assert "pre-commit" in init(fresh)
    assert fresh.git("config", "mem.folders") == "on"
    assert "pre-commit" not in init(fresh, folders="shared")


def test_a_mistyped_option_changes_nothing(fresh):
    assert "local" in fresh.refusal("init", "--folders=locl")
    assert "codex" in fresh.refusal("init", "--agent", "clippy")
    assert "mem." not in fresh.git("config", "--local", "--list")


def test_the_model_download_is_announced_once(fresh, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("HF_HOME", str(tmp_path / "no-models"))
    monkeypatch.delenv("HF_HUB_CACHE", raising=False)
    monkeypatch.setattr(background, "wake", lambda home, repository: None)
    fresh.git("config", "mem.semantic", "true")
    init(fresh)
    init(fresh)
    assert capsys.readouterr().err.count("downloading the embedding model") == 1


def test_inits_at_the_same_time_keep_the_users_hook(fresh):
    hook = fresh.write(".git/hooks/post-commit", '#!/bin/sh\necho mine >>"$HOME/ran"\n')
    hook.chmod(0o755)
    Workspace.enrol(str(fresh.path))
    runs = [subprocess.Popen(["git", "mem", "init"], cwd=fresh.path) for _ in range(3)]
    assert [run.wait() for run in runs] == [0, 0, 0]
    fresh.commit("a.txt")
    assert Path.home().joinpath("ran").read_text() == "mine\n"


@pytest.mark.parametrize(("answer", "is_edited"), [(b"y\n", True), (b"\n", False)])
def test_a_person_is_asked_before_huskys_scripts_change(fresh, answer, is_edited):
    fresh.write(".husky/_/husky.sh", "")
    fresh.git("config", "core.hooksPath", ".husky/_")
    is_needed = not hook_config.reads_config(Workspace.enrol(str(fresh.path)).repo)
    keyboard, terminal = open_terminal()
    os.write(keyboard, answer)
    subprocess.run(["git", "mem", "init"], cwd=fresh.path, stdin=terminal, check=True)
    for descriptor in (keyboard, terminal):
        os.close(descriptor)
    assert (fresh.path / ".husky/post-merge").exists() == (is_edited and is_needed)


def test_init_fails_if_git_looks_for_hooks_where_none_can_be_put(fresh, monkeypatch):
    monkeypatch.setattr(hook_config, "reads_config", lambda *arguments: False)
    fresh.git("config", "core.hooksPath", fresh.path / "README/hooks")
    assert "cannot be written" in fresh.refusal("init")
    assert fresh.titles() == ["Start"]
    fresh.git("config", "core.hooksPath", os.devnull)
    assert "turns every hook off" in fresh.mem("init")


def test_the_suggested_search_finds_a_commit_that_explains_itself(fresh):
    fresh.commit("a.txt", message="Fix startup error on Windows (#12)\n\n" + "The reason. " * 9)
    fresh.commit("a.txt", message="Fix `$(odd)` quoting\n\n" + "The reason. " * 9)
    fresh.git("remote", "add", "origin", "../shop.git")
    said = fresh.mem("init")
    assert 'git mem search "startup error on Windows"' in said and "git mem sync" in said


def test_the_suggested_search_is_for_what_was_often_fixed_and_never_for_housekeeping(fresh):
    for where in ("in exports", "on the row page", "with no label", "in docs"):
        fresh.commit("a.txt", message=f"Fix broken anchor names in docs {where}")
    for where in ("in exports", "on the row page", "with no label"):
        fresh.commit("a.txt", message=f"Fix foreign key {where}")
    assert 'git mem search "foreign key bugs"' in fresh.mem("init")


def test_a_short_history_suggests_the_subject_that_has_a_reason(fresh):
    fresh.commit("a.txt", message="Add the cart\n\nPrices are cents, because floats lost one.")
    fresh.commit("a.txt", message="Write the README\n\n" + "The reason. " * 9)
    fresh.commit("a.txt", message="Add guest sessions")
    assert 'git mem search "cart"' in fresh.mem("init")


def test_a_personal_note_is_not_suggested_as_this_projects_history(fresh):
    fresh.mem("add", "I prefer short functions", "-m", "The reason. " * 9, "--global")
    assert "short functions" not in fresh.mem("init")


def test_init_does_not_suggest_folder_blocks_that_are_already_on(repo):
    assert "git mem init --folders=local" in repo.mem("init")
    assert "git mem init --folders=local" not in repo.mem("init", "--folders=local")
