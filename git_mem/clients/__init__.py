"""The coding agents that git mem works with: an adapter and a table of limits for each.

To add one, subclass `contract.Client` in a module of its own, and name that module here.
"""

import os

from git_mem.capture.in_hook.payloads import Json, string
from git_mem.clients.contract import Client

_MODULES = {
    "claude": "claude_code",
    "codex": "codex_cli",
    "gemini": "gemini_cli",
    "copilot": "copilot_cli",
    "opencode": "opencode",
    "cursor": "cursor",
}
NAMES = tuple(_MODULES)


def named(name: str) -> Client:
    """A hook loads only the adapter that it needs, and has no time to import importlib."""
    client: Client = __import__(f"{__name__}.{_MODULES[name]}", fromlist=["CLIENT"]).CLIENT
    return client


def every() -> list[Client]:
    return [named(name) for name in NAMES]


def is_under_another(client: Client) -> bool:
    """Whether it was started from the shell of another client's agent."""
    for name in NAMES:
        # A client's own variables begin with its name, and a hook has no time to load them all.
        present = {
            each for each in os.environ if each.startswith(name.upper()) and os.environ[each]
        }
        if name != client.name and present and not present.isdisjoint(named(name).variables):
            return True
    return False


def sender(hook: str, payload: Json) -> Client:
    """The client that really sent an event. Several run the hooks meant for Claude Code."""
    if hook == "claude" and ("cursor_version" in payload or "workspace_roots" in payload):
        return named("cursor")
    # Variables alone cannot tell, since Claude Code may have been started from Copilot's shell.
    if hook == "claude" and "timestamp" in payload and _is_under_copilot(payload):
        return named("copilot")
    return named(hook)


def _is_under_copilot(payload: Json) -> bool:
    is_in_vs_code = "VSCODE_PID" in os.environ and "CLAUDECODE" not in os.environ
    has_its_transcript = "copilot" in string(payload, "transcript_path").lower()
    return "COPILOT_CLI" in os.environ or is_in_vs_code or has_its_transcript
