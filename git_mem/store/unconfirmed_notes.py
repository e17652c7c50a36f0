"""Notes from MCP calls whose worktree is not certain yet. Only these may be moved, and once."""

import os
import time

from git_mem.frozen import Frozen
from git_mem.model import Ref
from git_mem.store.database import Store

_SECONDS = 600  # a hook follows its call at once, or never


class UnconfirmedNote(Frozen):
    ref: Ref
    call: str  # a digest of the call's arguments
    root: str  # the worktree that it was filed for; empty if it is held


def add(store: Store, note: UnconfirmedNote) -> None:
    store.run("DELETE FROM unconfirmed_notes WHERE at < ?", [time.time() - _SECONDS])
    row = [note.ref.id, note.call, os.fsencode(note.root), int(time.time())]
    store.run("REPLACE INTO unconfirmed_notes VALUES (?, ?, ?, ?)", row)


def of_clone(store: Store, clone_id: int) -> list[UnconfirmedNote]:
    """Oldest first."""
    sql = """SELECT id, call, root FROM unconfirmed_notes CROSS JOIN observations USING (id)
        WHERE clone_id = ? AND at >= ? ORDER BY id"""
    rows = store.rows(sql, [clone_id, time.time() - _SECONDS])
    return [UnconfirmedNote(Ref.of(row[0]), row[1], os.fsdecode(row[2])) for row in rows]


def remove(store: Store, ref: Ref) -> None:
    store.run("DELETE FROM unconfirmed_notes WHERE id = ?", [ref.id])
