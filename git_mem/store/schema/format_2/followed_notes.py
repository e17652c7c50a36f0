"""Format 2: notes that follow their work, and those that return if it lands after all."""

from sqlite_utils import Database


def upgrade(db: Database) -> None:
    db.execute("ALTER TABLE lines ADD COLUMN made_from INTEGER")
    db.execute("CREATE INDEX lines_made_from ON lines (made_from) WHERE made_from NOTNULL")
    db.execute(
        """CREATE TABLE pending_edits (
            ref INTEGER, path TEXT, clone_id INTEGER NOT NULL, worktree BLOB NOT NULL,
            at INTEGER NOT NULL, blob TEXT NOT NULL, change TEXT NOT NULL,
            may_move INTEGER NOT NULL, PRIMARY KEY (ref, path)
        ) WITHOUT ROWID"""
    )
    db.execute("CREATE TABLE collected (ref INTEGER PRIMARY KEY, archived_at TEXT NOT NULL)")
    for bit, table in enumerate(("observations", "session_summaries")):
        db.execute(
            f"""CREATE TRIGGER {table}_pending_edits AFTER DELETE ON {table}
            BEGIN DELETE FROM pending_edits WHERE ref = old.id * 2 + {bit}; END"""
        )
        # Its label still says where it was made, but it may go to the line that commits its edits.
        db.execute(f"DROP TRIGGER IF EXISTS {table}_keep_provenance")
        db.execute(
            f"""CREATE TRIGGER {table}_keep_provenance
            BEFORE UPDATE OF project, uid, line_id ON {table}
            WHEN new.project != old.project OR new.uid != old.uid OR NOT EXISTS (
                SELECT 1 FROM pending_edits WHERE ref = old.id * 2 + {bit} AND may_move)
            BEGIN SELECT RAISE(ABORT, 'where a memory was made cannot change'); END"""
        )
        # Format 1 did not record why a memory was archived. After its branch had gone, it was gc.
        db.execute(
            f"""INSERT INTO collected SELECT m.id * 2 + {bit}, archived_at
            FROM {table} m JOIN lines ON lines.id = m.line_id
            WHERE archived_at >= gone_at AND stale_reason IS NULL"""
        )
