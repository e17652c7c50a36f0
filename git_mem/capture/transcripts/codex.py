"""Codex's rollout files."""

import json
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from git_mem.capture.in_hook import intake
from git_mem.capture.in_hook.payloads import Json, mapping, prose, string
from git_mem.paths import native

_CALLS = ("function_call", "custom_tool_call")
_OUTPUTS = ("function_call_output", "custom_tool_call_output")
_SHELLS = ("exec_command", "shell", "shell_command")


def recognises(record: Json) -> bool:
    return record.get("type") == "session_meta" and "payload" in record


def events(records: Iterable[Json]) -> Iterator[Json]:
    """Goes through `records` more than once."""
    header = next(mapping(record["payload"]) for record in records if recognises(record))
    rewound = _rewound(records)
    own = string(header, "id", "session_id")
    origin = string(header, "forked_from_id") or own
    is_a_subagent = "subagent" in mapping(header.get("source"))
    number = 0  # of the user's latest message
    for event in _events(records, header):
        marks: dict[str, object] = {}
        turn = string(event, "turn_id")
        if event.get("hook_event_name") == "UserPromptSubmit":
            number += 1
            marks["record_id"] = None if turn else f"{origin} {number}"
            marks["source"] = "subagent" if is_a_subagent else None
            marks["entrypoint"] = "sdk" if header.get("source") == "exec" else None
        # Ids begin with their time, so a turn from before the conversation began is a copy.
        marks["copied"] = origin != own and len(turn) == len(own) and turn < own
        if is_a_subagent and event["session_id"] != own:  # it works within its parent's turn
            marks["agent_id"] = own
            if event.get("hook_event_name") == "Stop":
                marks["hook_event_name"] = "SubagentStop"
        if not (is_a_subagent and marks["copied"]):
            yield {**event, **marks, "rewound": number in rewound}


def commands(records: Iterable[Json]) -> Iterator[Json]:
    """Those that have ended, from any part of a rollout."""
    for record in records:
        payload = mapping(record.get("payload"))
        item = mapping(payload.get("item")) or payload
        is_a_command = item.get("type") in ("CommandExecution", "exec_command_end")
        ended = _command(item) if is_a_command else None
        if ended:
            began = payload.get("started_at_ms")
            at = began / 1000 if isinstance(began, int) else None
            yield {**ended, "turn_id": payload.get("turn_id"), "at": at}


def error_of(records: Iterable[Json], turn: str) -> str:
    """What cut this turn off, if anything did, from any part of a rollout."""
    for record in records:
        payload = mapping(record.get("payload"))
        if payload.get("turn_id") == turn and _error(payload):
            return _error(payload)
    return ""


def _error(payload: Json) -> str:
    if payload.get("type") == "turn_aborted":
        return intake.INTERRUPTED
    if payload.get("type") == "task_complete" and payload.get("error"):
        return string(mapping(payload["error"]), "codex_error_info") or "unknown"
    return ""


def _rewound(records: Iterable[Json]) -> set[int]:
    """The numbers of the user's messages that were taken back."""
    standing: list[int] = []
    found: set[int] = set()
    for record in records:
        payload = mapping(record.get("payload"))
        turns = payload.get("num_turns")
        if _is_the_users(payload):
            standing.append(len(standing) + len(found) + 1)
        elif payload.get("type") == "thread_rolled_back" and isinstance(turns, int) and turns > 0:
            found.update(standing[-turns:])
            del standing[-turns:]
    return found


def _is_the_users(payload: Json) -> bool:
    """Their words are taken from notices: messages of role `user` also hold instructions."""
    if payload.get("type") == "item_completed":
        return mapping(payload.get("item")).get("type") == "UserMessage"
    return payload.get("type") == "user_message"


def _events(records: Iterable[Json], header: Json) -> Iterator[Json]:
    """A fork has its original's header too, after its own."""
    git = mapping(header.get("git"))
    context: dict[str, object] = {
        "session_id": string(header, "session_id", "id"),
        "branch": (git.get("branch") or "HEAD") if git else None,
    }
    calls: dict[str, Json] = {}
    for record in records:
        payload = mapping(record.get("payload"))
        # A command's record names the folder of that command, not of the conversation.
        if record.get("type") != "response_item" and "command" not in payload:
            for name in ("cwd", "turn_id"):
                if string(payload, name):
                    context[name] = payload[name]
        if payload.get("type") in _CALLS:
            calls[string(payload, "call_id")] = payload
            continue
        event = _event(payload, calls)
        if event:
            yield {**context, "timestamp": record.get("timestamp"), **event}


def _event(payload: Json, calls: dict[str, Json]) -> Json | None:
    kind = payload.get("type")
    item = mapping(payload.get("item"))
    if _is_the_users(payload):
        prompt = string(payload, "message") or prose(item.get("content"))
        return {"hook_event_name": "UserPromptSubmit", "prompt": prompt}
    if _error(payload):
        return {"hook_event_name": intake.CUT_OFF, "error": _error(payload)}
    if kind == "task_complete":
        return {
            "hook_event_name": "Stop",
            "last_assistant_message": payload.get("last_agent_message"),
        }
    if kind == "thread_name_updated":
        return {"conversation_title": payload.get("thread_name")}
    if kind == "item_completed" and item.get("type") in ("CommandExecution", "FileChange"):
        calls.pop(string(item, "id"), None)  # unless a script called it, its output tells it again
        return _command(item) if item["type"] == "CommandExecution" else _file_change(item)
    call_id = string(payload, "call_id")
    if kind == "exec_command_end" and call_id not in calls:
        return _command(payload)  # the call was answered while the command still ran
    if kind in _OUTPUTS and call_id in calls:
        call = calls.pop(call_id)
        tool = string(call, "name")
        return {
            "hook_event_name": "PostToolUse",
            "tool_name": "Bash" if tool in _SHELLS else tool,
            "tool_input": _arguments(call),
            "tool_use_id": call_id,
            "tool_response": prose(payload.get("output")),
        }
    return None


def _command(item: Json) -> Json | None:
    status = item.get("exit_code")
    if not isinstance(status, int) or item.get("status") == "declined":
        return None
    folder = string(item, "cwd")
    if folder.startswith("file://"):
        # With a host, it is one of Windows' shared folders.
        folder = native(unquote(folder.removeprefix("file:").replace("///", "/", 1)))
    return {
        "hook_event_name": "PostToolUse",
        "tool_name": "Bash",
        "tool_input": {"command": item.get("command"), "workdir": folder},
        "tool_use_id": string(item, "call_id", "id"),
        "tool_response": f"Exit code: {status}\n{string(item, 'aggregated_output')}",
    }


def _file_change(item: Json) -> Json | None:
    """As the patch that would have made it."""
    if item.get("status") in ("failed", "declined"):
        return None
    patch = []
    for path, value in mapping(item.get("changes")).items():
        change = mapping(value)
        patch.append(f"*** Update File: {path}")
        if string(change, "move_path"):
            patch.append(f"*** Move to: {change['move_path']}")
        patch += string(change, "unified_diff").splitlines()
        sign = "-" if change.get("type") == "delete" else "+"
        patch += [sign + line for line in string(change, "content").splitlines()]
    return {
        "hook_event_name": "PostToolUse",
        "tool_name": "apply_patch",
        "tool_input": {"command": "\n".join(patch)},
    }


def _arguments(call: Json) -> Json:
    try:
        return mapping(json.loads(string(call, "arguments")))
    except (ValueError, RecursionError):
        return {"command": call.get("input")}
