"""Store format 2. It is not released yet, so changes to the schema belong here."""

from sqlite_utils import Database


def upgrade(db: Database) -> None:
    # Format 1 did not record where a title came from, so any of its titles may hold the prompt.
    for table in ("observations", "session_summaries"):
        db.execute(f"ALTER TABLE {table} ADD COLUMN prompt_free_title INTEGER NOT NULL DEFAULT 0")
