"""What macOS and Windows do differently, simulated one thing at a time."""

import os
import subprocess
import sys
from pathlib import Path, PureWindowsPath
from types import SimpleNamespace

import pytest

from git_mem import background, files, paths
from git_mem.capture.transcripts import codex, locate
from git_mem.git.repository import Repository
from git_mem.hooks import agents
from git_mem.mcp.access import Access
from git_mem.worktrees import run
from tests.capture.agent import Agent
from tests.sandbox import UNHOOKED, pointer, sql

WINDOWS = SimpleNamespace(platform="win32", executable=sys.executable)


def test_a_path_typed_in_another_case_names_the_same_file(repo, case_is_ignored):
    repo.commit("src/Cart.py")
    typed = repo.path.with_name("SHOP")
    memory = repo.add("Carts", "--file", typed / "SRC/cart.py", "--file", typed / "Src/New.py")
    assert memory["files_modified"] == ["src/Cart.py", "src/New.py"]


def test_an_agent_in_a_folder_of_another_case_is_recorded(repo, case_is_ignored, monkeypatch):
    monkeypatch.setattr(background, "_start", lambda home: None)
    typed = repo.path.with_name("SHOP")
    edit = {"file_path": str(typed / "APP.txt"), "old_string": "1", "new_string": "one"}
    for event in (
        {"hook_event_name": "UserPromptSubmit", "prompt": "Spell the first number"},
        {"hook_event_name": "PostToolUse", "tool_name": "Edit", "tool_input": edit},
        {"hook_event_name": "Stop", "last_assistant_message": "The first number is now a word."},
    ):
        agents.handle("claude", {"session_id": "s", "cwd": str(typed), **event})
    repo.mem("flush")
    assert repo.json("log", "--file", "app.txt")
    assert sql("SELECT count(*) FROM clones") == [(1,)]


@pytest.mark.skipif(paths.ignores_case(), reason="needs a disk that tells cases apart")
def test_where_case_matters_a_near_namesake_is_another_file(repo, monkeypatch):
    monkeypatch.setattr(paths, "_IGNORES_CASE", True)
    assert Repository.discover(str(repo.path)).relative(str(repo.path / "APP.txt")) == "APP.txt"


def test_either_form_of_an_accent_names_the_file_as_git_does(repo, case_is_ignored, monkeypatch):
    monkeypatch.setattr(paths, "_JOINS_ACCENTS", True)
    repo.write("cafe\u0301.py", "")
    for typed in ("cafe\u0301.py", "CAFE\u0301.py", "caf\u00e9.py"):
        assert repo.add(typed, "--file", typed)["files_modified"] == ["caf\u00e9.py"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("/c/shop/app.txt", "C:/shop/app.txt"),
        ("/cygdrive/d/shop", "D:/shop"),
        ("/c:/shop", "C:/shop"),
        ("/c", "C:/"),
        ("/tmp/c/shop", "/tmp/c/shop"),
        ("//c/share", "//c/share"),
        ("c/shop", "c/shop"),
    ],
)
def test_a_drive_is_known_as_git_bash_and_urls_write_it(typed, meant, monkeypatch):
    monkeypatch.setattr(paths, "_DRIVE", "{}:/")
    assert paths.native(typed) == meant


@pytest.fixture
def drive(tmp_path, monkeypatch):
    """Git Bash's /c/ is the test's own folder."""
    monkeypatch.setattr(paths, "_DRIVE", f"{tmp_path}/")


def test_hooks_and_commands_understand_git_bashs_paths(repo, drive):
    memory = repo.add("Totals are in cents", "-t", "decision", "-f", "/c/shop/app.txt")
    assert memory["files_modified"] == ["app.txt"]
    assert "in cents" in repo.mem("why", "/c/shop/app.txt")
    for command in ("cat /c/shop/app.txt", "cd /c/shop && head app.txt"):
        told = Agent(repo, command).send(
            "PostToolUse", cwd="/c/shop", tool_name="Bash", tool_input={"command": command}
        )
        assert "in cents" in str(told)


