"""The last id given to each kind of memory, noted outside the database.

An id may be in a conversation, a commit or a folder block, so it must not go to a second memory
when the database goes back to an older copy. The note is also how that is noticed.
"""

import os
import sqlite3

from git_mem import files

NAME = "last-ids"
_TABLES = ("observations", "session_summaries")


def catch_up(db: sqlite3.Connection, home: str) -> bool:
    """In a transaction, pass over the ids that a later copy gave out. False if there are none."""
    given = _in_database(db)
    behind = {table: last for table, last in _noted(home).items() if last > given[table]}
    for table, last in behind.items():
        raise_to(db, table, last)
    return bool(behind)


def note(db: sqlite3.Connection, home: str) -> None:
    """Call it just before a commit, while no other process can write."""
    given = _in_database(db)
    if any(given.values()) and given != _noted(home):
        files.replace(os.path.join(home, NAME), b"%d %d\n" % tuple(given.values()))


def raise_to(db: sqlite3.Connection, table: object, highest: object) -> None:
    """See that the id of a lost or forgotten row is never given to another."""
    sql = "UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = ?"
    if not db.execute(sql, [highest, table]).rowcount:
        db.execute("INSERT INTO sqlite_sequence (seq, name) VALUES (?, ?)", [highest, table])


def _in_database(db: sqlite3.Connection) -> dict[str, int]:
    sequences = dict(db.execute("SELECT name, seq FROM sqlite_sequence").fetchall())
    return {table: sequences.get(table, 0) for table in _TABLES}


def _noted(home: str) -> dict[str, int]:
    """Nothing, if the note is missing or damaged. The next commit writes it again."""
    words = files.content(os.path.join(home, NAME)).split()
    if len(words) != len(_TABLES) or not all(word.isdigit() and len(word) < 16 for word in words):
        return {}
    return dict(zip(_TABLES, map(int, words), strict=True))
