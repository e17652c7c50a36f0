"""Runs a real client against a scripted model, cut off from every network.

`converse` starts this module in a network namespace that has only loopback. There it serves the
model, runs the client with an environment built from nothing, and prints the model's requests.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

from tests.capture.scripted_model import ScriptedModel
from tests.llm.isolation import ROOT, client_path
from tests.llm.mock import KEY

_CLAUDE_TOOLS = "Read,Edit,Write,Bash,mcp__git-mem,mcp__plugin_git-mem_git-mem"
_ISOLATED = ("unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh")


class Requests(list):
    """The messages of each request that offered tools, and the last one's `tools`, as JSON.

    `first` is the whole of the first one.
    """

    tools = first = ""


def call(tool, **arguments):
    return {"name": tool, "input": arguments}


def converse(repo, prompt, calls=(), closing="Done.", options=(), client="claude", variables=()):
    """One conversation."""
    script = {"prompt": prompt, "calls": calls, "closing": closing, "options": options}
    script["variables"] = dict(variables)
    command = (*_ISOLATED, sys.executable, "-m", __name__, client)
    done = repo.run(*command, stdin=json.dumps(script), env={"PYTHONPATH": str(ROOT)})
    heard = json.loads(done.stdout)
    requests = Requests(heard["requests"])
    requests.tools, requests.first = heard["tools"], heard["first"]
    return requests


def _claude(url):
    """Like those for the other clients, it returns the client's arguments and variables."""
    variables = {
        "ANTHROPIC_API_KEY": KEY,
        "ANTHROPIC_BASE_URL": url,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        # It waits for MCP servers, however busy the machine is.
        "MCP_CONNECTION_NONBLOCKING": "0",
        "MCP_CONNECT_TIMEOUT_MS": "60000",
    }
    return ["-p", "--allowedTools", _CLAUDE_TOOLS, "--permission-mode", "dontAsk"], variables


def _codex(url):
    provider = f'{{name="mock", base_url="{url}/v1", wire_api="responses", env_key="MOCK_KEY"}}'
    settings = ["-c", f"model_providers.mock={provider}", "-c", "model_provider=mock"]
    _trust_codex_hooks(settings)
    settings += ["-c", "mcp_optional_startup_grace_ms=60000"]  # a busy machine is no fault
    arguments = ["exec", *settings, "-m", "mock-model", "--sandbox", "workspace-write"]
    return arguments, {"MOCK_KEY": KEY}


def _trust_codex_hooks(settings):
    """As the user does in Codex's `/hooks`. Until then it runs none."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [client_path("codex"), *settings, "app-server"]
    with subprocess.Popen(command, env=_environment(), **pipes) as server:

        def ask(method, **params):
            request = {"id": method, "method": method, "params": params}
            print(json.dumps(request), file=server.stdin, flush=True)
            replies = map(json.loads, server.stdout)
            return next(reply for reply in replies if reply.get("id") == method)["result"]

        ask("initialize", clientInfo={"name": "test", "version": "1"})
        (found,) = ask("hooks/list", cwds=[os.getcwd()])["data"]
        state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in found["hooks"]}
        edit = {"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"}
        ask("config/batchWrite", edits=[edit])


def _gemini(url):
    folder = Path.home() / ".gemini"
    settings = json.loads((folder / "settings.json").read_text())
    settings["security"] = {"auth": {"selectedType": "gemini-api-key"}}
    settings["privacy"] = {"usageStatisticsEnabled": False}
    settings["general"] = {"enableAutoUpdate": False, "enableAutoUpdateNotification": False}
    (folder / "settings.json").write_text(json.dumps(settings))
    (folder / "trustedFolders.json").write_text(json.dumps({os.getcwd(): "TRUST_FOLDER"}))
    variables = {
        "GEMINI_API_KEY": KEY,
        "GOOGLE_GEMINI_BASE_URL": url,
        "GEMINI_CLI_NO_RELAUNCH": "true",
    }
    # It offers its to-do list only to a model of this family.
    return ["--model", "gemini-2-mock", "--approval-mode", "yolo"], variables


def _copilot(url):
    """It reads a repository's settings only in a folder that is trusted."""
    config = Path.home() / ".copilot" / "config.json"
    config.parent.mkdir(exist_ok=True)
    config.write_text(json.dumps({"trustedFolders": [os.getcwd()]}))
    variables = {
        "COPILOT_OFFLINE": "true",
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_MODEL": "mock-model",
    }
    return ["--allow-all-tools"], variables


def _opencode(url):
    options = {"baseURL": f"{url}/v1", "apiKey": KEY}
    provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"x": {}}}
    variables = {
        "OPENCODE_CONFIG_CONTENT": json.dumps({"model": "mock/x", "provider": {"mock": provider}}),
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "npm_config_offline": "true",  # or it waits a minute for a package that it does not need
        "PWD": os.getcwd(),
    }
    return ["run"], variables


def _environment():
    """Without GIT_MEM_HOME, as when an editor starts the client."""
    scratch = Path.home() / "scratch"
    scratch.mkdir(mode=0o700, exist_ok=True)
    return {
        **{name: os.environ[name] for name in ("PATH", "HOME", "LANG", "GIT_CONFIG_NOSYSTEM")},
        **dict.fromkeys(("TMPDIR", "CLAUDE_CODE_TMPDIR", "XDG_RUNTIME_DIR"), str(scratch)),
        "SHELL": "/bin/bash",
    }


_SET_UP = {
    "claude": _claude,
    "codex": _codex,
    "gemini": _gemini,
    "copilot": _copilot,
    "opencode": _opencode,
}


def _main(client):
    script = json.load(sys.stdin)
    model = ScriptedModel(script["calls"], script["closing"])
    arguments, variables = _SET_UP[client](model.url)
    subprocess.run(
        [client_path(client), *arguments, *script["options"]],
        input=script["prompt"].encode(),
        stdout=sys.stderr,
        env=_environment() | variables | script["variables"],
        timeout=300,
        check=script["closing"] is not None,
    )
    assert not model.calls, "the client stopped early"
    print(json.dumps({"requests": model.requests, "tools": model.tools, "first": model.first}))


if __name__ == "__main__":
    _main(sys.argv[1])
