"""The Claude Code plugin's own files. `tests/capture/test_real_relay.py` has it installed."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from git_mem import clients
from git_mem.setup.agents import registration
from tests.llm.isolation import ROOT

HOOKS = json.loads((ROOT / "plugin/hooks/hooks.json").read_text())["hooks"]


def test_it_hooks_the_events_that_init_does():
    claude = clients.named("claude")
    hooked = {event: group.get("matcher") for event, (group,) in HOOKS.items()}
    assert hooked == dict.fromkeys(claude.events) | dict(claude.matchers)


@pytest.mark.posix("a shell script as a program")
def test_without_the_program_it_says_once_how_to_install_it(tmp_path):
    for tool in ("sh", "mkdir", "touch"):
        os.symlink(shutil.which(tool), tmp_path / tool)
    variables = {
        "PATH": str(tmp_path),
        "CLAUDE_PLUGIN_ROOT": str(ROOT / "plugin"),
        "CLAUDE_PLUGIN_DATA": str(tmp_path / "data"),
    }
    command = HOOKS["SessionStart"][0]["hooks"][0]["command"]

    first, second = (subprocess.check_output(command, shell=True, env=variables) for _ in "12")

    assert "pipx install" in json.loads(first)["systemMessage"]
    assert second == b""


def test_its_server_knows_when_init_has_registered_one(repo):
    assert not registration.has_claude_server(str(repo.path))
    repo.init("--agent", "claude")
    assert registration.has_claude_server(str(repo.path))


def test_init_does_not_suggest_what_the_plugin_already_does(repo):
    settings = Path.home() / ".claude/settings.json"
    settings.parent.mkdir()
    settings.write_text('{"enabledPlugins": {"git-mem@git-mem": true}}')

    assert "--agent claude" not in repo.mem("init", "--no-history")


@pytest.mark.posix("a shell script as a program")
@pytest.mark.parametrize("event", HOOKS)
def test_its_hooks_need_no_sh_and_never_veto(event, tmp_path):
    """Without Git Bash, Claude Code gives the line to PowerShell, which has no `||`."""
    shell = shutil.which("sh")
    program = tmp_path / "git-mem"
    program.write_text(f'#!{shell}\nread -r event; echo "$* $event"; exit 2\n')
    program.chmod(0o755)
    command = HOOKS[event][0]["hooks"][0]["command"]

    said = subprocess.check_output([shell, "-c", command], input=b"{}", env={"PATH": str(tmp_path)})

    assert said == b"hook claude --plugin {}\n"
    assert set(command).isdisjoint("|&<>")
