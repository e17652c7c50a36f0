"""Format 2: where a title came from, and pins."""

from sqlite_utils import Database


def upgrade(db: Database) -> None:
    # Format 1 did not record where a title came from, so any of its titles may hold the prompt.
    for table in ("observations", "session_summaries"):
        db.execute(f"ALTER TABLE {table} ADD COLUMN prompt_free_title INTEGER NOT NULL DEFAULT 0")
        db.execute(f"ALTER TABLE {table} ADD COLUMN pinned_by TEXT")
        db.execute(f"ALTER TABLE {table} ADD COLUMN pinned_here INTEGER NOT NULL DEFAULT 0")
        db.execute(
            f"CREATE INDEX {table}_pinned ON {table} (project_id) WHERE pinned_by IS NOT NULL"
        )
