"""Checking the store against itself, rebuilding the text index, and compacting."""

import os

from git_mem.errors import StoreBusyError, StoreError
from git_mem.store import keywords, reading
from git_mem.store.database import Store
from git_mem.store.selection import TABLES, key_sql

_REFS = " UNION ALL ".join(f"SELECT {key_sql(table)} AS ref FROM {table} m" for table in TABLES)


def verify(store: Store) -> None:
    """Raises StoreError if the store is damaged, read-only or locked. It reads the whole file."""
    found = (row[0] for row in store.rows("PRAGMA integrity_check"))
    # A newer SQLite checks the text index too, whose damage loses nothing.
    faults = [fault for fault in found if fault != "ok" and "fts5" not in fault.lower()]
    if faults:
        raise StoreError(
            f"{store.path} is damaged ({faults[0]}); restore it from a backup, "
            "or save what `git mem export` can read and move it aside"
        )
    with store.short_timeout(), store.transaction(dry_run=True):
        store.run(f"PRAGMA user_version = {store.number('PRAGMA user_version')}")


def count_memories(store: Store) -> int:
    return store.number(f"SELECT count(*) FROM ({_REFS})")


def is_text_index_sound(store: Store) -> bool:
    try:
        store.run("INSERT INTO keywords (keywords) VALUES ('integrity-check')")
    except StoreBusyError:
        raise
    except StoreError:
        return False
    return not store.number(
        f"""SELECT EXISTS (SELECT ref FROM ({_REFS}) EXCEPT SELECT rowid FROM keywords)
        OR EXISTS (SELECT rowid FROM keywords EXCEPT SELECT ref FROM ({_REFS}))"""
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
    """Returns the database's size in bytes before and after. Only caches are deleted."""
    before = _size(store)
    store.run("DELETE FROM samples WHERE blob NOT IN (SELECT baseline FROM watches)")
    store.run("INSERT INTO keywords (keywords) VALUES ('optimize')")
    store.run("VACUUM")
    with store.short_timeout():
        store.run("PRAGMA wal_checkpoint(TRUNCATE)")
    return before, _size(store)


def _size(store: Store) -> int:
    paths = (store.path, f"{store.path}-wal")
    return sum(os.path.getsize(path) for path in paths if os.path.exists(path))
