"""A refresh gives way to the user's git, and nothing generated slips into a commit."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from git_mem.folders import cleaning, git_filter
from git_mem.git import index, index_copy, running, spawn
from tests.folders.tree import BLOCK, MINE, OPEN

pytestmark = pytest.mark.slow

DRAFTS = ["lib/CLAUDE.md.0a1b2c3d.git-mem", "lib/CLAUDE.local.md.4e5f6a7b.git-mem"]
shows_processes = pytest.mark.skipif(not os.path.isdir("/proc"), reason="there is no /proc")


def after_first_call(monkeypatch, name, action):
    """Run `action` as soon as a function of `index` has changed a copy."""
    real = getattr(index, name)
    actions = [action]

    def wrapped(*arguments):
        result = real(*arguments)
        if actions:
            actions.pop()()
        return result

    monkeypatch.setattr(index, name, wrapped)


@pytest.mark.parametrize("step", ["forget_sizes", "record_sizes"])
@pytest.mark.parametrize("command", ["add src/CLAUDE.md", "commit -qam Edit"])
def test_what_is_staged_or_committed_during_a_refresh_stays_so(tree, monkeypatch, step, command):
    tree.edit("Mine", "Edited")
    after_first_call(monkeypatch, step, lambda: tree.git(*command.split()))
    tree.note("one")
    assert "one" in tree.read()
    assert "Edited" in tree.git("show", ":src/CLAUDE.md")
    assert tree.git("diff-files") == ""


def test_git_has_no_need_of_the_filter_straight_after_a_refresh(tree):
    tree.note("one")
    assert "one" in tree.read()
    assert tree.git("-c", f"{git_filter.KEY}=", "diff-files", "--name-only") == ""
    tree.edit("Mine", "Ours")
    assert tree.git("diff", "--name-only") == "src/CLAUDE.md"


def test_what_is_staged_while_the_index_is_cleaned_stays_so(tree, monkeypatch):
    tree.write("lib/CLAUDE.md", "Old\n" + BLOCK)
    tree.unfiltered("add", "lib")
    tree.write("lib/CLAUDE.md", "New\n" + BLOCK)
    after_first_call(monkeypatch, "put", lambda: tree.unfiltered("add", "lib"))
    cleaning.clean_index(tree.workspace.repo)
    assert tree.git("show", ":lib/CLAUDE.md") == "New"


def test_no_program_runs_under_the_index_lock_and_git_never_sees_a_change(tree, monkeypatch):
    real = spawn.run
    lock = tree.path / ".git/index.lock"
    seen = []

    def watched(command, stdin, env, timeout):
        seen.append((lock.exists(), tree.git("--no-optional-locks", "status", "--porcelain")))
        assert "GIT_INDEX_FILE" in env or not {"add", "apply", "update-index"} & set(command)
        return real(command, stdin, env, timeout)

    monkeypatch.setattr(spawn, "run", watched)
    tree.note("one")
    assert "one" in tree.read()
    assert set(seen) == {(False, "")}


@pytest.mark.parametrize(
    "setting", ["core.splitIndex=true", "index.version=4", "feature.manyFiles=true"]
)
def test_any_form_of_index_comes_through(tree, setting):
    tree.git("config", *setting.split("="))
    tree.git("config", "splitIndex.sharedIndexExpire", "now")
    (tree.path / ".git/index").unlink()
    tree.git("reset", "-q")
    before = tree.git("ls-files", "--stage")
    tree.note("one")
    assert "one" in tree.read()
    assert (tree.git("ls-files", "--stage"), tree.status()) == (before, [])
    tree.git("fsck")


@shows_processes
def test_files_wait_while_a_git_command_runs_in_this_worktree_alone(tree):
    nested = tree.path / ".git/nested"
    tree.git("worktree", "add", "-q", nested)
    # It holds no lock while it waits for its input.
    command = ["git", "-c", "a.b=c", "apply", "--allow-empty"]
    for folder, action in [(tree.path, "wait"), (nested, "update")]:
        with subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE):
            assert running.is_idle(str(tree.path)) == (folder == nested)
            tree.turn("shared").note("one")
            assert tree.refresh(everywhere=True) == {"src/CLAUDE.md": action}


def test_a_turns_end_leaves_the_index_alone_while_it_keeps_changing(tree, monkeypatch):
    lock = tree.write(".git/index.lock", "")
    tree.note("one")
    lock.unlink()
    with monkeypatch.context() as patch:
        patch.setattr(index_copy, "_LULL_SECONDS", 600)
        patch.setattr("time.sleep", lambda seconds: tree.git("read-tree", "HEAD"))
        assert tree.refresh(unattended=True) == {"src/CLAUDE.md": "wait"}
    assert tree.refresh(unattended=True) == {"src/CLAUDE.md": "update"}
    assert tree.status() == []


@pytest.mark.posix("signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_a_refresh_that_dies_under_the_lock_is_made_good(tree, name):
    ending = getattr(signal, name)
    program = f"""import os
