"""Which transcripts hold a conversation that was kept out, or descend from one. Pure.

A conversation is kept out whole, since a later turn can repeat what an earlier one said.
"""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from git_mem.capture.in_hook.payloads import Json, mapping, string
from git_mem.capture.in_hook.spool import tag
from git_mem.capture.transcripts import codex

_LEAST_UNIQUE_ID = 32  # characters


class Lineage:
    """The ids in one transcript, in any client's words."""

    def __init__(self, records: Iterable[Json], folder: str = "") -> None:
        """Gemini CLI links a subagent to its conversation only by the name of its `folder`."""
        self.own: set[str] = set()
        self.origins = {folder}  # the conversations that it was forked from, or works for
        self.messages: dict[str, str] = {}  # with the time of each; a fork has copies of them
        for record in records:
            self._take(record)
        self.own.discard("")
        self.origins.discard("")
        self.messages.pop("", None)

    def messages_since(self, seconds: float) -> list[str]:
        return [name for name, time in self.messages.items() if _seconds(time) >= seconds]

    def _take(self, record: Json) -> None:
        payload = mapping(record.get("payload"))
        if codex.recognises(record):
            # Any but the first is the original's, which a fork has copied.
            ids = self.origins if self.own else self.own
            ids.add(string(payload, "id", "session_id"))
            source = mapping(mapping(payload.get("source")).get("subagent"))
            for holder in (payload, mapping(source.get("thread_spawn"))):
                for name in ("session_id", "forked_from_id", "parent_thread_id"):
                    self.origins.add(string(holder, name))
        self.own.add(string(record, "sessionId"))
        self.own.add(string(mapping(record.get("$set")), "sessionId"))
        self.origins.add(string(mapping(record.get("forkedFrom")), "sessionId"))
        names = [string(record, "uuid"), string(record, "promptId"), string(payload, "turn_id")]
        # Gemini CLI gives the first message of the user's side the same id in every conversation.
        if record.get("type") == "gemini" and len(string(record, "id")) >= _LEAST_UNIQUE_ID:
            names.append(string(record, "id"))
        for name in names:
            self.messages.setdefault(name, string(record, "timestamp"))


def kept_out(
    lineages: Sequence[Lineage], conversations: Mapping[str, float], messages: set[str]
) -> set[Lineage]:
    """`conversations` and `messages` are what the hooks noted."""
    messages = set(messages)
    for lineage in lineages:
        times = [conversations[name] for name in map(tag, lineage.own) if name in conversations]
        if times:
            # Earlier messages may be copies, and the original of a fork was not kept out.
            messages.update(map(tag, lineage.messages_since(min(times)) or lineage.messages))
    found = {each for each in lineages if not messages.isdisjoint(map(tag, each.messages))}
    names = set(conversations)
    while True:
        names.update(tag(name) for each in found for name in each.own)
        kin = {each for each in lineages if not names.isdisjoint(map(tag, each.own | each.origins))}
        if kin <= found:
            return found
        found |= kin


def _seconds(timestamp: str) -> float:
    try:
        return datetime.fromisoformat(timestamp).timestamp()
    except (ValueError, OverflowError, OSError):
        return 0.0
