"""The record of which agent turns have been compressed, and the memories of a conversation."""

import json
from dataclasses import dataclass

from git_mem.model import Memory, Ref
from git_mem.store import reading
from git_mem.store.database import Store, each_key
from git_mem.store.projects import FAMILY
from git_mem.store.selection import TABLES


@dataclass(frozen=True)
class Receipt:
    """Says that a turn's work on one line was compressed. It holds none of the turn's text."""

    key: str
    line: str
    opening: str  # the turn's first event, which stays the same as more arrive
    events: int
    refs: tuple[Ref, ...] = ()


def receipts(store: Store, project_id: int, key: str, opening: str) -> list[Receipt]:
    """Those for a turn, whether it is known by its key or by its first event. Newest first."""
    rows = store.rows(
        f"""SELECT key, line, opening, events, refs FROM turns
        WHERE (key = ? OR opening = ?) AND +project_id IN {FAMILY} ORDER BY id DESC""",
        [key, opening, project_id],
    )
    return [
        Receipt(r[0], r[1], r[2], r[3], tuple(map(Ref.from_key, json.loads(r[4])))) for r in rows
    ]


def add(store: Store, project_id: int, receipt: Receipt) -> None:
    columns = vars(receipt) | {"refs": each_key(receipt.refs)}
    store.insert("turns", project_id=project_id, **columns)


def memories_of(store: Store, project_id: int, session: str, *, summaries: bool) -> list[Memory]:
    """A conversation's observations, or its summaries, oldest first."""
    family = "(SELECT coalesce(alias_of, id) FROM projects WHERE id = ?)"
    condition = f"m.session = ? AND +m.project_id IN {FAMILY} ORDER BY m.id"
    values = [session, store.number(f"SELECT {family}", [project_id])]
    return reading.select(store, TABLES[summaries], condition, values)
