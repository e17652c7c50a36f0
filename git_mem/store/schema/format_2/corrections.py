"""Format 2: memories that have been edited."""

from sqlite_utils import Database


def upgrade(db: Database) -> None:
    for bit, table in enumerate(("observations", "session_summaries")):
        # An edit leaves `fingerprint` alone, so that imports and rebases still know the memory.
        db.execute(f"ALTER TABLE {table} ADD COLUMN history TEXT NOT NULL DEFAULT '[]'")
        db.execute(
            f"""CREATE TRIGGER {table}_corrected AFTER UPDATE OF history ON {table} BEGIN
                DELETE FROM embeddings WHERE ref = NEW.id * 2 + {bit};
                REPLACE INTO sync_outbox (channel_id, uid) SELECT id, NEW.uid FROM sync_channels
                WHERE project_id =
                    (SELECT coalesce(alias_of, id) FROM projects WHERE id = NEW.project_id);
            END"""
        )
    db.execute(
        "CREATE INDEX observations_edited ON observations (length(history)) WHERE history != '[]'"
    )
    # Teammates' edits of what this user has pinned, as they arrived.
    db.execute(
        """CREATE TABLE sync_waiting_edits (
            project_id INTEGER NOT NULL, uid TEXT NOT NULL, remote TEXT NOT NULL,
            record BLOB NOT NULL
        )"""
    )
    db.execute(
        """CREATE TRIGGER waiting_edits_go_with_their_memory AFTER INSERT ON tombstones
        BEGIN DELETE FROM sync_waiting_edits WHERE uid = NEW.uid; END"""
    )
