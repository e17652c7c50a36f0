"""Format 2: what adoption has postponed, and what it knows of a checkpoint's past."""

from sqlite_utils import Database


def upgrade(db: Database) -> None:
    db.execute("ALTER TABLE clones ADD COLUMN postponed TEXT")
    db.execute("ALTER TABLE checkpoints ADD COLUMN written_after TEXT NOT NULL DEFAULT ''")
    for flag in ("is_request", "left_behind", "suggested"):
        db.execute(f"ALTER TABLE checkpoints ADD COLUMN {flag} INTEGER NOT NULL DEFAULT 0")
    # The clone whose trunk came to resemble a checkpoint, until it has told its user or the host.
    for column in ("tell_by", "ask_by"):
        db.execute(f"ALTER TABLE checkpoints ADD COLUMN {column} INTEGER")
        db.execute(
            f"CREATE INDEX checkpoints_{column} ON checkpoints ({column}) WHERE {column} NOTNULL"
        )
