"""Format 1: observations and summaries, which share their provenance and pointers."""

from sqlite_utils import Database

# Small columns come first, so that filtering never reads a long text's overflow pages.
# AUTOINCREMENT keeps a forgotten memory's id from being reused.
_COLUMNS = """
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    line_id INTEGER,
    awaits INTEGER NOT NULL DEFAULT 0,
    merged_into_project TEXT,
    adoption_id INTEGER,
    vetoed INTEGER NOT NULL DEFAULT 0,
    dropped INTEGER,
    archived_at TEXT,
    superseded_by INTEGER,
    stale_reason TEXT,
    type TEXT NOT NULL,
    source TEXT NOT NULL,
    created_at TEXT NOT NULL,
    local INTEGER NOT NULL DEFAULT 0,
    tokens INTEGER NOT NULL,
    uid TEXT NOT NULL UNIQUE,
    key TEXT,
    fingerprint TEXT NOT NULL,
    project TEXT NOT NULL,
    clone_id INTEGER,
    branch TEXT,
    "commit" TEXT,
    author TEXT,
    received_from TEXT,
    session TEXT,
    concepts TEXT NOT NULL,
    title TEXT NOT NULL,
    subtitle TEXT NOT NULL,
    files_read TEXT NOT NULL,
    files_modified TEXT NOT NULL,
    facts TEXT NOT NULL,
    narrative TEXT NOT NULL
"""
_SUMMARY_COLUMNS = """,
    request TEXT NOT NULL,
    investigated TEXT NOT NULL,
    learned TEXT NOT NULL,
    completed TEXT NOT NULL,
    next_steps TEXT NOT NULL
"""


def create(db: Database) -> None:
    _memory_table(db, "observations", _COLUMNS)
    _memory_table(db, "session_summaries", _COLUMNS + _SUMMARY_COLUMNS)
    # `path` is where the file is now: unlike the memory's own lists, it follows renames.
    db.execute(
        """CREATE TABLE memory_files (
            project_id INTEGER, path TEXT, ref INTEGER, PRIMARY KEY (project_id, path, ref)
        ) WITHOUT ROWID"""
    )
    db.table("memory_files").create_index(["ref"])
    tombstones = db.create_table(
        "tombstones",
        {"uid": str, "project_id": int, "fingerprint": str, "key_digest": str, "at": str},
        pk="uid",
        not_null=["project_id", "at"],
    )
    tombstones.create_index(["fingerprint"])
    tombstones.create_index(["key_digest"])


def _memory_table(db: Database, name: str, columns: str) -> None:
    db.execute(f"CREATE TABLE {name} ({columns})")
    for indexed in (
        ["project_id", "created_at"],
        ["project_id", "type", "created_at"],
        ["merged_into_project"],
        ["fingerprint"],
    ):
        db.table(name).create_index(indexed)
    for column in ("line_id", "adoption_id", "key", "commit", "session"):
        db.execute(
            f'CREATE INDEX {name}_by_{column} ON {name} ("{column}") WHERE "{column}" IS NOT NULL'
        )
    db.execute(
        f"""CREATE TRIGGER {name}_keep_provenance BEFORE UPDATE OF project, uid, line_id ON {name}
        BEGIN SELECT RAISE(ABORT, 'where a memory was made cannot change'); END"""
    )
