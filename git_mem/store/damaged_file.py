"""Copying every row that can still be read from a damaged store into a new database."""

import mmap
import os
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, field

from git_mem.model import SUMMARY, Ref
from git_mem.store import database, last_ids, schema
from git_mem.store.pages import PageReader, StoredRow, Value
from git_mem.store.selection import OBSERVATIONS, TABLES, table_for

_TEXT_INDEX = "keywords"
_TITLES = "keywords_content"
_SEQUENCES = "sqlite_sequence"


@dataclass
class Remains:
    """What the reading of a file has shown."""

    is_a_store: bool = False
    incomplete: set[str] = field(default_factory=set)  # tables that may lack rows
    # From the text index, which has a second copy of each title.
    titles: dict[Ref, str] = field(default_factory=dict)
    has_every_title: bool = False


def copy_readable(path: str, target: str) -> Remains:
    """Make the database `target`, in the newest format and with an empty text index."""
    with closing(sqlite3.connect(target, isolation_level=None)) as db:
        db.execute("PRAGMA secure_delete = ON")
        remains = Remains()
        if os.path.exists(path) and os.path.getsize(path):
            with (
                open(path, "rb") as file,
                mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
            ):
                remains = _RowCopier(PageReader(data), db).copy()
        schema.upgrade(db)
        if not remains.is_a_store:
            remains.incomplete = set(tables(db))
        db.execute("PRAGMA journal_mode = WAL")
    return remains


def tables(db: sqlite3.Connection) -> list[str]:
    """The tables of rows. Sync's come last, so that its triggers take no copied row for news."""
    sql = """SELECT name FROM sqlite_master WHERE type = 'table'
        AND name NOT GLOB ? AND name NOT GLOB 'sqlite_*' ORDER BY name GLOB 'sync_*'"""
    return [row[0] for row in db.execute(sql, [f"{_TEXT_INDEX}*"])]


class _RowCopier:
    def __init__(self, pages: PageReader, db: sqlite3.Connection) -> None:
        self._pages = pages
        self._db = db
        self._remains = Remains()
        self._columns: dict[str, list[str]] = {}

    def copy(self) -> Remains:
        roots = self._roots()
        self._remains.is_a_store = bool(roots)
        # Rows are stored in the order of the columns of their own format.
        schema.upgrade(self._db, min(self._pages.format or database.FORMAT, database.FORMAT))
        self._db.execute("BEGIN")
        for table in tables(self._db):
            self._columns[table] = self._stored_columns(table)
            faults = self._pages.faults
            # No page has the number 0, so a table that the schema has lost is a fault too.
            for row in self._pages.tree(roots.pop(table, 0)):
                self._insert(table, row)
            if self._pages.faults > faults:
                self._remains.incomplete.add(table)
        for table, root in roots.items():
            faults = self._pages.faults
            for row in self._pages.tree(root):
                self._note(table, row)
            if table == _TITLES:
                self._remains.has_every_title = self._pages.faults == faults
        if self._remains.incomplete:
            for row in self._pages.strays():
                self._place(row)
        self._db.execute("COMMIT")
        return self._remains

    def _roots(self) -> dict[str, int]:
        roots = _roots_in(self._pages.tree(1))
        if self._pages.faults:
            roots = _roots_in(self._pages.strays()) | roots
        return roots

    def _stored_columns(self, table: str) -> list[str]:
        """A WITHOUT ROWID table stores its key first."""
        order = "cid"
        (sql,) = self._db.execute(
            "SELECT sql FROM sqlite_master WHERE name = ?", [table]
        ).fetchone()
        if "WITHOUT ROWID" in sql.upper():
            order = "pk = 0, pk, cid"
        rows = self._db.execute(f"SELECT name FROM pragma_table_info(?) ORDER BY {order}", [table])
        return [row[0] for row in rows]

    def _insert(self, table: str, row: StoredRow) -> None:
        row_id, values = row
        # A row that is older than a column ends before it, and gets the column's default.
        given: dict[str, Value] = dict(zip(self._columns[table], values, strict=False))
        if row_id is not None:
            given["rowid"] = row_id  # last, it outranks the NULL that stands for it in the row
        names = ", ".join(f'"{name}"' for name in given)
        sql = f"INSERT INTO {table} ({names}) VALUES ({database.marks(given)})"
        try:
            self._db.execute(sql, list(given.values()))
        except (sqlite3.IntegrityError, sqlite3.OperationalError) as error:
            if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                raise
            self._remains.incomplete.add(table)

    def _note(self, table: str, row: StoredRow) -> None:
        row_id, values = row
        if table == _TITLES and row_id and len(values) > 1:
            self._remains.titles[Ref.from_key(row_id)] = str(values[1])
        if table == _SEQUENCES and len(values) == 2:
            last_ids.raise_to(self._db, values[0], values[1])

    def _place(self, row: StoredRow) -> None:
        """A row whose table is unknown is kept if its shape leaves no doubt."""
        _, values = row
        columns = self._columns[OBSERVATIONS]
        if len(values) > columns.index("narrative"):
            self._insert(table_for(summary=values[columns.index("type")] == SUMMARY), row)
            return
        fitting = []
        for table in self._remains.incomplete.difference(TABLES):
            if len(self._columns[table]) == len(values):
                fitting.append(table)
        if len(fitting) == 1 and not _roots_in([row]):
            self._insert(fitting[0], row)


def _roots_in(rows: Iterable[StoredRow]) -> dict[str, int]:
    """The first page of each table, from rows of `sqlite_master`."""
    roots = {}
    for _, values in rows:
        if len(values) == 5 and values[0] == "table" and isinstance(values[3], int) and values[3]:
            roots[str(values[1])] = values[3]
    return roots
