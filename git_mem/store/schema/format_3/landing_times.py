"""Format 3: when each checkpoint was found to have landed, for telling running conversations."""

from sqlite_utils import Database


def upgrade(db: Database) -> None:
    db.execute("ALTER TABLE checkpoints ADD COLUMN landed_at FLOAT")
    db.execute(
        "CREATE INDEX checkpoints_by_landed_at ON checkpoints (landed_at) WHERE landed_at NOTNULL"
    )
