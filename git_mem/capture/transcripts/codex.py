"""Codex's rollout files."""

import json
from collections.abc import Iterable, Iterator

from git_mem.capture.in_hook.payloads import Json, mapping, prose, string

_CALLS = ("function_call", "custom_tool_call")
_OUTPUTS = ("function_call_output", "custom_tool_call_output")
_SHELLS = ("exec_command", "shell", "shell_command")


def recognises(record: Json) -> bool:
    return record.get("type") == "session_meta" and "payload" in record


def events(records: Iterable[Json]) -> Iterator[Json]:
    context: dict[str, object] = {}
    calls: dict[str, Json] = {}
    for record in records:
        payload = mapping(record.get("payload"))
        if recognises(record):
            git = mapping(payload.get("git"))
            context = {"session_id": string(payload, "session_id", "id"), "branch": None}
            if git:
                context["branch"] = git.get("branch") or "HEAD"
        if record.get("type") != "response_item":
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
    """The user's words are taken from notices: messages of role `user` also hold instructions."""
    kind = payload.get("type")
    item = mapping(payload.get("item"))
    if kind == "user_message" or (kind == "item_completed" and item.get("type") == "UserMessage"):
        prompt = string(payload, "message") or prose(item.get("content"))
        return {"hook_event_name": "UserPromptSubmit", "prompt": prompt}
    if kind == "task_complete":
        return {
            "hook_event_name": "Stop",
            "last_assistant_message": payload.get("last_agent_message"),
        }
    call_id = string(payload, "call_id")
    if kind in _OUTPUTS and call_id in calls:
        call = calls.pop(call_id)
        tool = string(call, "name")
        return {
            "hook_event_name": "PostToolUse",
            "tool_name": "Bash" if tool in _SHELLS else tool,
            "tool_input": _arguments(call),
            "tool_response": prose(payload.get("output")),
        }
    return None


def _arguments(call: Json) -> Json:
    try:
        return mapping(json.loads(string(call, "arguments")))
    except (ValueError, RecursionError):
        return {"command": call.get("input")}
