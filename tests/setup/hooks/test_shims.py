import os
import shutil

import pytest

from git_mem import config
from git_mem.git import hook_config
from git_mem.setup.hooks import shims
from tests.setup.hooks.rig import Shop, calls, script, spy, taken

pytestmark = pytest.mark.usefixtures("any_git")


@pytest.fixture
def bare_path(tmp_path):
    """An environment whose PATH has git and no git-mem."""
    folders = os.get_exec_path()
    kept = [folder for folder in folders if not shutil.which("git-mem", path=folder)]
    return {"PATH": os.pathsep.join([str(tmp_path / "bin"), *kept])}


@pytest.fixture
def cleaning(shop):
    shop.git("config", "mem.folders", "on")
    shop.install()
    return shop


def test_each_operation_runs_its_hook_once_even_after_a_second_init(shop):
    shop.install()
    shop.install()
    shop.commit("a.txt")
    assert calls() == ["post-commit"]
    shop.git("commit", "-q", "--amend", "-m", "Reworded")
    assert calls() == ["post-commit", "post-rewrite"]
    assert shop.merge() == ["post-merge"]
    tree = shop.worktree("side")
    assert calls() == ["post-checkout"]
    tree.commit("b.txt")
    assert calls() == ["post-commit"]


def test_a_file_checkout_runs_the_hook_too(shop):
    shop.install()
    shop.git("checkout", "--", "app.txt")
    assert taken("calls")[0].endswith(" 0")


def test_a_squash_passes_its_flag_and_what_was_merged(shop, python):
    tip = shop.worktree("side").commit("a.txt")
    script(python, "#!/bin/sh", f'shift 5; echo "$* $GITHEAD_{tip}" >"$HOME/calls"')
    shop.install()
    shop.git("merge", "-q", "--squash", "side")
    assert taken("calls") == ["post-merge 1 side"]


@pytest.mark.parametrize("is_linked", [False, True])
def test_a_rebase_starts_no_process_for_each_commit(shop, tmp_path, is_linked):
    tree = shop.worktree("side") if is_linked else shop
    shop.git("branch", "base", shop.git("commit-tree", "-p", "HEAD", "-m", "On", "HEAD^{tree}"))
    for number in range(3):
        tree.commit(f"{number}.txt", message=f"Step {number}")
        tree.commit(f"{number}.txt", message=f"fixup! Step {number}")
    shop.install()
    trace = tmp_path / "trace"
    tree.git("rebase", "-i", "--autosquash", "base", env={"GIT_TRACE": str(trace)})
    assert calls() == ["post-checkout", "post-rewrite"]
    # At most one question to git for each of those two.
    assert trace.read_text().count("built-in: git hook") <= 2
    assert "built-in: git rev-parse" not in trace.read_text()


def test_hooks_follow_a_repository_that_is_moved(shop, tmp_path):
    shop.install()
    moved = Shop(shop.path.rename(tmp_path / "elsewhere"))
    assert moved.merge() == ["post-merge"]


def test_a_crash_never_fails_a_checkout(shop):
    shop.install()
    shop.git("switch", "-qc", "side", env={"SPY_STATUS": "3"})
    assert calls() == ["post-checkout"]


def test_hooks_are_silent_once_the_program_is_gone(cleaning, python, bare_path, tmp_path):
    python.unlink()
    script(tmp_path / "bin/git-mem", "#!/a/moved/environment/python")
    cleaning.write("CLAUDE.md", "Notes\n")
    cleaning.git("add", ".")
    assert cleaning.run("git", "commit", "-qm", "Notes", env=bare_path).stderr == ""
    assert cleaning.run("git", "switch", "-qc", "side", env=bare_path).stderr == ""


def test_hooks_fall_back_to_the_program_on_the_path(shop, python, bare_path, tmp_path):
    shop.install()
    python.unlink()
    script(tmp_path / "bin/git-mem", "#!/bin/sh", '[ "$1" != hook ] || echo "$2" >>"$HOME/calls"')
    shop.git("commit", "-q", "--allow-empty", "-m", "Empty", env=bare_path)
    assert calls() == ["post-commit"]


def test_pre_commit_starts_python_only_for_a_staged_context_file(cleaning):
    cleaning.commit("src/NOT-CLAUDE.md")
    assert calls() == ["post-commit"]
    for name in ("CLAUDE.md", "é b/CLAUDE.local.md", "a/b/AGENTS.md", "a/GEMINI.md"):
        cleaning.commit(name)
        assert calls() == ["pre-commit", "post-commit"]


def test_pre_commit_looks_at_the_index_of_a_partial_commit(cleaning):
    cleaning.commit("src/CLAUDE.md")
    cleaning.write("src/CLAUDE.md", "Edited\n")
    calls()
    cleaning.git("--literal-pathspecs", "commit", "-qm", "Edit", "--", "src/CLAUDE.md")
    assert calls() == ["pre-commit", "post-commit"]


@pytest.mark.parametrize(("status", "is_stopped"), [("3", True), ("1", False), ("139", False)])
def test_only_a_refusal_stops_a_commit(cleaning, status, is_stopped):
    cleaning.write("CLAUDE.md", "Notes\n")
    cleaning.git("add", ".")
    done = cleaning.run("git", "commit", "-qm", "Notes", env={"SPY_STATUS": status}, check=False)
    assert bool(done.returncode) == is_stopped


def test_pre_commit_goes_when_blocks_are_meant_to_be_committed(cleaning):
    cleaning.git("config", "mem.folders", "shared")
    cleaning.install()
    cleaning.commit("CLAUDE.md")
    assert calls() == ["post-commit"]


def test_uninstall_leaves_the_repository_as_it_was(shop):
    shop.hook("post-merge", "echo mine")
    shop.git("config", "mem.folders", "local")
    before = shop.state()
    shop.install()
    shop.uninstall()
    assert shop.state() == before
    assert shop.merge() == []


def test_a_containers_init_leaves_the_host_its_hooks(
    shop, python, tmp_path, monkeypatch, bare_path
):
    shop.install()
    guest = spy(tmp_path / "guest" / "python")
    shop.git("config", "mem./home/guest.ownStore", tmp_path / "guest")
    with monkeypatch.context() as patch:
        patch.setattr(config, "interpreter", lambda: str(guest))
        shop.install()
        shop.install()
    guest.unlink()
    shop.git("commit", "-q", "--allow-empty", "-m", "On the host", env=bare_path)
    assert calls() == ["post-commit"]
    in_config = hook_config.reads_config(shop.repository)
    assert (
        shims.fault(shop.repository, (*shims.FOLLOWING, shims.CLEANING), in_config=in_config)
        is None
    )
