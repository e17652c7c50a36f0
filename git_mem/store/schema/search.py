"""Format 1: the text index, and each model's vectors."""

from sqlite_utils import Database

from git_mem.store.selection import TABLES


def create(db: Database) -> None:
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
