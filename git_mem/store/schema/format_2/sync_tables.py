"""Format 2: what sync keeps about credentials and pins."""

from sqlite_utils import Database


def upgrade(db: Database) -> None:
    db.execute(
        """CREATE TABLE sync_allowances (
            uid TEXT, channel_id INTEGER, digest TEXT, PRIMARY KEY (uid, channel_id, digest)
        ) WITHOUT ROWID"""
    )
    db.execute(
        """CREATE TRIGGER allowances_go_with_their_memory AFTER INSERT ON tombstones
        BEGIN DELETE FROM sync_allowances WHERE uid = NEW.uid; END"""
    )
    # Memories that a teammate has hidden, and that stay in view while this user has them pinned.
    db.execute(
        """CREATE TABLE sync_deferred (
            project_id INTEGER, uid TEXT, PRIMARY KEY (project_id, uid)
        ) WITHOUT ROWID"""
    )
    for table in ("observations", "session_summaries"):
        db.execute(
            f"""CREATE TRIGGER {table}_sync_pinned AFTER UPDATE OF pinned_by ON {table} BEGIN
                REPLACE INTO sync_outbox (channel_id, uid) SELECT id, NEW.uid FROM sync_channels
                WHERE project_id =
                    (SELECT coalesce(alias_of, id) FROM projects WHERE id = NEW.project_id);
            END"""
        )
    # Format 1 passed over teammates' pins, so each ref is read again from its start.
    db.execute("UPDATE sync_feeds SET tip = '' WHERE tip IS NOT NULL")
