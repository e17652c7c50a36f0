"""Format 3: the clones whose adoption must be worked out again, since the store has gone back."""

from sqlite_utils import Database


def upgrade(db: Database) -> None:
    db.execute("ALTER TABLE clones ADD COLUMN went_back INTEGER NOT NULL DEFAULT 0")
