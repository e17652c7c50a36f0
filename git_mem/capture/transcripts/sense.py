"""Whether a reader made sense of a transcript. Pure.

Readers pass over what they do not know, so a new format would look like an empty conversation.
That is told from a real one by words that are in the file, in records that no reader takes.
"""

import re
from collections import Counter
from collections.abc import Iterable

from git_mem.capture.in_hook import intake, misfits, spool
from git_mem.capture.in_hook.payloads import Json, mapping, mappings, string

REMEDY = "the client's format may have changed, so look for a newer git mem"

# The records that a turn's words are read from, and the member that has them.
_CARRIERS = {
    **dict.fromkeys(("user", "assistant", "gemini", "UserMessage"), "content"),
    "user_message": "message",
    "task_complete": "last_agent_message",
}
_BLOCKS = {"text", "thinking", "input", "tool_use_id", "source", "functionResponse", "inlineData"}
# Those that may have words though no turn was held, or none was finished.
_ASIDES = {
    *("summary", "system", "attachment", "queue-operation", "last-prompt", "progress"),
    *("ai-title", "custom-title", "agent-name", "file-history-snapshot"),
    *("session_meta", "turn_context", "world_state", "thread_settings_applied", "compacted"),
    *("thread_name_updated", "message", "agent_message", "AgentMessage", "agent_reasoning"),
    *("info", "warning", "error"),
}
_SPEAKER = r"(?i)user|human|assistant|model|agent|message|complete|response|reply"
_ARGUMENTS = ("command", "cmd", "file_path")  # of the tools that run, read and edit
_NEVER_RUN = ("cancelled", "declined")
_LEAST_UNANSWERED = 3
_LEAST_UNKNOWN = 2
_MOST_EVENTS = 100  # whose steps are examined, which is slow


class Sense:
    """Takes the events that were read from one transcript."""

    def __init__(self) -> None:
        self._weights = Counter[str]()
        self._sound: set[str] = set()
        self._prompts = self._events = self._steps = 0
        self._is_a_subagents = self._has_place = self._has_time = False

    def take(self, event: Json) -> None:
        kind = intake.kind_of(event)
        is_examined = kind == spool.STEP and self._events < _MOST_EVENTS
        step = intake.step_of(event) if is_examined else None
        for part, weight in misfits.judge(event, step).items():
            self._weights[part] += weight
            if weight == misfits.SOUND:
                self._sound.add(part)
        self._events += 1
        self._prompts += kind == spool.PROMPT
        self._steps += kind == spool.STEP
        self._is_a_subagents |= bool(event.get("agent_id"))
        self._has_place |= bool(string(event, "cwd", "root_hash"))
        self._has_time |= bool(event.get("timestamp"))

    @property
    def is_empty(self) -> bool:
        return not self._events

    def lack(self, records: Iterable[Json]) -> str | None:
        """What is amiss, if anything. It seldom needs to go through `records`."""
        for part, weight in self._weights.items():
            if weight >= misfits.ENOUGH and part not in self._sound:
                return misfits.lack_of(part)
        if self._events and not (self._has_place and self._has_time):
            return "records without their folder or time"
        has_prompts = misfits.PROMPT in self._sound
        has_closings = misfits.CLOSING in self._sound
        if has_closings and not self._steps and _has_answered_call(records):
            return "no tool calls that could be read"
        if self._is_a_subagents or (has_prompts and has_closings):
            return None
        is_unanswered = self._prompts >= _LEAST_UNANSWERED and not has_closings
        if not (is_unanswered or self._has_unread_words(records, has_prompts=has_prompts)):
            return None
        return f"no {'closing words' if has_prompts else 'prompts'} that could be read"

    def _has_unread_words(self, records: Iterable[Json], *, has_prompts: bool) -> bool:
        unknown = readable = 0
        for record in records:
            sort, body = _innermost(record)
            if any(name.startswith("$") for name in record) or not misfits.has_prose(body):
                continue
            if sort in _CARRIERS:
                if not _is_readable(mapping(body.get("message")) or body, _CARRIERS[sort]):
                    return True
                readable += 1
            elif sort == "message" and body.get("role") == "assistant" and not has_prompts:
                return True
            elif sort not in _ASIDES:
                if re.search(_SPEAKER, sort):
                    return True
                unknown += 1
        return self.is_empty and not readable and unknown >= _LEAST_UNKNOWN


def _has_answered_call(records: Iterable[Json]) -> bool:
    """Whether a tool's arguments, under whatever name, come before some words of the agent's."""
    has_call = False
    for record in records:
        sort, body = _innermost(record)
        if sort not in _ASIDES and _has_arguments(body):
            has_call = True
        elif has_call and sort in ("assistant", "gemini", "task_complete"):
            return True
    return False


def _has_arguments(record: Json) -> bool:
    waiting: list[object] = [record]
    while waiting:
        each = waiting.pop()
        if isinstance(each, list):
            waiting += each
        elif isinstance(each, dict) and each.get("status") not in _NEVER_RUN:
            written = string(each, "arguments")  # Codex's are a string of JSON
            # Under the same names, a tool's schema has objects.
            given = {name for name, value in each.items() if not isinstance(value, dict)}
            if any(name in given or f'"{name}":' in written for name in _ARGUMENTS):
                return True
            waiting += each.values()
    return False


def _innermost(record: Json) -> tuple[str, Json]:
    """A record's sort and its body, which Codex wraps once or twice."""
    body = mapping(record.get("payload")) or record
    body = mapping(body.get("item")) or body
    return string(body, "type") or string(record, "type"), body


def _is_readable(body: Json, member: str) -> bool:
    content = body.get(member, {})
    if isinstance(content, list):
        return not content or any(not _BLOCKS.isdisjoint(block) for block in mappings(content))
    return content is None or isinstance(content, str)
