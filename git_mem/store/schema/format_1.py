"""Store format 1, as it was released. Nothing here may change."""

from sqlite_utils import Database

TABLES = ("observations", "session_summaries")
COMMIT_SOURCE = "git"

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


_SYNC_TABLES = (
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
_SYNC_INDEXES = (
    "sync_aliases_by_uid ON sync_aliases (uid)",
    'sync_graves_by_commit ON sync_graves ("commit")',
    "sync_successors ON sync_registers (project_id, value) WHERE kind = 'superseded'",
)
_SHARED_COLUMNS = (
    'project_id, fingerprint, "commit", adoption_id, archived_at, superseded_by, dropped'
)
# The outbox makes a sync incremental. It stays empty for a project that has never been synced.
_SYNC_ENQUEUE = """
    REPLACE INTO sync_outbox (channel_id, uid) SELECT id, NEW.uid FROM sync_channels
    WHERE project_id = (SELECT coalesce(alias_of, id) FROM projects WHERE id = NEW.project_id);
"""


def create(db: Database) -> None:
    _projects(db)
    _lines(db)
    _checkpoints(db)
    _memories(db)
    _search(db)
    _capture(db)
    _spending(db)
    _upkeep(db)
    _sync(db)


def _projects(db: Database) -> None:
    # A renamed or merged project keeps its row, which then points at its successor.
    projects = db.create_table(
        "projects",
        {"id": int, "uid": str, "name": str, "remote": str, "alias_of": int},
        pk="id",
        not_null=["uid", "name"],
    )
    projects.create_index(["uid"], unique=True)
    projects.create_index(["name"], unique=True)
    clones = db.create_table(
        "clones",
        {"id": int, "uid": str, "project_id": int, "path": bytes, "seen": str, "news": str},
        pk="id",
        not_null=["uid", "project_id"],
    )
    clones.create_index(["uid"], unique=True)


def _lines(db: Database) -> None:
    lines = db.create_table(
        "lines",
        {
            "id": int,
            "uid": str,
            "project_id": int,
            "clone_id": int,
            "name": str,
            "worktree": bytes,
            "tip": str,
            "undone_seq": int,
            "created_at": str,
            "gone_at": str,
        },
        pk="id",
        not_null=["uid", "project_id", "name", "undone_seq", "created_at"],
        defaults={"undone_seq": 0},
    )
    lines.create_index(["uid"], unique=True)
    lines.create_index(["clone_id", "gone_at"])
    lines.create_index(["name"])
    ledger = db.create_table(
        "ledger",
        {
            "id": int,
            "action": str,
            "line_id": int,
            "clone_id": int,
            "how": str,
            "evidence": str,
            "commit": str,
            "via": str,
            "at": str,
        },
        pk="id",
        not_null=["action", "how", "evidence", "at"],
    )
    ledger.create_index(["line_id"])
    ledger.create_index(["commit"])
    db.create_table(
        "squashes",
        {"worktree": bytes, "head": str, "details": str},
        pk="worktree",
        not_null=["head"],
    )


def _checkpoints(db: Database) -> None:
    checkpoints = db.create_table(
        "checkpoints",
        {
            "id": int,
            "line_id": int,
            "seq": int,
            "tip": str,
            "base": str,
            "time": int,
            "subject": str,
            "remote": bool,
            "seen_at": float,
            "squashed_as": str,
            "recheck_by": int,
            "verdict": str,
            "verdict_by": int,
            "verdict_commit": str,
            "verdict_details": str,
            "undo": str,
        },
        pk="id",
        not_null=["line_id", "seq", "tip", "time", "subject", "seen_at"],
    )
    for column in ("line_id", "tip", "squashed_as", "recheck_by", "verdict_commit", "undo"):
        checkpoints.create_index([column])
    db.execute(
        """CREATE TABLE checkpoint_paths (
            checkpoint_id INTEGER, path TEXT, before TEXT NOT NULL, after TEXT NOT NULL,
            PRIMARY KEY (checkpoint_id, path)
        ) WITHOUT ROWID"""
    )
    db.table("checkpoint_paths").create_index(["path"])
    carried = db.create_table(
        "carried",
        {"carrier_id": int, "checkpoint_id": int, "commit": str},
        pk=("carrier_id", "checkpoint_id"),
    )
    carried.create_index(["checkpoint_id"])


def _memories(db: Database) -> None:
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


def _search(db: Database) -> None:
    db.execute(
        "CREATE VIRTUAL TABLE keywords USING fts5"
        "(title, body, labels, parts, tokenize = 'porter unicode61 remove_diacritics 2')"
    )
    _vectors(db)
    for parity, table in enumerate(TABLES):
        # Covers the usual predicate, so that listing what a reader may see reads no rows.
        # Nothing tests `awaits` for equality, which keeps other queries off this index.
        db.table(table).create_index(
            [
                *("project_id", "awaits", "line_id", "merged_into_project"),
                *("dropped", "archived_at", "superseded_by"),
            ],
            f"{table}_by_visibility",
        )
        discard = f"BEGIN DELETE FROM embeddings WHERE ref = old.id * 2 + {parity}; END"
        db.execute(f"CREATE TRIGGER {table}_forgotten AFTER DELETE ON {table} {discard}")
        db.execute(
            f"""CREATE TRIGGER {table}_rewritten AFTER UPDATE OF fingerprint ON {table}
            WHEN old.fingerprint != new.fingerprint {discard}"""
        )


def _vectors(db: Database) -> None:
    # A row here means that the model's download has been announced, or was not needed.
    db.execute(
        """CREATE TABLE models (
            id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, problem TEXT, failed_at TEXT
        )"""
    )
    db.execute(
        """CREATE TABLE segments (
            id INTEGER PRIMARY KEY,
            model_id INTEGER NOT NULL,
            file TEXT NOT NULL,
            bytes INTEGER NOT NULL,
            checksum INTEGER NOT NULL,
            outdated INTEGER NOT NULL DEFAULT 0
        )"""
    )
    # `vectors` is a memory's chunks, end to end, as little-endian half floats.
    db.execute(
        """CREATE TABLE embeddings (
            ref INTEGER NOT NULL,
            model_id INTEGER NOT NULL,
            segment_id INTEGER,
            chunks INTEGER NOT NULL,
            vectors BLOB NOT NULL,
            UNIQUE (ref, model_id)
        )"""
    )
    db.table("embeddings").create_index(["model_id", "segment_id"])
    db.execute(
        """CREATE TRIGGER embeddings_discarded AFTER DELETE ON embeddings
        BEGIN UPDATE segments SET outdated = 1 WHERE id = old.segment_id; END"""
    )


def _capture(db: Database) -> None:
    turns = db.create_table(
        "turns",
        {
            "id": int,
            "project_id": int,
            "key": str,
            "line": str,
            "opening": str,
            "events": int,
            "refs": str,
        },
        pk="id",
        not_null=["project_id", "key", "line", "opening", "events", "refs"],
    )
    turns.create_index(["key"])
    turns.create_index(["opening"])
    prompts = db.create_table(
        "prompts",
        {"id": int, "project_id": int, "key": str, "session": str, "created_at": str, "text": str},
        pk="id",
        not_null=["project_id", "key", "created_at", "text"],
    )
    prompts.create_index(["key"])
    # An agent's start must find the latest notes without walking a long history of commits.
    db.execute(
        "CREATE INDEX observations_not_from_commits ON observations (project_id, created_at) "
        f"WHERE source != '{COMMIT_SOURCE}'"
    )


def _spending(db: Database) -> None:
    db.create_table(
        "spending",
        {"day": str, "provider": str, "model": str, "calls": int, "tokens": int, "at": str},
        pk=("day", "provider", "model"),
        not_null=["calls", "tokens", "at"],
    )
    db.create_table(
        "refusals", {"setup": str, "cause": str, "at": str}, pk="setup", not_null=["cause", "at"]
    )


def _upkeep(db: Database) -> None:
    db.execute(
        """CREATE TABLE watches (
            ref INTEGER, path TEXT, baseline TEXT NOT NULL, fate TEXT, PRIMARY KEY (ref, path)
        ) WITHOUT ROWID"""
    )
    db.execute(
        """CREATE TRIGGER watches_go_with_their_file AFTER DELETE ON memory_files
        BEGIN DELETE FROM watches WHERE ref = old.ref AND path = old.path; END"""
    )
    db.create_table("samples", {"blob": str, "lines": bytes}, pk="blob", not_null=["lines"])
    db.execute(
        """CREATE TABLE followed_commits (
            project_id INTEGER, "commit" TEXT, PRIMARY KEY (project_id, "commit")
        ) WITHOUT ROWID"""
    )
    # `before` has the rows of `projects` that a renaming changed, and `added` those that it made.
    db.create_table(
        "renamings",
        {"id": int, "at": str, "steps": str, "before": str, "added": str},
        pk="id",
        not_null=["at", "steps", "before", "added"],
    )


def _sync(db: Database) -> None:
    for table in _SYNC_TABLES:
        db.execute(f"CREATE TABLE {table}")
    for index in _SYNC_INDEXES:
        db.execute(f"CREATE INDEX {index}")
    for table in (*TABLES, "tombstones"):
        db.execute(
            f"CREATE TRIGGER {table}_sync_new AFTER INSERT ON {table} BEGIN {_SYNC_ENQUEUE} END"
        )
    for table in TABLES:
        db.execute(
            f"""CREATE TRIGGER {table}_sync_changed AFTER UPDATE OF {_SHARED_COLUMNS} ON {table}
            BEGIN {_SYNC_ENQUEUE} END"""
        )
    db.execute(
        f"""CREATE TRIGGER observations_sync_grave AFTER DELETE ON observations
        WHEN OLD.source = '{COMMIT_SOURCE}' AND NOT OLD.local BEGIN
            INSERT OR IGNORE INTO sync_graves (uid, "commit") VALUES (OLD.uid, OLD."commit");
        END"""
    )
