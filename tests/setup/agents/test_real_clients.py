"""Each real client reads what was registered for it."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.llm.isolation import client_path, on_loopback_only
from tests.llm.mock import KEY, MockModel
from tests.sandbox import Repo

pytestmark = [pytest.mark.full, pytest.mark.usefixtures("real_hooks")]


def environment(**more):
    """Built from nothing but the test's own folders."""
    kept = ("PATH", "HOME", "TMPDIR", "LANG", "GIT_MEM_HOME", "GIT_CONFIG_NOSYSTEM")
    return {name: os.environ[name] for name in kept} | more


def run(client, *arguments, folder, stdin="", **variables):
    command = [client_path(client), *arguments]
    options = {"input": stdin, "capture_output": True, "text": True, "timeout": 200}
    done = subprocess.run(command, cwd=folder, env=environment(**variables), **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def claude(*arguments, folder, model):
    variables = {
        "ANTHROPIC_BASE_URL": model.url,
        "ANTHROPIC_API_KEY": KEY,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    return run("claude", *arguments, folder=folder, stdin="Hello", **variables)


@pytest.mark.parametrize("is_tracked", [False, True])
@on_loopback_only
def test_claude_code_runs_the_hooks_and_the_server_in_a_worktree(repo, is_tracked):
    if is_tracked:
        repo.commit(".claude/settings.local.json", "{}")
    repo.init("--agent", "claude").add("The zebra rule")
    tree = repo.worktree("side")
    with MockModel() as model:
        claude("-p", folder=tree.path, model=model)
        assert model.text().count("The zebra rule") == 1
        assert "Connected" in claude("mcp", "get", "git-mem", folder=tree.path, model=model)


@on_loopback_only
def test_claude_code_runs_a_hook_once_if_the_users_settings_have_it_too(repo, tmp_path):
    other = Repo.create(tmp_path / "blog")
    other.commit(".claude/settings.local.json", "{}")
    other.init("--agent", "claude")
    repo.init("--agent", "claude").add("The zebra rule")
    with MockModel() as model:
        claude("-p", folder=repo.path, model=model)
        assert model.text().count("The zebra rule") == 1


@on_loopback_only
def test_claude_code_goes_on_once_the_program_is_gone(repo):
    settings = repo.init("--agent", "claude").path / ".claude" / "settings.local.json"
    settings.write_text(settings.read_text().replace(" -P ", "-gone -P "))
    with MockModel("Still here.") as model:
        assert "Still here." in claude("-p", folder=repo.path, model=model)


@on_loopback_only
def test_codex_lists_the_server_and_the_hooks_as_untrusted(repo):
    repo.init("--agent", "codex")
    assert "git_mem mcp" in run("codex", "mcp", "get", "git-mem", folder=repo.path)
    requests = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "t", "version": "1"}}},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [str(repo.path)]}},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [client_path("codex"), "app-server"]
    with subprocess.Popen(command, cwd=repo.path, env=environment(), **pipes) as server:
        print(*map(json.dumps, requests), sep="\n", file=server.stdin, flush=True)
        reply = next(each for each in map(json.loads, server.stdout) if each.get("id") == 2)
    (found,) = reply["result"]["data"]
    written = json.loads((Path.home() / ".codex" / "hooks.json").read_text())["hooks"]
    assert [hook["trustStatus"] for hook in found["hooks"]] == ["untrusted"] * len(written)
    assert found["warnings"] == found["errors"] == []


@on_loopback_only
def test_gemini_connects_to_the_server_in_a_file_with_comments(repo):
    settings = Path.home() / ".gemini" / "settings.json"
    settings.parent.mkdir()
    settings.write_text('{\n  "security": {"folderTrust": {"enabled": false}} // mine\n}\n')
    repo.init("--agent", "gemini")
    listing = run("gemini", "mcp", "list", folder=repo.path)
    assert "git-mem" in listing and "Connected" in listing and "Invalid" not in listing