def test_an_mcp_call_may_give_its_folder_as_git_bash_does(repo, drive):
    with Access.at(os.getcwd()).reading(cwd="/c/shop") as view:
        assert view.project.name == "shop"


@pytest.mark.parametrize(
    ("url", "folder"),
    [("file:///C:/my%20shop", "C:/my shop"), ("file://host/share/shop", "//host/share/shop")],
)
def test_the_folder_of_a_command_in_codexs_transcript(url, folder, monkeypatch):
    monkeypatch.setattr(paths, "_DRIVE", "{}:/")
    assert codex._command({"exit_code": 0, "cwd": url})["tool_input"]["workdir"] == folder


def test_an_edited_squash_is_adopted_when_variable_names_are_in_capitals(repo):
    tree = repo.worktree("c")
    tip = tree.set_line(20, "fresh")
    tree.add("note-c")
    repo.git(*UNHOOKED, "merge", "-q", "--squash", "c")
    repo.mem("hook", "post-merge", 1, env={f"GITHEAD_{tip.upper()}": "c"})
    repo.set_line(20, "edited")
    assert pointer("note-c") == "shop"


@pytest.fixture
def read_for(monkeypatch):
    """As on Windows, a file that is being read cannot be replaced, for so many attempts."""
    attempts = []
    replace = os.replace

    def refusing(source, target):
        if attempts:
            raise attempts.pop()
        replace(source, target)

    monkeypatch.setattr(files, "_OPEN_FILES_ARE_LOCKED", True)
    monkeypatch.setattr(files, "_PAUSES", (0, 0, 0))
    monkeypatch.setattr(os, "replace", refusing)
    return lambda count: attempts.extend([PermissionError(13, "Access is denied")] * count)


def test_a_file_is_replaced_once_its_reader_has_closed_it(read_for):
    read_for(2)
    files.replace("file", b"new")
    assert files.content("file") == b"new"


def test_a_file_that_stays_open_is_left_whole(read_for):
    Path("file").write_text("old")
    read_for(100)
    with pytest.raises(PermissionError):
        files.replace("file", b"new")
    assert {file.name: file.read_text() for file in Path().glob("file*")} == {"file": "old"}


def test_piped_output_is_utf8_whatever_the_code_page(repo):
    repo.add("修复 café → done")
    piped = repo.run("git", "mem", "log", env={"PYTHONIOENCODING": "cp1252"})
    assert "修复 café → done" in piped.stdout


def test_the_worker_has_a_hidden_console_for_the_gits_that_it_starts(tmp_path, monkeypatch):
    create_no_window, detached_process = 0x08000000, 0x8
    started = {}
    monkeypatch.setattr(background, "sys", WINDOWS)
    monkeypatch.setattr(subprocess, "Popen", lambda command, **options: started.update(options))
    background.wake(str(tmp_path), str(tmp_path))
    assert started["creationflags"] & (create_no_window | detached_process) == create_no_window


@pytest.mark.posix("a shell script as a program")
def test_an_agent_that_npm_installed_as_a_batch_file_starts_by_its_name(tmp_path, monkeypatch):
    shim = tmp_path / "agent.cmd"
    shim.write_text('#!/bin/sh\nexit "$1"\n')
    shim.chmod(0o755)
    monkeypatch.setattr(run, "sys", WINDOWS)
    monkeypatch.setattr(run.shutil, "which", {"agent": str(shim)}.get)
    with run.Relay() as relay:
        assert relay.run(["agent", "7"], str(tmp_path)) == 7


def test_claude_codes_worktrees_are_known_in_paths_with_backslashes(monkeypatch):
    monkeypatch.setattr(locate, "Path", PureWindowsPath)
    with_no_worktrees = SimpleNamespace(_linked={})
    root = r"C:\shop\.claude\worktrees\fix"
    assert locate.Locator.last_branch(with_no_worktrees, root) == "worktree-fix"
