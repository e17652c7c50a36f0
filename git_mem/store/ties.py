"""What ties each memory to the code, and what was last found to have become of that.

There are only paths, commit ids and digests here. No row is synced or exported, and each goes with
its memory.
"""

from __future__ import annotations

import json
from collections.abc import Iterable

from git_mem.frozen import Frozen
from git_mem.model import Ref
from git_mem.store.database import EACH, Store, each

# A line, or a name: the digest of its words, their length, the digest of the first, and whether it
# is code rather than a comment.
Mark = tuple[int, int, int, bool]

# The kinds of tie. They are stored, so they are part of the store's format.
WROTE = "wrote"
REMOVED = "removed"  # for work that wrote nothing
READ = "read"
NAME = "name"
FILE = "file"  # a sample of a whole file, for a memory that has no lines of its own

# What a cause can be.
CHANGED = "changed"
REVERTED = "reverted"
LANDED_WITHOUT = "landed without"
DISCARDED = "discarded"
OVERWRITTEN = "overwritten"  # before any commit that is still here had it
UNNAMED = "unnamed"
READ_CHANGED = "read changed"
DELETED = "deleted"
REWRITTEN = "rewritten"


class Tie(Frozen):
    kind: str
    paths: tuple[str, ...]  # where it was, and then wherever it has been seen to move
    marks: tuple[Mark, ...] = ()
    version: int = 0  # of the file as it was read, or as it was before it was written to
    is_seen: bool = True  # False for lines that only an agent's edit tells of


class Cause(Frozen):
    """What happened to a memory's ties."""

    what: str
    tie: int  # the position of the one that shows it
    commit: str = ""  # empty if what did it is not committed


class Judgement(Frozen):
    """Kept so that git's history is searched once, and not by every reader."""

    state: str  # a digest of what the checkout lacked
    head: str
    cause: Cause | None


class TieRecord(Frozen):
    basis: str  # what the ties were made from; once that changes they are made again
    ties: tuple[Tie, ...]
    landing: str | None = None  # the commit of which the FILE ties were made, if they have been
    judgement: Judgement | None = None
    # For the last few states of its files, by their checksums: a digest of what they lacked.
    looks: tuple[tuple[str, str], ...] = ()


class StoredTies(Frozen):
    record: TieRecord | None
    text: str | None  # as it was read
    clone_id: int | None  # in which the memory was made


def of(store: Store, refs: Iterable[Ref]) -> dict[Ref, StoredTies]:
    rows = store.rows(
        f"""SELECT m.id, m.clone_id, t.record FROM observations m
        LEFT JOIN ties t ON t.observation_id = m.id WHERE m.id IN {EACH}""",
        [each(ref.id for ref in refs if not ref.is_summary)],
    )
    return {Ref.of(number): StoredTies(_record(text), text, clone) for number, clone, text in rows}


def save(
    store: Store, ref: Ref, record: TieRecord | None, replacing: StoredTies | None = None
) -> None:
    """With `replacing`, only if nobody has changed that meanwhile. Nothing outlives `forget`."""
    store.run(
        """REPLACE INTO ties (observation_id, record) SELECT m.id, ? FROM observations m
        LEFT JOIN ties t ON t.observation_id = m.id WHERE m.id = ? AND (? OR t.record IS ?)""",
        [record and _text(record), ref.id, replacing is None, replacing and replacing.text],
    )


def postpone(store: Store, refs: Iterable[Ref], head: str) -> None:
    """Leave these for the worker to compare with the commit `head`."""
    store.run(
        f"""INSERT INTO ties (observation_id, due) SELECT id, ? FROM observations WHERE id IN {EACH}
        ON CONFLICT DO UPDATE SET due = excluded.due""",
        [head, each(ref.id for ref in refs)],
    )


def take_postponed(store: Store, projects: Iterable[int], limit: int) -> dict[str, list[Ref]]:
    """Some of them, by the commit to compare with. They are then no longer due."""
    rows = store.rows(
        f"""SELECT m.id, due FROM ties CROSS JOIN observations m ON m.id = observation_id
        WHERE due IS NOT NULL AND +m.project_id IN {EACH} LIMIT ?""",
        [each(projects), limit],
    )
    by_head: dict[str, list[Ref]] = {}
    for number, head in rows:
        by_head.setdefault(head, []).append(Ref.of(number))
    if rows:
        sql = f"UPDATE ties SET due = NULL WHERE observation_id IN {EACH}"
        store.run(sql, [each(row[0] for row in rows)])
    return by_head


def _text(record: TieRecord) -> str:
    saved: dict[str, object] = {
        "basis": record.basis,
        "ties": [[t.kind, t.paths, t.marks, t.version, t.is_seen] for t in record.ties],
        "landing": record.landing,
        "looks": record.looks,
    }
    if record.judgement:
        cause = record.judgement.cause
        found = cause and [cause.what, cause.tie, cause.commit]
        saved["judgement"] = [record.judgement.state, record.judgement.head, found]
    return json.dumps(saved, separators=(",", ":"))


def _record(text: str | None) -> TieRecord | None:
    """One that cannot be read is made again from git."""
    try:
        saved = json.loads(text or "")
        ties = []
        for kind, paths, marks, version, is_seen in saved["ties"]:
            ties.append(Tie(kind, tuple(paths), tuple(map(tuple, marks)), version, is_seen))
        judgement = None
        if "judgement" in saved:
            state, head, cause = saved["judgement"]
            judgement = Judgement(state, head, cause and Cause(*cause))
        return TieRecord(
            saved["basis"],
            tuple(ties),
            saved["landing"],
            judgement,
            tuple(map(tuple, saved["looks"])),
        )
    except (ValueError, KeyError, TypeError):
        return None
