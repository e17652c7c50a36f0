"""Format 3: an imported key, uid or session that holds a secret is replaced by its digest."""

from sqlite_utils import Database

from git_mem.store.schema.format_1 import TABLES
from git_mem.store.validation import clean_id

_WITH_UIDS = (
    *("tombstones", "sync_held", "sync_outbox", "sync_registers"),
    *("sync_aliases", "sync_graves", "sync_allowances", "sync_deferred"),
)
_SUPERSEDED = "kind = 'superseded'"
# Each table, its column that may hold such an id, and the rows in which it does.
_PLACES = (
    *((table, column, "1") for table in TABLES for column in ("uid", "key", "session")),
    *((table, "uid", "1") for table in _WITH_UIDS),
    ("sync_aliases", "alias", "1"),
    ("sync_held", "value", _SUPERSEDED),
    ("sync_registers", "value", _SUPERSEDED),
    ("sync_registers", "seen", _SUPERSEDED),
)


def upgrade(db: Database) -> None:
    # These forbid a change of uid.
    guards = "SELECT name, sql FROM sqlite_master WHERE name GLOB '*_keep_provenance'"
    triggers = db.execute(guards).fetchall()
    for name, _ in triggers:
        db.execute(f"DROP TRIGGER {name}")
    for table, column, rows in _PLACES:
        _hide(db, table, column, rows)
    for _, sql in triggers:
        db.execute(sql)


def _hide(db: Database, table: str, column: str, rows: str) -> None:
    sql = f"SELECT DISTINCT {column} FROM {table} WHERE {rows} AND typeof({column}) = 'text'"
    for (stored,) in db.execute(sql).fetchall():
        hidden = clean_id(stored)
        if hidden != stored:
            update = f"UPDATE {table} SET {column} = ? WHERE {rows} AND {column} = ?"
            db.execute(update, [hidden, stored])
