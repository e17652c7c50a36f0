"""Format 2: commands that failed in a captured turn, and what then worked."""

from sqlite_utils import Database


def upgrade(db: Database) -> None:
    # `passed` is NULL if nothing was seen to work. `recurs` only narrows the search for failures
    # that several conversations met: which of those a reader may see is decided when reading.
    db.execute(
        """CREATE TABLE failures (
            id INTEGER PRIMARY KEY,
            observation_id INTEGER NOT NULL,
            recurs INTEGER NOT NULL DEFAULT 0,
            signature TEXT NOT NULL,
            command TEXT NOT NULL,
            cause TEXT NOT NULL,
            passed TEXT,
            ran TEXT NOT NULL,
            edited TEXT NOT NULL
        )"""
    )
    db.execute("CREATE INDEX failures_by_signature ON failures (signature)")
    db.execute("CREATE INDEX failures_recurring ON failures (recurs) WHERE passed IS NOT NULL")
    # Every memory of the turn that failed, and of the turn that found what worked.
    db.execute(
        """CREATE TABLE failure_sources (
            failure_id INTEGER, observation_id INTEGER, PRIMARY KEY (failure_id, observation_id)
        ) WITHOUT ROWID"""
    )
    db.execute("CREATE INDEX failure_sources_by_observation ON failure_sources (observation_id)")
    db.execute(
        """CREATE TRIGGER failures_go_with_their_memory AFTER DELETE ON observations BEGIN
            DELETE FROM failures
            WHERE id IN (SELECT failure_id FROM failure_sources WHERE observation_id = old.id);
        END"""
    )
    db.execute(
        """CREATE TRIGGER sources_go_with_their_failure AFTER DELETE ON failures
        BEGIN DELETE FROM failure_sources WHERE failure_id = old.id; END"""
    )
