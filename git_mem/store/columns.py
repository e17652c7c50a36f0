"""A memory as the columns of its row, and back. Each column has the name of its field."""

from __future__ import annotations

import json
from collections.abc import Sequence

from git_mem.lesson import Lesson
from git_mem.model import (
    GONE,
    LIST_FIELDS,
    SUMMARY,
    SUMMARY_FIELDS,
    Adoption,
    Correction,
    Draft,
    Memory,
)
from git_mem.text import tokens
from git_mem.turn import Turn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Written once, when the memory is added.
_ORIGIN = ("uid", "key", "kind", "source", "session", "local", "received_from")
# Written again when its text changes, as the lists, the turns and a summary's fields are.
_CONTENT = (
    *("type", "title", "prompt_free_title", "subtitle", "narrative"),
    *("created_at", "commit", "author"),
)
# Where the store has filed it, and what has become of it since.
_STANDING = (
    *("id", "tokens", "project", "project_id", "branch", "line_id", "awaits"),
    *("merged_into_project", "vetoed", "dropped", "stale_reason", "archived_at"),
    *("superseded_by", "pinned_by", "pinned_here"),
)
_FLAGS = ("local", "prompt_free_title", "vetoed", "pinned_here")  # SQLite gives them as numbers
_ENCODER = json.JSONEncoder(ensure_ascii=False)


def origin(valid: Draft) -> dict[str, object]:
    row = {name: getattr(valid, name) for name in _ORIGIN}
    if valid.lesson and valid.type != SUMMARY:
        row["lesson"] = json.dumps(valid.lesson.as_json())
    return row


def content(valid: Draft) -> dict[str, object]:
    row = {name: getattr(valid, name) for name in _CONTENT}
    for name in LIST_FIELDS:
        row[name] = _listed(getattr(valid, name))
    if valid.type == SUMMARY:
        row |= {name: getattr(valid, name) for name in SUMMARY_FIELDS}
    else:
        row["turns"] = _listed([turn.as_json() for turn in valid.turns])
    row["tokens"] = tokens("\n".join((valid.title, valid.body, *valid.concepts, *valid.files)))
    return row


def memory_in(row: dict[str, Any]) -> Memory:
    """The row is joined with its adoption's, as `reading.select` does it."""
    fields = {name: row[name] for name in (*_ORIGIN, *_CONTENT, *_STANDING)}
    for name in _FLAGS:
        fields[name] = bool(row[name])
    for name in LIST_FIELDS:
        fields[name] = _items(row[name])
    if row["type"] == SUMMARY:
        fields |= {name: row[name] for name in SUMMARY_FIELDS}
    else:
        fields["turns"] = tuple(map(Turn.from_json, _items(row["turns"])))
        fields["lesson"] = row["lesson"] and Lesson.from_json(json.loads(row["lesson"]))
    fields["staleness"] = GONE if row["stale_reason"] else ""
    return Memory(**fields, adoption=_adoption(row), history=history_in(row["history"]))


def history_in(column: str) -> tuple[Correction, ...]:
    return tuple(map(Correction.from_json, _items(column)))


def _listed(items: Sequence[object]) -> str:
    return _ENCODER.encode(items) if items else "[]"


def _items(column: str) -> tuple[Any, ...]:
    return () if column == "[]" else tuple(json.loads(column))


def _adoption(row: dict[str, Any]) -> Adoption | None:
    if row["how"] is None:
        return None
    return Adoption(
        how=row["how"],
        evidence=row["evidence"],
        commit=row["landed_commit"],
        via=row["via"],
        at=row["adopted_at"],
    )
