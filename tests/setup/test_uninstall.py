import os
from pathlib import Path

import pytest

from tests.sandbox import Repo
from tests.setup.hooks.rig import snapshot

pytestmark = pytest.mark.usefixtures("real_hooks")


def damage_the_store():
    for file in Path(os.environ["GIT_MEM_HOME"]).glob("memory.db*"):
        file.write_text("garbage" * (file.name == "memory.db"))


def test_everything_is_restored_and_only_ids_remain(tmp_path):
    repo = Repo.create(tmp_path / "shop")
    repo.commit("src/CLAUDE.md", "Written by hand")
    repo.write(".git/hooks/pre-commit", "#!/bin/sh\ntrue\n").chmod(0o750)
    folders = [Path.home(), *(repo.path / name for name in ("src", ".git/hooks", ".git/info"))]
    before = [snapshot(folder) for folder in folders], sorted(os.listdir(repo.path / ".git"))

    repo.init("--folders", "--agent", "claude")
    repo.add("Learned", "-f", "src/app.py")
    assert "Learned" in (repo.path / "src/CLAUDE.md").read_text()
    said = repo.mem("uninstall")

    after = [snapshot(folder) for folder in folders], sorted(os.listdir(repo.path / ".git"))
    assert after == before
    assert repo.git("status", "--porcelain", "--ignored") == ""
    keys = set(repo.git("config", "--local", "--list", "--name-only").split())
    ours = {key for key in keys if not key.startswith("core.")}
    assert ours == {"mem.cloneid", "mem.projectid", "mem.firstbranch"}
    assert os.environ["GIT_MEM_HOME"] in said


def test_a_later_init_finds_the_memories_and_what_merged_meanwhile(repo):
    repo.feature("a")
    repo.mem("uninstall")
    assert repo.run("git", "merge", "-q", "a").stderr == ""
    assert "adopted" in repo.mem("init")
    assert "note-a" in repo.titles()


def test_uninstall_where_nothing_is_set_up_changes_nothing(tmp_path):
    repo = Repo.create(tmp_path / "shop")
    before = snapshot(repo.path)
    assert "not set up" in repo.mem("uninstall")
    assert snapshot(repo.path) == before
    assert not Path(os.environ["GIT_MEM_HOME"]).exists()


def test_a_damaged_store_does_not_stop_it(repo):
    damage_the_store()
    assert "Removed the git hooks" in repo.mem("uninstall")
    assert repo.run("git", "switch", "-qc", "side").stderr == ""


def test_what_needs_a_working_store_is_finished_by_a_second_run(repo):
    repo.init("--agent", "claude")
    damage_the_store()
    said = repo.refusal("uninstall")
    assert "Already removed: the git hooks." in said and "uninstall` again" in said
    Path(os.environ["GIT_MEM_HOME"], "memory.db").unlink()
    repo.mem("uninstall")
    assert not (repo.path / ".claude").exists()


def test_a_late_failure_says_what_is_done_and_what_is_left(repo):
    repo.init("--agent", "claude")
    lock = Path(os.environ["GIT_MEM_HOME"], "agents.json.lock")
    lock.unlink()
    lock.mkdir()

    done, left = repo.refusal("uninstall").split("Left")
    assert "agents.json.lock" in done and "removed: the git hooks, the folder blocks" in done
    assert "the agents' settings" in left
    lock.rmdir()
    repo.mem("uninstall")
    assert not (repo.path / ".claude").exists()


@pytest.mark.parametrize("is_left", [False, True])
def test_no_line_stays_in_the_exclude_file_and_no_worktree_becomes_visible(repo, is_left):
    exclude = repo.path / ".git/info/exclude"
    before = exclude.read_bytes()
    repo.mem("worktree", "add", "spare")
    if not is_left:
        repo.mem("worktree", "remove", "spare")
    repo.mem("uninstall")
    assert exclude.read_bytes() == before
    assert repo.git("status", "--porcelain") == ""
