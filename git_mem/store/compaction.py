"""Giving the disk back the room that the store no longer needs."""

import os

from git_mem.store.database import Store


def compact(store: Store) -> tuple[int, int]:
    """Returns the database's size in bytes before and after. Only caches are deleted."""
    before = _size(store)
    store.run("DELETE FROM samples WHERE blob NOT IN (SELECT baseline FROM watches)")
    store.run("INSERT INTO keywords (keywords) VALUES ('optimize')")
    store.run("VACUUM")
    with store.impatient():
        store.run("PRAGMA wal_checkpoint(TRUNCATE)")
    return before, _size(store)


def _size(store: Store) -> int:
    paths = (store.path, f"{store.path}-wal")
    return sum(os.path.getsize(path) for path in paths if os.path.exists(path))
