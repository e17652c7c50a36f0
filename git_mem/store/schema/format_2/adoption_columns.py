"""Format 2: what adoption has postponed, and what it knows of a checkpoint's past."""

from sqlite_utils import Database


def upgrade(db: Database) -> None:
    db.execute("ALTER TABLE clones ADD COLUMN postponed TEXT")
    db.execute("ALTER TABLE checkpoints ADD COLUMN written_after TEXT NOT NULL DEFAULT ''")
