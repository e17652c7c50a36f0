"""Format 3: telling a gotcha or a decision by its id, without reading the memory."""

from sqlite_utils import Database


def upgrade(db: Database) -> None:
    # SQLite uses the index only for this very condition, which `store.recall_queries` repeats.
    db.execute(
        """CREATE INDEX observations_standing ON observations (id)
        WHERE type = 'decision' OR instr(concepts, '"gotcha"') > 0"""
    )
