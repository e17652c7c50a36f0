"""Agents' lifecycle hooks. Whatever happens here, the agent goes on: the status is always 0.

A tool event has the time of four bare interpreter starts, so nothing heavy is imported for one.
"""

import json
import os
import sys
from contextlib import suppress

from git_mem import background, logbook
from git_mem.capture import intake, spool, trouble
from git_mem.capture.live import Recorder
from git_mem.capture.sifting import Json, mapping, string
from git_mem.config import store_home
from git_mem.git.glance import Worktree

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
    name, kind = string(payload, "hook_event_name"), intake.kind_of(payload)
    cwd = os.path.abspath(string(payload, "cwd"))
    worktree = Worktree.around(cwd) if kind or name in _STARTS else None
    if worktree is None:
        return {}
    home = None
    try:
        if (settings := worktree.settings()) is None:
            return {}
        home = store_home(settings)
        recorder = Recorder(client, worktree, settings)
        if kind:
            recorder.take(kind, {**payload, "cwd": cwd})
        if kind == spool.STOP and recorder.has_folder_blocks:
            from git_mem.hooks import agent_pauses

            agent_pauses.end_turn(worktree, home)
        if kind in (spool.STOP, spool.END) and name not in _STARTS:
            _wake_for(recorder, worktree)
    except Exception as error:  # noqa: BLE001
        if home is None and not worktree.mentions_setup():
            return {}
        home = home or store_home()
        trouble.note(home, worktree.common_dir, logbook.explain(home, error))
    if name not in _STARTS:
        return {}
    from git_mem.hooks import agent_pauses

    return agent_pauses.start(name, worktree, home)


def _wake_for(recorder: Recorder, worktree: Worktree) -> None:
    if recorder.spool.conversations():
        background.wake(recorder.spool.home, worktree.main_folder)
