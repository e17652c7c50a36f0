"""Claude Code's transcripts, and those of its subagents."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from git_mem.capture.in_hook import intake, speech
from git_mem.capture.in_hook.payloads import Json, mapping, mappings, prose, string

_NOT_THE_USERS = ("<local-command", "<bash-", "[Request interrupted")
# The client's commands, and what background tasks put in the user's queue.
_NOT_REMARKS = ("/", '{"task_id"', *_NOT_THE_USERS)
_END: Json = {}
_COMMAND = r"<command-(?:name|args)>([^<]*)"


def recognises(record: Json) -> bool:
    return record.get("type") in ("user", "assistant") and "message" in record


def events(records: Iterable[Json]) -> Iterator[Json]:
    messages = _with_asides(records)
    calls: dict[str, Json] = {}
    for record, following in pairwise(chain(messages, [_END])):
        content = _content(record)
        for block in mappings(content):
            if block.get("type") == "tool_use":
                calls[string(block, "id")] = block
                continue
            call = calls.pop(string(block, "tool_use_id") or "?", None)
            if call:
                yield {**_context(record), **_step(call, block, record)}
        prompt = _prompt(record)
        if prompt:
            yield {**_context(record), "hook_event_name": "UserPromptSubmit", "prompt": prompt}
        for aside in mappings(record.get("asides")):
            yield {**_context(record), **aside}
        if record["type"] == "assistant" and _is_last_word(record, following):
            yield {**_context(record), **_stop(record)}


def _with_asides(records: Iterable[Json]) -> Iterator[Json]:
    """The messages, each with the remarks and titles that were written between it and the next."""
    message: Json = {}
    asides: list[Json] = []
    queued: list[str] = []
    for record in records:
        if not _is_message(record):
            asides += _asides(record, queued)
            continue
        if message:
            yield {**message, "asides": asides}
            asides = []
        message = record
    if message:
        yield {**message, "asides": asides + _remarks(queued)}


def _asides(record: Json, queued: list[str]) -> list[Json]:
    """Keeps `queued`, what was typed and not yet delivered, up to date."""
    attachment = mapping(record.get("attachment"))
    if attachment.get("type") == "queued_command" and not attachment.get("isMeta"):
        if attachment.get("commandMode", "prompt") == "prompt":
            return _remarks([prose(attachment.get("prompt"))])
    elif record.get("type") == "queue-operation":
        return _remarks(_delivered_in_mid_turn(record, queued))
    elif record.get("type") in ("ai-title", "custom-title"):
        return [{"conversation_title": string(record, "aiTitle", "customTitle")}]
    return []


def _delivered_in_mid_turn(record: Json, queued: list[str]) -> list[str]:
    """Older versions write no attachment. What is dequeued becomes the next prompt instead."""
    operation = record.get("operation")
    content = prose(record.get("content"))
    if operation == "enqueue":
        queued.append(content)
    elif operation == "popAll":  # the user took it back
        queued.clear()
    elif queued:
        taken = queued.pop(queued.index(content) if content in queued else 0)
        if operation == "remove":
            return [taken]
    return []


def _remarks(texts: Iterable[str]) -> list[Json]:
    remarks: list[Json] = []
    for text in texts:
        if text and not text.startswith(_NOT_REMARKS):
            remarks.append({"hook_event_name": intake.REMARK, "prompt": text})
    return remarks


def _stop(record: Json) -> Json:
    is_filler = mapping(record.get("message")).get("model") == "<synthetic>"
    return {
        "hook_event_name": "SubagentStop" if record.get("isSidechain") else "Stop",
        "last_assistant_message": "" if is_filler else prose(_content(record)),
    }


def _is_message(record: Json) -> bool:
    return recognises(record) and not (record.get("isMeta") or record.get("isCompactSummary"))


def _content(record: Json) -> object:
    return mapping(record.get("message")).get("content")


def _has(record: Json, block_type: str) -> bool:
    return any(block.get("type") == block_type for block in mappings(_content(record)))


def _is_last_word(record: Json, following: Json) -> bool:
    """Each block of a reply is a record, so text may yet be followed by the reply's tool call."""
    if following and (following["type"] == "assistant" or _has(following, "tool_result")):
        return False
    is_pausing = mapping(record.get("message")).get("stop_reason") == "tool_use"
    return not (is_pausing or _has(record, "tool_use") or record.get("isApiErrorMessage"))


def _prompt(record: Json) -> str:
    if record["type"] != "user" or record.get("isSidechain") or _has(record, "tool_result"):
        return ""
    said = prose(_content(record))
    if said.startswith("<command-"):
        return " ".join(re.findall(_COMMAND, said)).strip()
    if said.startswith(_NOT_THE_USERS):
        return ""
    return said


def _step(call: Json, result: Json, record: Json) -> Json:
    output = prose(result.get("content"))
    step = {"tool_name": call.get("name"), "tool_input": call.get("input")}
    if result.get("is_error"):
        return {**step, "hook_event_name": "PostToolUseFailure", "error": output}
    response: Json = {"stdout": output}
    if call.get("name") in speech.QUESTION_TOOLS:
        response = {**mapping(record.get("toolUseResult")), **response}
    return {**step, "hook_event_name": "PostToolUse", "tool_response": response}


def _context(record: Json) -> Json:
    agent_id = None
    if record.get("isSidechain"):
        agent_id = record.get("agentId") or "subagent"
    return {
        "session_id": record.get("sessionId"),
        "prompt_id": record.get("promptId"),
        "agent_id": agent_id,
        "cwd": record.get("cwd"),
        "branch": record.get("gitBranch"),
        "timestamp": record.get("timestamp"),
    }
