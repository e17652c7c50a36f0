"""Telling whether the write-ahead journal beside `memory.db` was written for that very file.

SQLite does not check. If a backup is put in the file's place, it lays the old journal's pages over
the backup's, and corrupts it. So each transaction leaves a stamp on page 1, in the field
`application_id`: a random half, under the random half of the stamp before it.
"""

from __future__ import annotations

import os
import sqlite3
import time
from contextlib import closing

from git_mem import files

_HALF = 1 << 15  # the field is a signed number of 32 bits
_HEADER_BYTES = 32
_FRAME_HEADER_BYTES = 24
_SCHEMA_VERSION_AT, _STAMP_AT = 40, 68  # on page 1

# A version of page 1: its stamp, and its schema version.
Mark = tuple[int, int]


def next_stamp(stamp: int) -> int:
    return stamp % _HALF * _HALF + int.from_bytes(os.urandom(2)) % (_HALF - 1) + 1


def belongs(in_file: Mark, in_journal: list[Mark]) -> bool:
    """A journal's own file is as the journal found it, or has taken in a part of it."""
    if not in_journal:
        return True
    stamp, schema_version = in_file
    # `VACUUM INTO` keeps the stamp and moves the pages, but raises the schema version.
    if schema_version > in_journal[-1][1]:
        return False
    return stamp % _HALF == in_journal[0][0] // _HALF or stamp in dict(in_journal)


def is_orphaned(path: str) -> bool:
    """Whether the database at `path` has a journal that belongs to another file, or to none."""
    if not size(path):
        return False
    if not (os.path.exists(path) and os.path.getsize(path)):
        return True
    in_file = _mark_in_file(path)
    if in_file is None or belongs(in_file, _marks_in_journal(path, most=1)):
        return False
    # If another process has emptied the journal meanwhile, the file's mark has changed.
    return not belongs(in_file, _marks_in_journal(path)) and in_file == _mark_in_file(path)


def set_aside(path: str, folder: str) -> str:
    """Move an orphaned journal into `folder`, and return its new path. Hold the file's lock."""
    import shutil

    os.makedirs(folder, 0o700, exist_ok=True)
    moment = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
    kept = os.path.join(folder, f"orphaned-{moment}-{os.urandom(2).hex()}.journal")
    if os.path.exists(path):
        # A server may still have the file open, with that journal. It must not reach this copy.
        with files.drafted(path, b"") as draft:
            shutil.copyfile(path, draft)
            with open(draft, "r+b") as file:
                os.fsync(file.fileno())
            files.rename(draft, path)
    files.discard(f"{path}-shm")
    files.rename(f"{path}-wal", kept)  # last, since others wait for as long as it is there
    return kept


def size(path: str) -> int:
    try:
        return os.path.getsize(f"{path}-wal")
    except OSError:
        return 0


def uri_without_journal(path: str) -> str:
    escaped = "".join(f"%{byte:02x}" for byte in os.fsencode(os.path.abspath(path)))
    return f"file:{escaped}?immutable=1"


def _mark_in_file(path: str) -> Mark | None:
    """None if it cannot be read, which opening the store will explain."""
    # Closing the file ourselves would drop the locks of this process's other connections.
    try:
        with closing(sqlite3.connect(uri_without_journal(path), uri=True)) as db:
            (stamp,) = db.execute("PRAGMA application_id").fetchone()
            (schema_version,) = db.execute("PRAGMA schema_version").fetchone()
    except sqlite3.Error:
        return None
    return stamp, schema_version


def _marks_in_journal(path: str, most: int | None = None) -> list[Mark]:
    """Oldest first. There are none if the journal was begun again while it was being read."""
    marks: list[Mark] = []
    try:
        with open(f"{path}-wal", "rb", buffering=0) as journal:
            header = journal.read(_HEADER_BYTES)
            page_size, salt = _number(header, 8), header[16:24]
            while len(marks) != most:
                frame = journal.read(_FRAME_HEADER_BYTES + page_size)
                page = frame[_FRAME_HEADER_BYTES:]
                # A frame with another salt is left over from an earlier use of the journal.
                if not page or len(page) < page_size or frame[8:16] != salt:
                    break
                if _number(frame, 0) == 1:
                    marks.append((_number(page, _STAMP_AT), _number(page, _SCHEMA_VERSION_AT)))
            journal.seek(0)
            return marks if journal.read(_HEADER_BYTES) == header else []
    except OSError:
        return []


def _number(data: bytes, at: int) -> int:
    return int.from_bytes(data[at : at + 4])
