"""Claude Code's transcripts, and those of its subagents."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from git_mem.capture.in_hook import intake, outcomes, speech
from git_mem.capture.in_hook.payloads import Json, mapping, mappings, prose, string
from git_mem.capture.transcripts.claude_branches import Branches, name_of

_NOT_THE_USERS = ("<local-command", "<bash-", "[Request interrupted")
# The client's commands, and what background tasks put in the user's queue.
_NOT_REMARKS = ("/", '{"task_id"', *_NOT_THE_USERS)
_COMMAND_TOOLS = ("Bash", "PowerShell", "TaskOutput", "BashOutput")
_LEFT_RUNNING = r"(?m)^Command .{0,80}background.{0,30}\bID: (\w+)"
_END: Json = {}
_COMMAND = r"<command-(?:name|args)>([^<]*)"


def recognises(record: Json) -> bool:
    return record.get("type") in ("user", "assistant") and "message" in record


def events(records: Iterable[Json]) -> Iterator[Json]:
    """Goes through `records` more than once."""
    branches = Branches(records, lambda record: _is_message(record) and bool(_prompt(record)))
    marks: Json = {}  # those of the turn that the record is in
    for record, event in _events(records):
        if event.get("hook_event_name") == "UserPromptSubmit" and _prompt(record):
            marks = {"rewound": name_of(record) in branches.rewound}
            if branches.is_copied(record):
                marks = {**marks, "copied": True, "prompt_id": record.get("turnPromptId")}
        yield {**_context(record), **event, **marks}


def _events(records: Iterable[Json]) -> Iterator[tuple[Json, Json]]:
    """Each with its record."""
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
                yield record, _step(call, block, record)
        prompt = _prompt(record)
        if prompt:
            event = {"hook_event_name": "UserPromptSubmit", "prompt": prompt}
            yield record, {**event, **_sender(record)}
        for aside in mappings(record.get("asides")):
            yield record, aside
        if record["type"] == "assistant" and _is_last_word(record, following):
            yield record, _stop(record)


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
    if attachment.get("type") == "queued_command":
        text = prose(attachment.get("prompt"))
        if attachment.get("commandMode", "prompt") == "prompt" or outcomes.is_notification(text):
            return [{**remark, **_sender(attachment)} for remark in _remarks([text])]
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


def _sender(record: Json) -> Json:
    """In the words of a hook's event."""
    is_the_clients = "system" if record.get("isMeta") else None
    source = record.get("wakeupSource") or is_the_clients or record.get("promptSource")
    return {
        "source": source,
        "origin": record.get("origin"),
        "entrypoint": record.get("entrypoint"),
    }


def _stop(record: Json) -> Json:
    if record.get("isApiErrorMessage"):
        return {"hook_event_name": intake.CUT_OFF, "error": _error(record)}
    is_filler = mapping(record.get("message")).get("model") == "<synthetic>"
    return {
        "hook_event_name": "SubagentStop" if record.get("isSidechain") else "Stop",
        "last_assistant_message": "" if is_filler else prose(_content(record)),
    }


def _error(record: Json) -> str:
    """Older versions give only the words that the user saw."""
    is_a_limit = re.search(
        r"(?i)\b(?:usage|rate|your) limit|limit reached", prose(_content(record))
    )
    return string(record, "error") or ("rate_limit" if is_a_limit else "")


def _is_message(record: Json) -> bool:
    """The client's own notes are none, unless it sent one in place of a prompt."""
    is_a_prompt = any(map(record.get, ("promptSource", "wakeupSource", "origin")))
    is_a_note = record.get("isMeta") and not is_a_prompt
    return recognises(record) and not (is_a_note or record.get("isCompactSummary"))


def _content(record: Json) -> object:
    return mapping(record.get("message")).get("content")


def _has(record: Json, block_type: str) -> bool:
    return any(block.get("type") == block_type for block in mappings(_content(record)))


def _is_last_word(record: Json, following: Json) -> bool:
    """Each block of a reply is a record, so text may yet be followed by the reply's tool call."""
    if following and (following["type"] == "assistant" or _has(following, "tool_result")):
        return False
    is_pausing = mapping(record.get("message")).get("stop_reason") == "tool_use"
    return not (is_pausing or _has(record, "tool_use"))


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
    step = {
        "tool_name": call.get("name"),
        "tool_input": call.get("input"),
        "tool_use_id": call.get("id"),
    }
    if result.get("is_error"):
        return {**step, "hook_event_name": "PostToolUseFailure", "error": output}
    response = {**mapping(record.get("toolUseResult")), "stdout": output}
    if call.get("name") not in (*speech.QUESTION_TOOLS, *_COMMAND_TOOLS):
        response = {"stdout": output}
    elif not record.get("toolUseResult"):  # a subagent's has only the words
        left = re.search(_LEFT_RUNNING, output)
        response["backgroundTaskId"] = left and left[1]
    response.pop("stderr", None)  # the words have it already
    return {**step, "hook_event_name": "PostToolUse", "tool_response": response}


def _context(record: Json) -> Json:
    agent_id = None
    if record.get("isSidechain"):
        agent_id = record.get("agentId") or "subagent"
    return {
        "session_id": record.get("sessionId"),
        "prompt_id": record.get("promptId"),
        "record_id": record.get("uuid"),
        "agent_id": agent_id,
        "cwd": record.get("cwd"),
        "branch": record.get("gitBranch"),
        "timestamp": record.get("timestamp"),
    }
