"""Format 3: a note may be stored a moment before it is known where it was made."""

from sqlite_utils import Database


def upgrade(db: Database) -> None:
    db.execute(
        """CREATE TABLE unconfirmed_notes (
            id INTEGER PRIMARY KEY, call TEXT NOT NULL, root BLOB NOT NULL, at INTEGER NOT NULL
        )"""
    )
    db.execute("DROP TRIGGER IF EXISTS observations_keep_provenance")
    db.execute(
        """CREATE TRIGGER observations_keep_provenance
        BEFORE UPDATE OF project, uid, line_id ON observations
        WHEN new.uid != old.uid
            OR NOT EXISTS (SELECT 1 FROM unconfirmed_notes WHERE id = old.id)
            AND (new.project != old.project OR NOT EXISTS (
                SELECT 1 FROM pending_edits WHERE ref = old.id * 2 AND may_move))
        BEGIN SELECT RAISE(ABORT, 'where a memory was made cannot change'); END"""
    )
    db.execute(
        """CREATE TRIGGER observations_unconfirmed AFTER DELETE ON observations
        BEGIN DELETE FROM unconfirmed_notes WHERE id = old.id; END"""
    )
