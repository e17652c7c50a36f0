"""Reading claude-mem's database, which may be in use, without touching it."""

import os
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Mapping
from contextlib import closing, suppress

from git_mem.errors import InputError
from git_mem.frozen import Frozen
from git_mem.store.validation import MOST_CHARACTERS

# Its columns differ from version to version, so they are looked up by name.
Rows = list[Mapping[str, object]]

_ATTEMPTS = 10
_WAL_HEADER_BYTES = 32
_MOST_BYTES = 4 * MOST_CHARACTERS  # of one value, which is then all that a memory could hold


class Tables(Frozen):
    observations: Rows
    session_summaries: Rows
    user_prompts: Rows
    sdk_sessions: Rows


def read(path: str) -> Tables:
    # Even a read-only connection to a WAL database writes beside it, so a copy is opened.
    with tempfile.TemporaryDirectory(prefix="git-mem-") as scratch:
        copy = _snapshot(os.path.realpath(path), scratch)
        try:
            with closing(sqlite3.connect(copy)) as db:
                db.text_factory = lambda data: data.decode(errors="replace")
                db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MOST_BYTES)
                if not _is_claude_mems(db):
                    raise InputError(f"{path} is not claude-mem's database; name its claude-mem.db")
                return Tables(
                    observations=_rows(db, "observations"),
                    session_summaries=_rows(db, "session_summaries"),
                    user_prompts=_rows(db, "user_prompts"),
                    sdk_sessions=_rows(db, "sdk_sessions"),
                )
        except sqlite3.DatabaseError as error:
            raise InputError(
                f"{path} cannot be read as claude-mem's database ({error}); nothing was imported"
            ) from None


def _snapshot(path: str, scratch: str) -> str:
    """The log may grow while it is copied, but it must not be written back or begun anew."""
    for attempt in range(_ATTEMPTS):
        copy = os.path.join(scratch, f"{attempt}.db")
        before = _generation(path)
        shutil.copyfile(path, copy)
        for suffix in ("-wal", "-journal"):
            with suppress(FileNotFoundError):
                shutil.copyfile(path + suffix, copy + suffix)
        if _generation(path) == before:
            return copy
        os.remove(copy)
        time.sleep(0.1)
    raise InputError(f"{path} keeps changing; stop claude-mem's worker and try again")


def _generation(path: str) -> tuple[int, int, bytes]:
    status = os.stat(path)
    header = b""
    with suppress(FileNotFoundError), open(f"{path}-wal", "rb") as log:
        header = log.read(_WAL_HEADER_BYTES)
    return status.st_size, status.st_mtime_ns, header


def _is_claude_mems(db: sqlite3.Connection) -> bool:
    columns = _columns(db, "observations")
    return "project" in columns and "fingerprint" not in columns  # which only our own store has


def _columns(db: sqlite3.Connection, table: str) -> list[str]:
    return [row[0] for row in db.execute("SELECT lower(name) FROM pragma_table_info(?)", [table])]


def _rows(db: sqlite3.Connection, table: str) -> Rows:
    names = _columns(db, table)
    if not names:
        return []
    rows: Rows = []
    for (rowid,) in db.execute(f"SELECT rowid FROM {table} ORDER BY rowid").fetchall():
        try:
            values = db.execute(f"SELECT * FROM {table} WHERE rowid = ?", [rowid]).fetchone()
        except sqlite3.DataError:  # a value is over the limit
            values = [_start_of(db, table, name, rowid) for name in names]
        rows.append(dict(zip(names, map(_decoded, values), strict=True)))
    return rows


def _start_of(db: sqlite3.Connection, table: str, column: str, rowid: int) -> object:
    quoted = column.replace('"', '""')
    try:
        return db.execute(f'SELECT "{quoted}" FROM {table} WHERE rowid = ?', [rowid]).fetchone()[0]
    except sqlite3.DataError:
        with db.blobopen(table, column, rowid, readonly=True) as value:
            return value.read(_MOST_BYTES)


def _decoded(value: object) -> object:
    return value.decode(errors="replace") if isinstance(value, bytes) else value
