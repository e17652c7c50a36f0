"""Agents' lifecycle hooks. Whatever happens here, the agent goes on: the status is always 0.

A tool event has the time of four bare interpreter starts, so nothing heavy is imported for one.
"""

import json
import os
import sys
from contextlib import suppress

from git_mem import background, logbook
from git_mem.capture.in_hook import intake, last_failure, spool
from git_mem.capture.in_hook.payloads import Json, mapping, string
from git_mem.capture.in_hook.recorder import Recorder
from git_mem.config import store_home
from git_mem.errors import GitError
from git_mem.git.gitdir import GitDir

_STARTS = ("SessionStart", "SubagentStart")


def run(client: str) -> int:
    try:
        payload = mapping(json.loads(sys.stdin.buffer.read().decode("utf-8-sig", "replace")))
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
    name, cwd = string(payload, "hook_event_name"), os.path.abspath(string(payload, "cwd"))
    worktree = GitDir.around(cwd) if intake.kind_of(payload) or name in _STARTS else None
    if worktree is None:
        return {}
    try:
        settings = worktree.settings()
    except GitError as error:
        return _report(worktree, store_home(), error) if worktree.mentions_setup() else {}
    if settings is None:
        return {}
    home = store_home(settings)
    reply: Json = {}
    try:
        _record(Recorder(client, worktree, settings), worktree, {**payload, "cwd": cwd})
    except Exception as error:  # noqa: BLE001
        reply = _report(worktree, home, error)
    if name not in _STARTS:
        return reply
    from git_mem.hooks import agent_start_stop

    return {**reply, **agent_start_stop.start(name, worktree, settings)}


def _record(recorder: Recorder, worktree: GitDir, payload: Json) -> None:
    kind, home = intake.kind_of(payload), recorder.spool.home
    if kind:
        recorder.take(kind, payload)
    if kind == spool.STOP and recorder.has_folder_blocks:
        from git_mem.hooks import agent_start_stop

        agent_start_stop.end_turn(worktree, recorder.settings)
    has_ended = kind in (spool.STOP, spool.END) and payload["hook_event_name"] not in _STARTS
    if has_ended and recorder.spool.conversations():
        background.wake(home, worktree.main_folder)


def _report(worktree: GitDir, home: str, error: Exception) -> Json:
    """The user hears of a failure when it begins, and at each start for as long as it stands."""
    message, is_news = logbook.explain(home, error), last_failure.last(worktree.common_dir) is None
    last_failure.note(home, worktree.common_dir, message)
    return {"systemMessage": f"git mem: capture failed: {message}"} if is_news else {}
