"""Which blocks are written, where and when."""

import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from git_mem.store import folder_queries, writing
from tests.folders.tree import MINE, OPEN, Tree


def test_a_block_shows_its_own_folders_memories(tree):
    tree.track({"src/deep/c.py": "c\n", "src-old/d.py": "d\n"})
    tree.note("direct")
    tree.note("below", "src/deep/c.py")
    tree.note("beside", "src-old/d.py")
    tree.note("whole folder", "lib")
    assert tree.read().startswith(MINE + OPEN)
    assert [title in tree.read() for title in ("direct", "below", "beside")] == [True, False, False]
    assert "below" in tree.read("src/deep/CLAUDE.md")
    assert "whole folder" in tree.read("lib/CLAUDE.md")


def test_a_folder_with_a_great_many_memories_gets_the_same_block(tree, monkeypatch):
    tree.track({"src/deep/c.py": "c\n"})
    for number in range(12):
        tree.note(f"direct {number}")
    tree.note("below", "src/deep/c.py")
    tree.mem("pin", 3)
    usual = tree.read()
    monkeypatch.setattr(folder_queries, "_MANY", 5)
    monkeypatch.setattr(folder_queries, "_CANDIDATES_PER_ROW", 1)
    tree.refresh(everywhere=True)
    assert tree.read() == usual and "direct 11" in usual


def test_only_affected_folders_are_looked_at(tree, monkeypatch):
    tree.note("one")
    tree.note("two", "lib/b.py")
    (tree.path / "lib/CLAUDE.md").unlink()
    assert tree.refresh() == {"lib/CLAUDE.md": "create"}

    workspace, started, run = tree.workspace, [], subprocess.run
    monkeypatch.setattr(Tree, "workspace", workspace)
    monkeypatch.setattr(subprocess, "run", lambda a, **k: started.append(a[3]) or run(a, **k))
    assert tree.refresh() == {}
    assert set(started) <= {"for-each-ref"}


@pytest.mark.posix("file modes")
def test_an_unchanged_block_is_not_rewritten_and_a_changed_one_keeps_its_mode(tree):
    file = tree.path / "src/CLAUDE.md"
    file.chmod(0o640)
    tree.note("one")
    before = file.stat()
    assert tree.refresh(everywhere=True) == {"src/CLAUDE.md": "keep"}
    assert (file.stat().st_ino, file.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)
    assert before.st_mode & 0o777 == 0o640


@pytest.mark.parametrize("column", ["archived_at", "stale_reason", "superseded_by"])
def test_a_retired_memory_leaves_the_block_and_can_come_back(tree, column):
    ref = tree.note("one")
    writing.mark(tree.workspace.store, [ref], **{column: 7})
    tree.refresh()
    assert tree.read() == MINE
    writing.mark(tree.workspace.store, [ref], **{column: None})
    tree.refresh()
    assert "one" in tree.read()


def test_a_forgotten_memory_leaves_every_worktree(tree):
    ref = tree.note("secret", "src/a.py", "lib/b.py")
    other = tree.worktree("other")
    other.refresh()
    assert "secret" in other.read()
    assert not other.has("lib/CLAUDE.md")
    tree.forget(ref)
    assert tree.read() == other.read() == MINE
    assert tree.status() == other.status() == []


def test_an_adoption_made_by_a_read_still_reaches_the_block(tree):
    other = tree.worktree("other")
    other.track({"src/a.py": "changed\n"})
    other.note("learned")
    tree.refresh()
    assert tree.read() == MINE
    tree.git("merge", "-q", "other")
    tree.titles()
    tree.refresh()
    assert "learned" in tree.read()


def test_a_memory_follows_its_file_into_a_new_folder(hooked):
    (hooked.path / "core").mkdir()
    hooked.git("mv", "src/a.py", "core")
    hooked.git("commit", "-qm", "Move it")
    hooked.refresh()
    assert "first" in hooked.read("core/CLAUDE.md")
    assert hooked.read() == MINE


def test_places_that_git_does_not_own_get_no_file(tree, tmp_path):
    Tree.create(tmp_path / "part").clone(tree.path / "sub")
    Tree.create(tree.path / "src/nested")
    tree.git("init", "-q", "--bare", "bare")
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/x").touch()
    (tree.path / "link").symlink_to(tmp_path / "outside")
    tree.git("add", "sub", "link")
    tree.track({".gitignore": "build/\n", "build/x": "", "gen/x": "", "res/x": ""})
    tree.git("config", "mem.foldersExclude", "gen")
    folders = (".git/refs", "bare/info", "sub", "src/nested", "link", "build", "gen", "res", "gone")
    tree.note("nowhere", "README", *(f"{folder}/x" for folder in folders))
    assert set(tree.refresh(everywhere=True).values()) == {"skip"}
    assert list(tmp_path.rglob("CLAUDE.md")) == [tree.path / "src/CLAUDE.md"]
    assert not tree.has("gone")


