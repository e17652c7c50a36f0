"""Reading clients' transcripts back into the events that their hooks would have sent.

Each reader goes by an allow-list, and passes over every record that it does not know.
"""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from git_mem import text
from git_mem.capture.in_hook.payloads import Json, mappings
from git_mem.capture.transcripts import claude, codex, gemini

_Reader = Callable[[Sequence[Json]], Iterable[Json]]
# Each client, what tells one of its records, and its reader.
_CLIENTS: dict[str, tuple[Callable[[Json], bool], _Reader]] = {
    "codex": (codex.recognises, codex.events),
    "gemini": (gemini.recognises, gemini.events),
    "claude": (claude.recognises, claude.events),
}


@dataclass(frozen=True)
class Transcript:
    client: str | None  # None if it is no client's
    events: Sequence[Json]  # as a hook gets them, with a `timestamp` and any `branch` and `commit`
    bad_lines: int


def read(data: bytes) -> Transcript:
    records, bad_lines = _records(data)
    for client, (recognises, events) in _CLIENTS.items():
        if any(map(recognises, records)):
            return Transcript(client, list(events(records)), bad_lines)
    return Transcript(None, [], bad_lines)


def _records(data: bytes) -> tuple[list[Json], int]:
    """JSON Lines, or one JSON document; and how many lines were neither."""
    # A client that is killed may stop in the middle of a character.
    source = text.decode(data, "transcript", errors="replace")
    whole = _parsed(source)
    if isinstance(whole, dict):
        return [whole], 0
    if isinstance(whole, list):
        values = whole
    else:
        lines = source.replace("\r", "\n").split("\n")
        values = [_parsed(line) for line in lines if line.strip()]
    records = mappings(values)
    return records, len(values) - len(records)


def _parsed(source: str) -> object:
    try:
        return json.loads(source)
    except (ValueError, RecursionError):
        return None
