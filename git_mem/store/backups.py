"""The store's rotating backups, and the other copies that are kept beside them.

A backup is named `memory-<time>-<stored>-<forgotten>.db`, after how many memories the store had
ever held and how many tombstones it had. The names alone thus tell whether another is due, and
which is the newest even if a wrong clock has dated some.
"""

import glob
import os
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta

from git_mem import files
from git_mem.errors import StoreError
from git_mem.locks import Lock
from git_mem.store import database, journal, maintenance
from git_mem.store.database import EACH, Store, each
from git_mem.store.selection import TABLES

KEPT = 3
_DAY = 86_400
_STAMP = "%Y%m%dT%H%M%S.%fZ"
_DRAFTS = "draft"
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
        stored, _ = _counts(store)
        if not taken:
            if stored:
                _take(store, taken)
            return
        stored_then = database.stored_in_backup(taken[0])
        is_old = abs(time.time() - os.path.getmtime(taken[0])) > _DAY
        has_grown = stored - stored_then >= max(_LEAST_GROWTH, stored_then // 10)
        if is_old or has_grown or any(map(database.is_dated_ahead, taken)):
            _take(store, taken)


def set_aside(home: str) -> str | None:
    """Make way for a new store. Returns where the vanished one's last backup is kept.

    An older one is kept too, unless the last is seen to have all its memories.
    """
    with lock(home):
        taken = database.restorable_files(home)
        if not taken:
            return None
        last = _uids(taken[0])
        for older in reversed(taken[1:]):
            uids = _uids(older)
            if last is not None and uids is not None and uids <= last:
                files.discard(older)
            else:
                os.replace(older, name_for(home, "vanished"))
        kept = name_for(home, "vanished")
        os.replace(taken[0], kept)
        return kept


def name_for(home: str, kind: str, suffix: str = "") -> str:
    os.makedirs(folder(home), 0o700, exist_ok=True)
    return os.path.join(folder(home), f"{kind}-{datetime.now(UTC):{_STAMP}}{suffix}.db")


def open_copy(path: str) -> sqlite3.Connection:
    """For reading. It writes nothing, not even a journal."""
    db = sqlite3.connect(journal.uri_without_journal(path), uri=True)
    db.row_factory = sqlite3.Row
    return db


@contextmanager
def drafting(home: str) -> Iterator[str]:
    """A path at which to make a copy, and then rename it. Call it with the lock held."""
    drafts = os.path.join(folder(home), _DRAFTS)
    files.discard(drafts)
    os.makedirs(folder(home), 0o700, exist_ok=True)
    try:
        os.mkdir(drafts)
        yield os.path.join(drafts, database.NAME)
    finally:
        files.discard(drafts)


def remove_drafts(home: str) -> None:
    """What a killed backup, salvage or migration has left. Call it with the lock held."""
    inside = glob.escape(folder(home))
    salvages = glob.glob(os.path.join(inside, "tmp????????", ""))
    migrations = glob.glob(os.path.join(glob.escape(home), f"{database.NAME}.format-*.draft*"))
    files.discard(os.path.join(folder(home), _DRAFTS), *salvages, *migrations)


def _take(store: Store, earlier: list[str]) -> None:
    store.require_writable()
    if shutil.disk_usage(store.home).free < 2 * os.path.getsize(store.path):
        raise StoreError(f"the disk is too full for a copy of {store.path}; free some space")
    with drafting(store.home) as draft:
        # In one snapshot, so that what is copied is what was checked and counted.
        with store.snapshot():
            maintenance.check(store)
            stored, forgotten = _counts(store)
            with closing(sqlite3.connect(draft)) as copy:
                store.connection.backup(copy)
        newer = name_for(store.home, "memory", f"-{stored}-{forgotten}")
        os.replace(draft, newer)
    files.discard(*earlier[KEPT - 1 :])
    for path in earlier[: KEPT - 1]:
        newer = _date_before(path, newer)


def _date_before(path: str, newer: str) -> str:
    """Rename a backup that a wrong clock has dated after a newer one. Returns its path."""
    kind, stamp, counts = os.path.basename(path).split("-", 2)
    limit = os.path.basename(newer).split("-")[1]
    if stamp < limit:
        return path
    moment = datetime.strptime(limit, _STAMP).replace(tzinfo=UTC) - timedelta(microseconds=1)
    renamed = os.path.join(os.path.dirname(path), f"{kind}-{moment:{_STAMP}}-{counts}")
    os.replace(path, renamed)
    return renamed


def _uids(path: str) -> set[str] | None:
    """Of the memories that a copy has or has forgotten. None if it cannot be read."""
    sql = " UNION ".join(
        f"SELECT uid FROM {table} NOT INDEXED" for table in (*TABLES, "tombstones")
    )
    try:
        with closing(open_copy(path)) as db:
            return {uid for (uid,) in db.execute(sql)}
    except sqlite3.DatabaseError:
        return None


def _counts(store: Store) -> tuple[int, int]:
    sql = f"SELECT sum(seq) FROM sqlite_sequence WHERE name IN {EACH}"
    return store.number(sql, [each(TABLES)]), store.number("SELECT count(*) FROM tombstones")
