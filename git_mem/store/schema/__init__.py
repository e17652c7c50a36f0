"""The store's numbered formats, and the migrations between them.

A released migration never changes. To alter the schema, add one and raise `database.FORMAT`.
"""

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress

from sqlite_utils import Database

from git_mem.locks import Lock
from git_mem.store.schema import format_1, format_2, format_3

MIGRATIONS: list[Callable[[Database], None]] = [
    format_1.create,
    format_2.upgrade,
    format_3.upgrade,
]


def migrate(connection: sqlite3.Connection, path: str, seconds: float) -> None:
    """Bring the database at `path` to the newest format, with a backup of what it was.

    It is one transaction, so a process that is killed leaves the old format whole.
    """
    with Lock(f"{path}.lock", "migrating the store", seconds):
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA secure_delete = ON")
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            current = _format(connection)
            if 0 < current < len(MIGRATIONS):
                copy(path, f"{path}.format-{current}.backup")
            upgrade(connection)


def migrated_copy(source: sqlite3.Connection, blank: sqlite3.Connection) -> sqlite3.Connection:
    """`blank`, as a read-only copy of `source` in the newest format. It closes `source`."""
    with closing(source):
        source.backup(blank)
    upgrade(blank)
    blank.execute("PRAGMA query_only = ON")
    return blank


def upgrade(connection: sqlite3.Connection, wanted: int | None = None) -> None:
    """Apply the migrations up to the format `wanted`, by default the newest."""
    db = Database(connection, recursive_triggers=False, execute_plugins=False)
    current = _format(connection)
    for version, migration in enumerate(MIGRATIONS[current:wanted], current):
        with db.atomic():
            migration(db)
            db.execute(f"PRAGMA user_version = {version + 1}")


def copy(path: str, target: str) -> None:
    """Copy a database that may be in use. `target` is never left with a part of it."""
    draft = f"{target}.draft"
    _remove(draft)
    try:
        with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(draft)) as backup:
            source.backup(backup)
        os.replace(draft, target)
    finally:
        _remove(draft)


def _remove(path: str) -> None:
    for suffix in ("", "-journal", "-wal", "-shm"):
        with suppress(FileNotFoundError):
            os.remove(path + suffix)


def _format(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])
