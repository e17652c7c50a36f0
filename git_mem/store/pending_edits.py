"""The uncommitted edits that memories are about, until a commit takes them in."""

import os
from collections.abc import Iterable

from git_mem.frozen import Frozen
from git_mem.model import Ref
from git_mem.store.database import Store
from git_mem.store.selection import TABLES, key_bit


class PendingEdit(Frozen):
    ref: Ref
    path: str
    worktree: str  # its git directory
    at: int  # seconds since the epoch
    blob: str  # the file's content then, where that is known
    change: str  # the id of jj's working-copy change, if jj is in use
    may_move: bool  # the memory is surely about it, and so goes to whichever line commits it
    line_id: int | None = None  # where the memory is now


def add(store: Store, clone_id: int, edits: Iterable[PendingEdit]) -> None:
    store.run_many(
        """REPLACE INTO pending_edits (ref, path, clone_id, worktree, at, blob, change, may_move)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?)""",
        [
            (
                e.ref.key,
                e.path,
                clone_id,
                os.fsencode(e.worktree),
                e.at,
                e.blob,
                e.change,
                e.may_move,
            )
            for e in edits
        ],
    )


def of_clone(store: Store, clone_id: int) -> list[PendingEdit]:
    """Those whose memories have not been adopted."""
    edits = []
    for table in TABLES:
        sql = f"""SELECT e.*, m.line_id FROM pending_edits e CROSS JOIN {table} m ON m.id = ref / 2
            WHERE ref % 2 = {key_bit(table)} AND e.clone_id = ? AND merged_into_project IS NULL"""
        for row in store.rows(sql, [clone_id]):
            edit = PendingEdit(
                ref=Ref.from_key(row["ref"]),
                path=row["path"],
                worktree=os.fsdecode(row["worktree"]),
                at=row["at"],
                blob=row["blob"],
                change=row["change"],
                may_move=bool(row["may_move"]),
                line_id=row["line_id"],
            )
            edits.append(edit)
    return edits


def remove(store: Store, edits: Iterable[PendingEdit]) -> None:
    keys = [(edit.ref.key, edit.path) for edit in edits]
    store.run_many("DELETE FROM pending_edits WHERE ref = ? AND path = ?", keys)


def settle(store: Store, refs: Iterable[Ref]) -> None:
    """These memories have found their line. Their other edits can only make them wait longer."""
    sql = "UPDATE pending_edits SET may_move = 0 WHERE ref = ? AND change = ''"
    store.run_many(sql, [(ref.key,) for ref in refs])
