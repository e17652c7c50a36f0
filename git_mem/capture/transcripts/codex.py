"""Codex's rollout files."""

import json
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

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
            "tool_response": prose(payload.get("output")),
        }
    return None


def _command(item: Json) -> Json | None:
    status = item.get("exit_code")
    if not isinstance(status, int) or item.get("status") == "declined":
        return None
    folder = string(item, "cwd")
    if folder.startswith("file://"):
        folder = unquote(folder.removeprefix("file://"))
    return {
        "hook_event_name": "PostToolUse",
        "tool_name": "Bash",
        "tool_input": {"command": item.get("command"), "workdir": folder},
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
