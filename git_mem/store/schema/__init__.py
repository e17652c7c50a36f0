"""The store's numbered formats, and the migrations between them.

A released migration never changes. To alter the schema, extend the newest format while it is
unreleased; after that, add one and raise `database.FORMAT`.
"""

import sqlite3
from collections.abc import Callable
from contextlib import closing

from sqlite_utils import Database

from git_mem.locks import Lock
from git_mem.store.schema import format_1, format_2

MIGRATIONS: list[Callable[[Database], None]] = [format_1.create, format_2.upgrade]


def migrate(connection: sqlite3.Connection, path: str) -> None:
    """Bring the database at `path` to the newest format, with a backup of what it was."""
    with Lock(f"{path}.lock", "migrating the store"):
        connection.execute("PRAGMA journal_mode = WAL")
        db = Database(connection, recursive_triggers=False, execute_plugins=False)
        current = connection.execute("PRAGMA user_version").fetchone()[0]
        if 0 < current < len(MIGRATIONS):
            with closing(sqlite3.connect(f"{path}.format-{current}.backup")) as backup:
                connection.backup(backup)
        for version, migration in enumerate(MIGRATIONS[current:], current):
            with db.atomic():
                migration(db)
                db.execute(f"PRAGMA user_version = {version + 1}")
