"""Forgetting: taking a memory's text out of the database and its journal."""

from collections.abc import Callable, Sequence

from git_mem import dates
from git_mem.errors import StoreBusyError
from git_mem.frozen import replace
from git_mem.model import CLAUDE_MEMORY, FieldValue, Memory, Ref
from git_mem.store import keywords, reading, requests, successions, unfinished, writing
from git_mem.store.database import EACH, Store, each, each_key
from git_mem.store.phrases import MARK
from git_mem.store.selection import by_table
from git_mem.store.validation import fingerprint, key_digest


def erase(store: Store, memories: Sequence[Memory]) -> None:
    """Delete memories and leave tombstones. Call `traces.scrub` once the transaction has ended."""
    memories = [*memories, *requests.release(store, memories)]
    refs = [memory.ref for memory in memories]
    unfinished.add(store, memories)
    if any(memory.pinned for memory in memories):
        store.announce()
    # A mirrored file may be renamed and saved again, so its note is known by its text alone.
    undated = {m.uid: fingerprint(m, dated=False) for m in memories if m.source == CLAUDE_MEMORY}
    for table, ids in by_table(refs):
        sql = f"SELECT uid, project_id, fingerprint, key FROM {table} WHERE id IN {EACH}"
        for uid, project_id, stored, key in store.rows(sql, [each(ids)]):
            add_tombstone(store, uid, project_id, undated.get(uid, stored), key_digest(key))
        store.run(f"DELETE FROM {table} WHERE id IN {EACH}", [each(ids)])
    successions.erase(store, refs)
    store.run(f"DELETE FROM memory_files WHERE ref IN {EACH}", [each_key(refs)])
    keywords.erase(store, refs)


def discard(store: Store, refs: Sequence[Ref]) -> None:
    """Delete observations that were derived from others, and that may be derived again."""
    store.run(f"DELETE FROM observations WHERE id IN {EACH}", [each(ref.id for ref in refs)])
    successions.erase(store, refs)
    store.run(f"DELETE FROM keywords WHERE rowid IN {EACH}", [each_key(refs)])


def censor_edits(store: Store, ref: Ref, censor: Callable[[str], str]) -> None:
    """Pass the text that `writing.rewrite` leaves alone, edited and earlier, through `censor`.

    What a field said before its first edit is dropped: it may be the text in other words.
    """

    def censored(value: FieldValue) -> FieldValue:
        return censor(value) if isinstance(value, str) else tuple(map(censor, value))

    (memory,) = reading.get(store, [ref])
    if not memory.history:
        return
    history = []
    edited: set[str] = set()
    for correction in memory.history:
        earlier = []
        for name, value in correction.earlier:
            dropped = MARK if isinstance(value, str) else ()
            earlier.append((name, censored(value) if name in edited else value and dropped))
            edited.add(name)
        history.append(replace(correction, earlier=tuple(earlier)))
    values = {name: censored(getattr(memory, name)) for name in memory.corrections}
    writing.replace_fields(store, memory, values, history)


def add_tombstone(
    store: Store, uid: str, project_id: int, fingerprint: str | None, key_digest: str | None
) -> None:
    """Leave the tombstone that keeps a memory from being imported, mined or synced again."""
    store.run(
        """INSERT OR IGNORE INTO tombstones (uid, project_id, fingerprint, key_digest, at)
        VALUES (?, ?, ?, ?, ?)""",
        [uid, project_id, fingerprint, key_digest, dates.now()],
    )


def empty_journal(store: Store) -> None:
    """It has the pages as they were before the erasure."""
    if store.number("PRAGMA wal_checkpoint(TRUNCATE)"):
        raise StoreBusyError(f"another process is reading {store.path}")