from git_mem import cli
from git_mem.folders import edits
edits._rename = lambda repo, edit, draft: os.kill(os.getpid(), {ending}) or edit
cli.run(["add", "one", "-f", "src/a.py"])"""
    assert tree.run(sys.executable, "-c", program, check=False).returncode == -ending
    assert tree.has(".git/index.lock") == (name == "SIGKILL")
    assert tree.status() == []
    assert tree.refresh() == {"src/CLAUDE.md": "update"}
    assert not tree.has(".git/index.lock")
    assert sorted(os.listdir(tree.path / "src")) == ["CLAUDE.md", "a.py"]


def test_a_draft_that_was_staged_is_not_committed(hooked):
    for draft in DRAFTS:
        hooked.write(draft, BLOCK)
    assert hooked.status() == []
    hooked.git("add", "-f", *DRAFTS)
    hooked.commit("app.txt")
    assert "git-mem" not in hooked.git("ls-tree", "-r", "HEAD")


@pytest.mark.parametrize("command", ["clean", "uninstall"])
def test_cleaning_takes_drafts_too(hooked, command):
    for name in (*DRAFTS, "lib/CLAUDE.md.about-git-mem.txt"):
        hooked.write(name, BLOCK)
    hooked.mem(command)
    assert sorted(os.listdir(hooked.path / "lib")) == ["CLAUDE.md.about-git-mem.txt", "b.py"]


@pytest.fixture
def conflicting(hooked):
    """On `topic`, whose one commit conflicts with main's last. `lib/CLAUDE.md` is generated."""
    hooked.note("second", "lib/b.py")
    hooked.git("branch", "topic")
    hooked.track({"app.txt": "trunk\n"})
    hooked.quietly("switch", "-q", "topic")
    hooked.track({"app.txt": "topic\n"})
    assert hooked.has("lib/CLAUDE.md")
    return hooked


@pytest.mark.parametrize(
    ("start", "operation"),
    [
        ("rebase main", "rebase"),
        ("rebase --apply main", "rebase"),
        ("pull --rebase . main", "rebase"),
        ("-c sequence.editor=sed\t-i\ts/^pick/edit/ rebase -i HEAD~", "rebase"),
        ("cherry-pick main", "cherry-pick"),
        ("merge main", "merge"),
    ],
)
def test_continuing_commits_no_generated_file(conflicting, start, operation):
    conflicting.run("git", *start.split(" "), check=False)
    conflicting.note("third", "lib/b.py")
    conflicting.git("checkout", "HEAD", "--", "app.txt")
    conflicting.write("app.txt", "both\n")
    conflicting.git("add", "-A")
    conflicting.git(operation, "--continue")
    assert conflicting.committed("app.txt") == "both\n"
    assert OPEN not in conflicting.git("log", "-p", "-m", "--all")
    assert "third" in conflicting.read("lib/CLAUDE.md")


def test_a_rebase_spares_typed_text_and_an_abort_loses_no_block(conflicting):
    conflicting.track({"doc/c.txt": "c\n"})
    conflicting.note("third", "doc/c.txt")
    typed = conflicting.write("doc/CLAUDE.md", "Typed.\n" + conflicting.read("doc/CLAUDE.md"))
    conflicting.run("git", "rebase", "main", check=False)
    assert "Typed." in typed.read_text()
    conflicting.git("rebase", "--abort")
    assert "second" in conflicting.read("lib/CLAUDE.md")


@pytest.mark.parametrize("command", ["stash -p", "checkout -p", "restore -p"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["lf", "crlf"])
def test_taking_back_an_edit_by_hunk_leaves_the_file_unmodified(tree, command, newline):
    tree.track({"src/CLAUDE.md": f"Mine.{newline}"})
    tree.note("one")
    before = tree.read()
    tree.write("src/CLAUDE.md", f"{before}More.{newline}")
    tree.git(*command.split(), stdin="y\n")
    assert (tree.read(), tree.status()) == (before, [])


def test_no_block_reaches_an_archive_or_an_export(tree, tmp_path):
    tree.note("one")
    os.utime(tree.path / "src/CLAUDE.md", (0, 0))
    tree.git("checkout-index", "-a", f"--prefix={tmp_path}/out/")
    assert Path(tmp_path, "out/src/CLAUDE.md").read_text() == MINE
    assert OPEN not in tree.git("archive", "HEAD")
