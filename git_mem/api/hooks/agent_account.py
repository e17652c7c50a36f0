"""Noting what a hook has told an agent, in its conversation's account."""

import time
from collections.abc import Sequence

from git_mem import logbook
from git_mem.capture.in_hook import spool, tool_use
from git_mem.capture.in_hook.payloads import Json, sanitise, string, strings
from git_mem.capture.in_hook.recorder import Recorder
from git_mem.clients.contract import Told
from git_mem.errors import MemError
from git_mem.recall import accounts
from git_mem.recall.occasion import EDIT, FAILURE, PROMPT, READ
from git_mem.text import storable

START = "start"
COMPACTION = "compaction"
STEP = "step"
_MOST_LABEL = 200
_MOST_PATHS = 8


def note_told(
    recorder: Recorder, payload: Json, event: Json | None, told: Sequence[Told], *, began: int
) -> None:
    """`event` is as capture kept it. A failure costs the account, and never the agent its text."""
    home = recorder.spool.home
    moment = _moment(payload, event)
    event = event or {}
    try:
        about = {
            "at": event.get("at") or time.time(),
            "clone": recorder.settings.get("mem.cloneid"),
            "session": sanitise(string(payload, "session_id"), _MOST_LABEL),
            "agent": sanitise(string(payload, "agent_id"), _MOST_LABEL),
            "client": recorder.client,
            "branch": storable(recorder.worktree.branch() or ""),
            "moment": moment,
            "paths": strings(event.get("paths"))[:_MOST_PATHS],
        }
        accounts.record(home, about, told, began=began)
    except (MemError, OSError) as error:
        logbook.write(home, f"what an agent was told is not noted: {logbook.explain(home, error)}")


def _moment(payload: Json, event: Json | None) -> str:
    if string(payload, "hook_event_name") in ("SessionStart", "SubagentStart"):
        return COMPACTION if payload.get("source") == "compact" else START
    if event is None or event["kind"] != spool.STEP:
        return PROMPT if event and event["kind"] in spool.MESSAGES else STEP
    if event["failed"]:
        return FAILURE
    if event["action"] == tool_use.EDIT:
        return EDIT
    return READ if event["paths"] else STEP
