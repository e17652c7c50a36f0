"""Agents' lifecycle hooks. Whatever happens here, the agent goes on: the status is always 0.

A tool event has the time of four bare interpreter starts, so nothing heavy is imported for one.
"""

import json
import os
import sys
from contextlib import suppress

from git_mem import logbook
from git_mem.api.agent_events import STARTS, record
from git_mem.capture.in_hook import intake, last_failure
from git_mem.capture.in_hook.payloads import Json, mapping, string
from git_mem.config import Settings, store_home
from git_mem.errors import GitError
from git_mem.git.gitdir import GitDir


def run(client: str) -> int:
    try:
        text = sys.stdin.buffer.read().decode(errors="replace").removeprefix("\ufeff")
        payload = mapping(json.loads(text))
        reply = handle(client, payload)
    except Exception as error:  # noqa: BLE001 - status 2 would block the user's prompt
        logbook.write(store_home(), f"{client}: an event was unreadable: {type(error).__name__}")
        return 0
    if reply:
        with suppress(OSError):
            sys.stdout.write(json.dumps(reply) + "\n")
            sys.stdout.flush()
    return 0


def handle(client: str, payload: Json) -> Json:
    """Record an event. Returns what the client should be told."""
    name = string(payload, "hook_event_name")
    if not intake.kind_of(payload) and name not in STARTS:
        return {}
    cwd = os.path.abspath(string(payload, "cwd"))
    worktree = GitDir.around(cwd)
    if worktree is None:
        return {}
    try:
        settings = worktree.settings()
    except GitError as error:
        return _report(worktree, store_home(), error) if worktree.mentions_setup() else {}
    if settings is None:
        return {}
    reply: Json = {}
    try:
        record(client, worktree, settings, {**payload, "cwd": cwd})
    except Exception as error:  # noqa: BLE001
        reply = _report(worktree, store_home(settings), error)
    if name in STARTS:
        return {**reply, **_start(name, worktree, settings)}
    return reply


def _start(name: str, worktree: GitDir, settings: Settings) -> Json:
    """The context for the model and, if capture is in trouble, a warning for the user."""
    from git_mem.api import agent_start_stop

    try:
        briefing = agent_start_stop.start(worktree, settings, is_subagent=name == "SubagentStart")
    except Exception as error:  # noqa: BLE001 - the agent starts all the same
        home = store_home(settings)
        message = f"no memories were loaded: {logbook.explain(home, error)}"
        logbook.write(home, f"{name}: {message}")
        return {"systemMessage": f"git mem: {message}"}
    reply = {"hookSpecificOutput": {"hookEventName": name, "additionalContext": briefing.text}}
    if briefing.notice:
        return {**reply, "systemMessage": f"git mem: {briefing.notice}"}
    return reply


def _report(worktree: GitDir, home: str, error: Exception) -> Json:
    """The user hears of a failure when it begins, and at each start for as long as it stands."""
    message = logbook.explain(home, error)
    is_news = last_failure.last(worktree.common_dir) is None
    last_failure.note(home, worktree.common_dir, message)
    return {"systemMessage": f"git mem: capture failed: {message}"} if is_news else {}
