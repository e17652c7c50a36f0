"""Format 3: what ties a memory to the code. An older memory's ties are made when it is read."""

from sqlite_utils import Database


def upgrade(db: Database) -> None:
    db.execute("CREATE TABLE ties (observation_id INTEGER PRIMARY KEY, due TEXT, record TEXT)")
    db.execute("CREATE INDEX ties_due ON ties (due) WHERE due IS NOT NULL")
    db.execute(
        """CREATE TRIGGER ties_go_with_their_memory AFTER DELETE ON observations
        BEGIN DELETE FROM ties WHERE observation_id = old.id; END"""
    )
    for table in ("observations", "session_summaries"):
        db.execute(f"CREATE INDEX {table}_stale ON {table} (id) WHERE stale_reason IS NOT NULL")
    db.execute("DROP TABLE samples")
