"""Format 2: the stretches of the trunk that shallow fetches have skipped."""

from sqlite_utils import Database


def upgrade(db: Database) -> None:
    db.execute("ALTER TABLE clones ADD COLUMN history_gaps TEXT NOT NULL DEFAULT '[]'")
