"""The store's rotating backups, and the other copies that are kept beside them.

A backup is named `memory-<time>-<stored>-<forgotten>.db`, after how many memories the store had
ever held and how many tombstones it had. The names alone thus tell whether another is due, and
whether one may hold a memory that has been forgotten since.
"""

import glob
import os
import shutil
import sqlite3
import time
from contextlib import closing, suppress
from datetime import UTC, datetime

from git_mem.errors import StoreDamagedError, StoreError
from git_mem.locks import Lock
from git_mem.store import database, maintenance
from git_mem.store.database import EACH, Store, each
from git_mem.store.selection import TABLES

KEPT = 3
_DAY = 86_400
# A backup comes sooner than the next day once the store has grown by a tenth, and by this many.
_LEAST_GROWTH = 20


def folder(home: str) -> str:
    return os.path.join(home, database.BACKUPS)


def lock(home: str) -> Lock:
    """Held while a copy of the store is made, read or removed."""
    return Lock(os.path.join(home, "backups.lock"), "copying the store")


def take_if_due(store: Store) -> None:
    """Raises StoreDamagedError if the store turns out to be damaged, and keeps the old backups."""
    with lock(store.home):
        taken = database.backup_files(store.home)
        stored, forgotten = _counts(store)
        if not taken:
            if stored:
                _take(store)
            return
        stored_then, forgotten_then = _counts_in_name(taken[0])
        is_old = abs(time.time() - os.path.getmtime(taken[0])) > _DAY
        if forgotten > forgotten_then:  # `forget` was killed, or a tombstone arrived
            _replace(store, database.restorable_files(store.home))
        elif is_old or stored - stored_then >= max(_LEAST_GROWTH, stored_then // 10):
            _take(store)


def renew(store: Store) -> None:
    """After forgetting, put one new backup in place of every older copy of the store."""
    with lock(store.home):
        others = glob.glob(f"{glob.escape(store.path)}.format-*.backup*")
        others += glob.glob(os.path.join(glob.escape(folder(store.home)), "*"))
        _replace(store, others)


def set_aside(home: str) -> str | None:
    """Make way for a new store. Returns where the vanished one's last backup is kept."""
    with lock(home):
        taken = database.restorable_files(home)
        if not taken:
            return None
        kept = name_for(home, "vanished")
        os.replace(taken[0], kept)
        for older in taken[1:]:
            _remove(older)
        return kept


def name_for(home: str, kind: str, suffix: str = "") -> str:
    os.makedirs(folder(home), 0o700, exist_ok=True)
    stamp = datetime.now(UTC).strftime("%Y%m%dT%H%M%S.%fZ")
    return os.path.join(folder(home), f"{kind}-{stamp}{suffix}.db")


def _replace(store: Store, old: list[str]) -> None:
    try:
        if database.backup_files(store.home):
            _take(store)
    except StoreDamagedError:
        raise  # the salvage needs the old ones, and replaces them afterwards
    except (StoreError, OSError):
        pass  # forgotten text must go even from a full disk, and the worker tries again
    for path in old:
        _remove(path)


def _take(store: Store) -> None:
    store.require_writable()
    if shutil.disk_usage(store.home).free < 2 * os.path.getsize(store.path):
        raise StoreError(f"the disk is too full for a copy of {store.path}; free some space")
    draft = os.path.join(folder(store.home), "draft")
    _remove(draft)
    os.makedirs(folder(store.home), 0o700, exist_ok=True)
    try:
        # In one snapshot, so that what is copied is what was checked and counted.
        with store.snapshot():
            maintenance.check(store)
            stored, forgotten = _counts(store)
            os.mkdir(draft)
            with closing(sqlite3.connect(os.path.join(draft, database.NAME))) as copy:
                store.connection.backup(copy)
        name = name_for(store.home, "memory", f"-{stored}-{forgotten}")
        os.replace(os.path.join(draft, database.NAME), name)
    finally:
        _remove(draft)
    for surplus in database.backup_files(store.home)[KEPT:]:
        _remove(surplus)


def _counts(store: Store) -> tuple[int, int]:
    sql = f"SELECT sum(seq) FROM sqlite_sequence WHERE name IN {EACH}"
    return store.number(sql, [each(TABLES)]), store.number("SELECT count(*) FROM tombstones")


def _counts_in_name(path: str) -> tuple[int, int]:
    stored, forgotten = os.path.basename(path).removesuffix(".db").split("-")[-2:]
    return int(stored), int(forgotten)


def _remove(path: str) -> None:
    with suppress(FileNotFoundError):
        if os.path.isdir(path):
            shutil.rmtree(path)
        else:
            os.remove(path)
