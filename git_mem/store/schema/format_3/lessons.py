"""Format 3: lessons, doubts about memories, and what `learn` has read."""

from sqlite_utils import Database


def upgrade(db: Database) -> None:
    db.execute("ALTER TABLE observations ADD COLUMN lesson TEXT")
    db.execute(
        "CREATE INDEX observations_lessons ON observations (project_id) WHERE lesson NOTNULL"
    )
    db.execute(
        """CREATE TRIGGER observations_sync_lesson AFTER UPDATE OF lesson ON observations BEGIN
            REPLACE INTO sync_outbox (channel_id, uid) SELECT id, NEW.uid FROM sync_channels
            WHERE project_id =
                (SELECT coalesce(alias_of, id) FROM projects WHERE id = NEW.project_id);
        END"""
    )
    # `changes` has ids, and no text.
    db.execute(
        """CREATE TABLE learning_runs (
            id INTEGER PRIMARY KEY AUTOINCREMENT, project_id INTEGER NOT NULL, at TEXT NOT NULL,
            changes TEXT NOT NULL DEFAULT '[]'
        )"""
    )
    # A memory grows as turns join it, so each run notes how many of its turns had been read.
    db.execute(
        """CREATE TABLE learned_turns (
            observation_id INTEGER, run_id INTEGER, turns INTEGER NOT NULL,
            undone INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (observation_id, run_id)
        ) WITHOUT ROWID"""
    )
    db.execute(
        """CREATE TABLE doubts (
            id INTEGER PRIMARY KEY, observation_id INTEGER NOT NULL, source_id INTEGER NOT NULL,
            run_id INTEGER NOT NULL, text TEXT NOT NULL
        )"""
    )
    db.execute(
        """CREATE TRIGGER learning_goes_with_its_memory AFTER DELETE ON observations BEGIN
            DELETE FROM learned_turns WHERE observation_id = old.id;
            DELETE FROM doubts WHERE old.id IN (observation_id, source_id);
        END"""
    )
