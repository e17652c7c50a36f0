"""Format 3: where what was synced came from, and mending what format 2's sync did."""

from sqlite_utils import Database

_KEEP_LOCAL = """UPDATE observations SET local = 1 WHERE id IN (
    WITH RECURSIVE heirs (id) AS (
        SELECT successor FROM successions
        LEFT JOIN observations o ON ref % 2 = 0 AND o.id = ref / 2
        LEFT JOIN session_summaries s ON ref % 2 = 1 AND s.id = ref / 2
        WHERE coalesce(o.local, s.local)
        UNION SELECT successor FROM heirs JOIN successions ON ref = heirs.id * 2
    ) SELECT id FROM heirs)"""
# What this store wrote, and a teammate's tombstone erased. Its ref may have the last copy.
_ERASED_BY_OTHERS = """SELECT uid FROM sync_graves g WHERE received AND EXISTS (
    SELECT 1 FROM sync_held h JOIN sync_feeds f ON f.id = h.feed_id
    WHERE h.uid = g.uid AND h.kind = 'memory' AND f.own)"""


def upgrade(db: Database) -> None:
    db.execute(_KEEP_LOCAL)
    db.execute("ALTER TABLE sync_channels ADD COLUMN unreviewed INTEGER NOT NULL DEFAULT 0")
    db.execute("UPDATE sync_channels SET unreviewed = pushed_at IS NOT NULL")
    _note_sources(db)
    _read_erased_again(db)


def _note_sources(db: Database) -> None:
    db.execute(
        """CREATE TABLE sync_sources (
            uid TEXT, channel_id INTEGER, ref TEXT NOT NULL, version INTEGER NOT NULL,
            PRIMARY KEY (uid, channel_id)
        ) WITHOUT ROWID"""
    )
    # This store's own refs do not show that something received belongs on their remote.
    db.execute(
        """INSERT OR IGNORE INTO sync_sources
        SELECT CASE kind WHEN 'memory' THEN uid ELSE substr(kind, 6) END, channel_id, ref, version
        FROM sync_held h JOIN sync_feeds f ON f.id = h.feed_id
        WHERE (h.kind = 'memory' OR h.kind GLOB 'edit *') AND NOT (own AND uid IN (
            SELECT uid FROM observations WHERE received_from NOTNULL
            UNION SELECT uid FROM session_summaries WHERE received_from NOTNULL
        ) AND (SELECT count(*) FROM sync_channels other JOIN sync_channels this USING (project_id)
            WHERE this.id = channel_id) > 1)
        ORDER BY version, f.id"""
    )


def _read_erased_again(db: Database) -> None:
    """The next sync then brings them back, archived."""
    uids = db.execute(_ERASED_BY_OTHERS).fetchall()
    for table in ("tombstones", "sync_graves", "sync_registers"):
        db.conn.executemany(f"DELETE FROM {table} WHERE uid = ?", uids)
    if uids:
        db.execute("UPDATE sync_feeds SET tip = '' WHERE tip IS NOT NULL")
