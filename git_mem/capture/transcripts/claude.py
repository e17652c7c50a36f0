"""Claude Code's transcripts, and those of its subagents."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from git_mem.capture.in_hook.payloads import Json, mapping, mappings, prose, string

_NOT_THE_USERS = ("<local-command", "<bash-", "[Request interrupted")
_END: Json = {}
_COMMAND = r"<command-(?:name|args)>([^<]*)"


def recognises(record: Json) -> bool:
    return record.get("type") in ("user", "assistant") and "message" in record


def events(records: Iterable[Json]) -> Iterator[Json]:
    messages = filter(_is_message, records)
    calls: dict[str, Json] = {}
    for record, following in pairwise(chain(messages, [_END])):
        content = _content(record)
        for block in mappings(content):
            if block.get("type") == "tool_use":
                calls[string(block, "id")] = block
                continue
            call = calls.pop(string(block, "tool_use_id") or "?", None)
            if call:
                yield {**_context(record), **_step(call, block)}
        if record["type"] == "assistant" and _is_last_word(record, following):
            name = "SubagentStop" if record.get("isSidechain") else "Stop"
            closing = {"hook_event_name": name, "last_assistant_message": prose(content)}
            yield {**_context(record), **closing}
        prompt = _prompt(record)
        if prompt:
            yield {**_context(record), "hook_event_name": "UserPromptSubmit", "prompt": prompt}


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


def _step(call: Json, result: Json) -> Json:
    output = prose(result.get("content"))
    step = {"tool_name": call.get("name"), "tool_input": call.get("input")}
    if result.get("is_error"):
        return {**step, "hook_event_name": "PostToolUseFailure", "error": output}
    return {**step, "hook_event_name": "PostToolUse", "tool_response": {"stdout": output}}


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
