"""The command lines that clients get on Windows."""

import json
import os
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from git_mem import clients, config
from git_mem.clients import claude_code, contract
from git_mem.setup.agents import hook_commands, registration
from git_mem.workspace import Workspace


@pytest.fixture
def windows(monkeypatch):
    for module in (contract, claude_code):
        monkeypatch.setattr(module, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))


@pytest.mark.parametrize("name", ["claude", "codex", "gemini", "copilot", "cursor"])
def test_no_line_for_windows_has_what_powershell_5_cannot_parse(windows, name):
    command = hook_commands.for_each_shell(
        [r"C:\Users\Al O'Neil\python.exe", "-m", "git_mem", "hook"]
    )
    handler = clients.named(name).handler("Stop", command)

    assert handler.get("powershell", handler.get("command")) in (
        r"& 'C:\Users\Al O''Neil\python.exe' '-m' 'git_mem' 'hook'; exit 0",
        """C:/Users/Al' 'O"'"Neil/python.exe -m git_mem hook; exit 0""",
    )


@pytest.mark.posix("a shell script as a program")
def test_the_line_for_either_shell_runs_in_a_posix_one(tmp_path):
    program = tmp_path / "Al O'Neil ($x; é)"
    program.write_text('#!/bin/sh\necho "$@"\nexit 2\n')
    program.chmod(0o755)
    line = hook_commands.for_each_shell([str(program), "hook", "claude"]).either

    assert subprocess.check_output(line, shell=True) == b"hook claude\n"


def test_a_command_that_is_out_of_date_is_reported_and_init_replaces_it(repo, windows):
    repo.init("--agent", "codex")
    file = Path.home() / ".codex/hooks.json"
    data = json.loads(file.read_text())
    for (group,) in data["hooks"].values():
        group["hooks"][0]["command"] = f"{config.interpreter()} -P -m git_mem hook codex || exit 0"
    file.write_text(json.dumps(data))

    assert "git mem init" in repo.mem("doctor", check=False)
    assert registration.problems(Workspace.open(str(repo.path)))
    repo.init()
    assert registration.problems(Workspace.open(str(repo.path))) == []
    assert "||" not in file.read_text()
