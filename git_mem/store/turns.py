"""The record of which agent turns have been compressed, and the memories of a conversation."""

import json
from collections.abc import Iterable

from git_mem.frozen import Frozen, replace
from git_mem.model import TURN, Memory, Ref
from git_mem.store import reading
from git_mem.store.database import Row, Store, each_key, json_list
from git_mem.store.projects import FAMILY
from git_mem.store.selection import OBSERVATIONS, table_for
from git_mem.turn import Turn


class Receipt(Frozen):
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
    return [_receipt(row) for row in rows]


def has(store: Store, project_id: int, key: str) -> bool:
    return bool(receipts(store, project_id, key, key))


def _receipt(row: Row) -> Receipt:
    # Without its refs, a receipt still keeps the turn from being compressed twice.
    keys = [key for key in json_list(row["refs"]) if type(key) is int and key > 0]
    return Receipt(
        key=row["key"],
        line=row["line"],
        opening=row["opening"],
        events=row["events"],
        refs=tuple(map(Ref.from_key, keys)),
    )


def add(store: Store, project_id: int, receipt: Receipt) -> None:
    store.insert(
        "turns",
        project_id=project_id,
        key=receipt.key,
        line=receipt.line,
        opening=receipt.opening,
        events=receipt.events,
        refs=each_key(receipt.refs),
    )


def memories_of(store: Store, project_id: int, session: str, *, summaries: bool) -> list[Memory]:
    """A conversation's observations, or its summaries, oldest first."""
    sql = "SELECT coalesce(alias_of, id) FROM projects WHERE id = ?"
    current_id = store.number(sql, [project_id])
    condition = f"m.session = ? AND +m.project_id IN {FAMILY} ORDER BY m.id"
    return reading.select(store, table_for(summary=summaries), condition, [session, current_id])


def after(store: Store, memory: Memory) -> list[Turn]:
    """The turns of the next memory of its conversation."""
    condition = "m.session = ? AND m.id > ? AND m.kind = ? ORDER BY m.id LIMIT 1"
    found = reading.select(store, OBSERVATIONS, condition, [memory.session, memory.id, TURN])
    return list(found[0].standing_turns) if found else []


def note_cut_off(store: Store, refs: Iterable[Ref]) -> None:
    """For a turn that was filed while it ran, and of which nothing more was heard."""
    for memory in reading.get(store, refs):
        if any(turn.is_running for turn in memory.turns):
            ended = [replace(t, is_running=False, was_cut_off=True).as_json() for t in memory.turns]
            store.update(OBSERVATIONS, memory.ref.id, turns=json.dumps(ended, ensure_ascii=False))


def note_private_text(store: Store, session: str) -> None:
    store.run("INSERT OR IGNORE INTO private_conversations VALUES (?)", [session])


def has_had_private_text(store: Store, session: str) -> bool:
    return bool(store.row("SELECT 1 FROM private_conversations WHERE session = ?", [session]))
