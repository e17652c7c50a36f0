"""Checking the store against itself, rebuilding the text index, and compacting."""

import os

from git_mem.errors import StoreBusyError, StoreDamagedError, StoreError
from git_mem.model import SUMMARY_FIELDS
from git_mem.store import keywords, reading
from git_mem.store.database import Store
from git_mem.store.selection import EVERY_KEY, SUMMARIES, TABLES

_BYTES_CHECKED_AT_ONCE = 5_000_000


def verify(store: Store) -> None:
    """Raises StoreError if the store is damaged, read-only or locked. It reads the whole file."""
    check(store, "integrity_check")
    with store.short_timeout(), store.transaction(dry_run=True):
        store.run(f"PRAGMA user_version = {store.number('PRAGMA user_version')}")


def check(store: Store, pragma: str = "quick_check") -> None:
    """Raises StoreDamagedError, and stops further writing, if any page is damaged."""
    for (fault,) in store.rows(f"PRAGMA {pragma}"):
        # A newer SQLite checks the text index too, whose damage loses nothing.
        if fault != "ok" and "fts5" not in fault.lower():
            raise store.mark_damaged()
    # SQLite does not notice when the page that holds the end of a long text has been zeroed.
    for table in TABLES:
        texts = ["title", "narrative", "facts", "files_read", "files_modified"]
        if table == SUMMARIES:
            texts += SUMMARY_FIELDS
        row_text = " || ".join(texts)
        if store.row(f"SELECT 1 FROM {table} WHERE instr(CAST({row_text} AS BLOB), x'00')"):
            raise store.mark_damaged()


def check_if_small(store: Store) -> None:
    """For a command that is about to add memories. A larger store is left to the worker."""
    if _size(store) < _BYTES_CHECKED_AT_ONCE:
        check(store)


def count_memories(store: Store) -> int:
    return store.number(f"SELECT count(*) FROM ({EVERY_KEY})")


def is_text_index_sound(store: Store) -> bool:
    try:
        store.run("INSERT INTO keywords (keywords) VALUES ('integrity-check')")
    except (StoreBusyError, StoreDamagedError):
        raise
    except StoreError:
        return False
    return not store.number(
        f"""SELECT EXISTS (SELECT ref FROM ({EVERY_KEY}) EXCEPT SELECT rowid FROM keywords)
        OR EXISTS (SELECT rowid FROM keywords EXCEPT SELECT ref FROM ({EVERY_KEY}))"""
    )


def rebuild_text_index(store: Store) -> None:
    with store.transaction():
        # Rebuilding first makes a damaged index fit to be written to.
        store.run("INSERT INTO keywords (keywords) VALUES ('rebuild')")
        store.run("DELETE FROM keywords")
        for memory in reading.everything(store, None):
            keywords.index(store, memory.ref, memory)
        store.run("INSERT INTO keywords (keywords) VALUES ('rebuild')")


def compact(store: Store) -> tuple[int, int]:
    """Returns the database's size in bytes before and after. Nothing is deleted."""
    before = _size(store)
    store.run("INSERT INTO keywords (keywords) VALUES ('optimize')")
    store.run("VACUUM")
    with store.short_timeout():
        store.run("PRAGMA wal_checkpoint(TRUNCATE)")
    return before, _size(store)


def _size(store: Store) -> int:
    paths = (store.path, f"{store.path}-wal")
    return sum(os.path.getsize(path) for path in paths if os.path.exists(path))
