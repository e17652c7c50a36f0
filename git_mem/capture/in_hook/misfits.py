"""Noticing that a client's events have stopped making sense, which no error would show.

Each event is judged on the parts that capture needs of it. A part that is there wipes that part's
record, so only an unbroken run of events without it is ever reported.
"""

import os
import time
from contextlib import suppress

from git_mem import files
from git_mem.capture.in_hook import intake, spool, tool_use
from git_mem.capture.in_hook.payloads import Json, mapping, string
from git_mem.capture.in_hook.tool_use import ToolUse

# How much one event weighs. A prompt may be only a picture, and a turn may end without a word.
SOUND, EMPTY, MISSHAPEN = 0, 1, 4
ENOUGH = 3 * MISSHAPEN

FORM, KIND, CONVERSATION, PROMPT, CLOSING = "form", "kind", "conversation", "prompt", "closing"
TOOL, RESULT = "tool", "result"
LACKS = {
    FORM: "events that could not be read",
    KIND: "events of an unknown kind",
    CONVERSATION: "events without their conversation's id",
    PROMPT: "prompts without their text",
    CLOSING: "ends of turns without the closing words",
    TOOL: "tool uses without the tool's name",
    RESULT: "commands without their result",
    tool_use.RUN: "commands without their text",
    tool_use.EDIT: "edits whose file could not be told",
    tool_use.READ: "reads whose file could not be told",
}

_FOLDER = "misfits"
_CONTENT = ("prompt", "last_assistant_message", "tool_response")
_KNOWN_PROSE = ("prompt", "model", "background_tasks", "session_crons")
_MOST_BYTES = 2000
_KEPT_SECONDS = 14 * 86_400

Verdicts = dict[str, int]  # by part


def judge(event: Json, step: ToolUse | None, *, stop_has_words: bool = True) -> Verdicts:
    name = string(event, "hook_event_name")
    kind = intake.kind_of({"hook_event_name": name})
    verdicts = {FORM: _unless(name)}
    if name and any(member in event for member in _CONTENT):
        verdicts[f"{KIND}-{spool.tag(name)}"] = _unless(kind)
    if kind:
        verdicts[CONVERSATION] = _unless(string(event, "session_id"))
    if kind == spool.PROMPT:
        verdicts[PROMPT] = _words(event, "prompt")
    elif kind == spool.RESPONSE or (
        kind == spool.STOP and stop_has_words and name != intake.CUT_OFF
    ):
        verdicts[CLOSING] = _words(event, "last_assistant_message", "prompt_response")
    elif step and not step.failed:  # a failure may be the model's own bad call
        verdicts |= _of_step(event, step)
    return verdicts


def has_prose(value: object) -> bool:
    """Whether there are words anywhere in a JSON value, other than paths and a client's tags."""
    waiting = [value]
    while waiting:
        each = waiting.pop()
        if isinstance(each, dict | list):
            waiting += each.values() if isinstance(each, dict) else each
        elif isinstance(each, str):
            text = each.strip()
            if " " in text and not (text.startswith("<") or os.path.isabs(text)):
                return True
    return False


def note(home: str, client: str, verdicts: Verdicts) -> None:
    folder = os.path.join(home, _FOLDER)
    for part, weight in verdicts.items():
        path = os.path.join(folder, f"{client}.{part}")
        with suppress(OSError):  # as a rule there is nothing to remove
            if weight == SOUND:
                os.remove(path)
                continue
            os.makedirs(home, 0o700, exist_ok=True)
            os.makedirs(folder, 0o700, exist_ok=True)
            with open(path, "ab") as file:
                if file.tell() < _MOST_BYTES:
                    file.write(bytes([weight]))
            os.utime(path)


def standing(home: str) -> list[tuple[str, str]]:
    """Each client that has lately sent a run of events that lack something, and what they lack."""
    folder = os.path.join(home, _FOLDER)
    found = []
    for name in files.listing(folder):
        client, _, part = name.partition(".")
        path = os.path.join(folder, name)
        with suppress(FileNotFoundError):
            is_recent = time.time() - os.path.getmtime(path) < _KEPT_SECONDS
            if is_recent and sum(files.content(path)) >= ENOUGH:
                found.append((client, lack_of(part)))
    return list(dict.fromkeys(found))


def lack_of(part: str) -> str:
    return LACKS.get(part.partition("-")[0], LACKS[FORM])


def _words(event: Json, *names: str) -> int:
    """Words in some other member show that this one has been renamed or reshaped."""
    if string(event, *names):
        return SOUND
    others = [value for name, value in event.items() if name in names or name not in _KNOWN_PROSE]
    return MISSHAPEN if has_prose(others) else EMPTY


def _of_step(event: Json, step: ToolUse) -> Verdicts:
    tool = string(event, "tool_name")
    given = mapping(event.get("tool_input"))
    verdicts = {TOOL: _unless(tool)}
    if step.action == tool_use.RUN:
        verdicts[tool_use.RUN] = _unless(tool_use.command_of(given))
        verdicts[RESULT] = _unless("tool_response" in event)
    elif step.action in (tool_use.EDIT, tool_use.READ):
        verdicts[step.action] = _unless(step.paths)
    elif "old_string" in given and "file_path" in given and not tool.startswith("mcp"):
        verdicts[tool_use.EDIT] = MISSHAPEN  # by a tool whose name is new
    return verdicts


def _unless(is_sound: object) -> int:
    return SOUND if is_sound else MISSHAPEN
