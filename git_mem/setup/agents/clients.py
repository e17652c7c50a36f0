"""Each client's contract: which files it reads, which events it has, and how it runs a hook."""

import os
import shlex
import subprocess
from dataclasses import dataclass

from git_mem import config, isolation
from git_mem.setup.agents.entries import HooksEntry, ServerEntry, SettingsEntry
from git_mem.setup.agents.settings_file import Data

SERVER = "git-mem"
NAMES = {"claude": "Claude Code", "codex": "Codex", "gemini": "Gemini CLI"}
LOCAL_SETTINGS = ".claude/settings.local.json"

_COMMON_EVENTS = (
    *("SessionStart", "UserPromptSubmit", "PostToolUse", "Stop"),
    *("SubagentStart", "SubagentStop", "PreCompact", "SessionEnd"),
)
# Never WorktreeCreate, which would replace the client's own way of making worktrees.
_EVENTS = {
    "claude": (*_COMMON_EVENTS, "PostToolUseFailure", "StopFailure"),
    "codex": _COMMON_EVENTS,
    "gemini": ("SessionStart", "BeforeAgent", "AfterTool", "AfterAgent", "SessionEnd"),
}
_TIMEOUT_SECONDS = 10


@dataclass(frozen=True)
class Target:
    """One entry, and the file that holds it."""

    client: str
    file: str
    checkout: str | None  # the main checkout that it serves; None if it serves the whole user
    is_server: bool

    @property
    def allows_comments(self) -> bool:
        return self.client == "gemini"

    @property
    def is_local(self) -> bool:
        """Whether the file is in the checkout."""
        return self.checkout is not None and not self.is_server

    @property
    def entry(self) -> SettingsEntry:
        return self._entry(isolation.flags())

    @property
    def sound_entries(self) -> list[SettingsEntry]:
        """Each that starts this installation, as written by this release or an earlier one."""
        return [self._entry(flags) for flags in isolation.EVERY_CHOICE]

    def _entry(self, flags: list[str]) -> SettingsEntry:
        if not self.is_server:
            return HooksEntry(
                {event: _handler(self.client, event, flags) for event in _EVENTS[self.client]}
            )
        launch = {"command": config.interpreter(), "args": [*isolation.arguments(flags), "mcp"]}
        if self.client == "codex":
            return ServerEntry(("mcp_servers", SERVER), launch)
        if self.checkout:
            project = self.checkout.replace(os.sep, "/")
            return ServerEntry(("projects", project, "mcpServers", SERVER), launch)
        return ServerEntry(("mcpServers", SERVER), launch)


def targets(client: str, checkout: str | None, *, local_hooks: bool) -> list[Target]:
    """Where a client's hooks and server go. Only Claude Code has settings for one repository."""
    if client == "codex":
        folder = _folder("CODEX_HOME", "~/.codex")
        hooks_file = os.path.join(folder, "hooks.json")
        server = Target(client, os.path.join(folder, "config.toml"), None, is_server=True)
    elif client == "gemini":
        hooks_file = os.path.join(_folder("GEMINI_CLI_HOME", "~"), ".gemini", "settings.json")
        server = Target(client, hooks_file, None, is_server=True)
    else:
        hooks_file = os.path.join(_folder("CLAUDE_CONFIG_DIR", "~/.claude"), "settings.json")
        state_file = os.path.join(_folder("CLAUDE_CONFIG_DIR", "~"), ".claude.json")
        server = Target(client, state_file, checkout, is_server=True)
        if checkout and local_hooks:
            return [local_target(checkout), server]
    return [Target(client, hooks_file, None, is_server=False), server]


def local_target(checkout: str) -> Target:
    file = os.path.join(checkout, *LOCAL_SETTINGS.split("/"))
    return Target("claude", file, checkout, is_server=False)


def _folder(variable: str, default: str) -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get(variable) or default))


def _handler(client: str, event: str, flags: list[str]) -> Data:
    handler: Data = {"type": "command", "command": _command_line(client, flags)}
    if client == "gemini":
        return handler | {"name": SERVER, "timeout": _TIMEOUT_SECONDS * 1000}
    if event == "SessionEnd":  # for this one, these clients keep a shorter limit of their own
        return handler
    return handler | {"timeout": _TIMEOUT_SECONDS}


def _command_line(client: str, flags: list[str]) -> str:
    """Succeeds even once the program is gone, since clients take some statuses as a veto."""
    words = [config.interpreter(), *isolation.arguments(flags), "hook", client]
    if os.name != "nt" or client == "claude":  # on Windows too, Claude Code uses a POSIX shell
        return f"{shlex.join(words)} || exit 0"
    if client == "codex":
        return f"{subprocess.list2cmdline(words)} || exit 0"
    quoted = " ".join("'" + word.replace("'", "''") + "'" for word in words)
    return f"& {quoted}; exit 0"