def test_a_generated_file_keeps_no_deleted_folder_alive(tree):
    tree.track({"lib/deep/c.py": "c\n"})
    tree.note("one", "lib/b.py", "lib/deep/c.py")
    tree.write(".git/git-mem-turns/session", "lib/b.py\n")
    tree.git("rm", "-rq", "lib")
    tree.refresh()
    assert not tree.has("lib")


def test_a_new_file_imports_the_agents_file_beside_it(tree):
    tree.track({"lib/AGENTS.md": "Rules\n", "src/AGENTS.md": "Rules\n"})
    tree.note("one", "src/a.py", "lib/b.py")
    tree.write("lib/CLAUDE.md", "Mine too.\n" + tree.read("lib/CLAUDE.md"))
    tree.note("two", "lib/b.py")
    assert "\n@AGENTS.md\n" in tree.read("lib/CLAUDE.md")
    assert "@AGENTS.md" not in tree.read()


def test_links_stay_links_and_only_a_neighbour_is_written_through(tree):
    tree.track({"lib/AGENTS.md": "Rules\n", "web/w.js": "", "CLAUDE.md": "Root\n"})
    (tree.path / "lib/CLAUDE.md").symlink_to("AGENTS.md")
    (tree.path / "web/CLAUDE.md").symlink_to("../CLAUDE.md")
    tree.commit("README")
    tree.note("one", "lib/b.py", "web/w.js")
    assert (tree.path / "lib/CLAUDE.md").is_symlink()
    assert "one" in tree.read("lib/AGENTS.md")
    assert "@AGENTS.md" not in tree.read("lib/AGENTS.md")
    assert tree.read("web/CLAUDE.md") == "Root\n"
    assert tree.status() == []


def test_changing_the_file_name_moves_the_blocks(tree):
    tree.note("one")
    tree.git("config", "mem.foldersFile", "AGENTS.md")
    tree.refresh()
    assert tree.read() == MINE
    assert tree.status() == ["?? src/AGENTS.md"]


def test_a_file_that_an_agent_has_loaded_waits_for_the_end_of_the_turn(tree):
    mark = tree.write(".git/git-mem-turns/session", "src/deep/c.py\n")
    tree.note("one", "src/a.py", "lib/b.py")
    assert tree.read() == MINE
    assert tree.has("lib/CLAUDE.md")
    assert tree.refresh() == {"src/CLAUDE.md": "wait"}
    os.utime(mark, (0, 0))
    assert tree.refresh() == {"src/CLAUDE.md": "update"}


def test_a_tracked_file_waits_for_the_index_lock(tree):
    lock = tree.write(".git/index.lock", "")
    tree.note("one")
    assert tree.read() == MINE
    lock.unlink()
    tree.refresh()
    assert "one" in tree.read()


def test_parallel_writers_all_reach_the_block(tree):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: tree.note(f"note-{n}"), range(6)))
    assert tree.read().count("note-") == 6
    assert tree.status() == []


def test_damaged_or_lost_state_costs_nothing(tree):
    tree.note("one")
    tree.write(".git/git-mem-folders/state.json", "{")
    assert tree.refresh() == {"src/CLAUDE.md": "keep"}
    shutil.rmtree(tree.path / ".git/git-mem-folders")
    assert tree.refresh() == {"src/CLAUDE.md": "keep"}


def test_a_plan_for_a_mode_that_git_config_has_set_is_what_a_run_does(tree):
    tree.turn("off").note("one")
    tree.git("config", "mem.folders", "local")
    assert tree.mem("folders", "--dry-run") == "Would create src/CLAUDE.local.md"
    tree.mem("folders")
    assert tree.has("src/CLAUDE.local.md")


def test_the_command_plans_writes_and_names_a_broken_file(tree):
    tree.turn("shared").note("one", "src/a.py", "lib/b.py")
    tree.write("src/CLAUDE.md", f"{MINE}{OPEN}\nKeep me.\n")
    plan = tree.run("git", "mem", "folders", "--dry-run", check=False)
    assert plan.stdout == "Would create lib/CLAUDE.md\n"
    assert not tree.has("lib/CLAUDE.md")
    assert "src/CLAUDE.md: line 4: " in tree.refusal("folders")
    assert tree.read().endswith("Keep me.\n")
    tree.write("src/CLAUDE.md", MINE)
    assert tree.json("folders") == [
        {"path": "lib/CLAUDE.md", "action": "keep", "reason": None, "ids": [1]},
        {"path": "src/CLAUDE.md", "action": "update", "reason": None, "ids": [1]},
    ]


def test_a_bad_setting_does_not_fail_the_change_itself(tree, capsys):
    tree.git("config", "mem.foldersFile", "../x")
    assert tree.note("one").id == 1
    assert "mem.foldersFile is '../x'" in capsys.readouterr().err
