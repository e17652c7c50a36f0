"""Format 3: forgotten memories whose traces have yet to be removed."""

from sqlite_utils import Database


def upgrade(db: Database) -> None:
    db.execute(
        """CREATE TABLE unfinished_erasures (
            uid TEXT PRIMARY KEY,
            project_id INTEGER NOT NULL,
            words_erased INTEGER NOT NULL DEFAULT 0,
            ref INTEGER,
            session TEXT,
            tokens INTEGER NOT NULL DEFAULT 0,
            created_at TEXT NOT NULL DEFAULT '',
            text_digest TEXT NOT NULL DEFAULT '',
            phrases BLOB NOT NULL DEFAULT x''
        )"""
    )
    # Earlier formats did not record whether a `forget` came to its end.
    db.execute(
        """INSERT INTO unfinished_erasures (uid, project_id)
        SELECT uid, project_id FROM tombstones LEFT JOIN sync_graves USING (uid)
        WHERE received IS NOT 1"""
    )
