"""Format 1: what each remote is known to hold, and what may have to be sent to it."""

from sqlite_utils import Database

from git_mem.model import COMMIT_SOURCE
from git_mem.store.selection import TABLES

_TABLES = (
    """sync_channels (
        id INTEGER PRIMARY KEY, project_id INTEGER NOT NULL, address TEXT NOT NULL,
        family TEXT NOT NULL DEFAULT '', pushed_at TEXT, UNIQUE (project_id, address)
    )""",
    """sync_feeds (
        id INTEGER PRIMARY KEY, channel_id INTEGER NOT NULL, ref TEXT NOT NULL, tip TEXT,
        own INTEGER NOT NULL DEFAULT 0, skipped_by TEXT, UNIQUE (channel_id, ref)
    )""",
    """sync_held (
        uid TEXT, kind TEXT, feed_id INTEGER, version INTEGER NOT NULL, value TEXT NOT NULL,
        PRIMARY KEY (uid, kind, feed_id)
    ) WITHOUT ROWID""",
    """sync_outbox (
        seq INTEGER PRIMARY KEY AUTOINCREMENT, channel_id INTEGER NOT NULL, uid TEXT NOT NULL,
        UNIQUE (channel_id, uid)
    )""",
    """sync_registers (
        project_id INTEGER, uid TEXT, kind TEXT, version INTEGER NOT NULL, value TEXT NOT NULL,
        seen TEXT, PRIMARY KEY (project_id, uid, kind)
    ) WITHOUT ROWID""",
    """sync_aliases (
        project_id INTEGER, alias TEXT, uid TEXT NOT NULL, PRIMARY KEY (project_id, alias)
    ) WITHOUT ROWID""",
    # What sync must know of a tombstone: the commit that it mirrored, and whether it was sent here.
    """sync_graves (
        uid TEXT PRIMARY KEY, "commit" TEXT, received INTEGER NOT NULL DEFAULT 0
    ) WITHOUT ROWID""",
)
_INDEXES = (
    "sync_aliases_by_uid ON sync_aliases (uid)",
    'sync_graves_by_commit ON sync_graves ("commit")',
    "sync_successors ON sync_registers (project_id, value) WHERE kind = 'superseded'",
)
_SHARED_COLUMNS = (
    'project_id, fingerprint, "commit", adoption_id, archived_at, superseded_by, dropped'
)
# The outbox makes a sync incremental. It stays empty for a project that has never been synced.
_ENQUEUE = """
    REPLACE INTO sync_outbox (channel_id, uid) SELECT id, NEW.uid FROM sync_channels
    WHERE project_id = (SELECT coalesce(alias_of, id) FROM projects WHERE id = NEW.project_id);
"""


def create(db: Database) -> None:
    for table in _TABLES:
        db.execute(f"CREATE TABLE {table}")
    for index in _INDEXES:
        db.execute(f"CREATE INDEX {index}")
    for table in (*TABLES, "tombstones"):
        db.execute(f"CREATE TRIGGER {table}_sync_new AFTER INSERT ON {table} BEGIN {_ENQUEUE} END")
    for table in TABLES:
        db.execute(
            f"""CREATE TRIGGER {table}_sync_changed AFTER UPDATE OF {_SHARED_COLUMNS} ON {table}
            BEGIN {_ENQUEUE} END"""
        )
    db.execute(
        f"""CREATE TRIGGER observations_sync_grave AFTER DELETE ON observations
        WHEN OLD.source = '{COMMIT_SOURCE}' AND NOT OLD.local BEGIN
            INSERT OR IGNORE INTO sync_graves (uid, "commit") VALUES (OLD.uid, OLD."commit");
        END"""
    )
