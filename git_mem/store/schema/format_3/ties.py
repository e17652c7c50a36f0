"""Format 3: what ties a memory to the code. An older memory's ties are made when it is read."""

from sqlite_utils import Database


def upgrade(db: Database) -> None:
    db.execute("CREATE TABLE ties (observation_id INTEGER PRIMARY KEY, due TEXT, record TEXT)")
    db.execute("CREATE INDEX ties_due ON ties (due) WHERE due IS NOT NULL")
    db.execute(
        """CREATE TRIGGER ties_go_with_their_memory AFTER DELETE ON observations
        BEGIN DELETE FROM ties WHERE observation_id = old.id; END"""
    )
    db.execute("DROP TABLE samples")
