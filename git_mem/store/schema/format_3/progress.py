"""Format 3: how far each conversation has got on each line, from which hand-overs are made."""

from sqlite_utils import Database


def upgrade(db: Database) -> None:
    # The trunk has no line. `state` is JSON, and has all the text.
    db.execute(
        """CREATE TABLE progress (
            id INTEGER PRIMARY KEY, clone_id INTEGER NOT NULL, line_id INTEGER,
            session TEXT NOT NULL, at REAL NOT NULL, is_open INTEGER NOT NULL,
            is_lapsed INTEGER NOT NULL, state TEXT NOT NULL
        )"""
    )
    db.execute("CREATE INDEX progress_by_line ON progress (clone_id, line_id, at)")
    db.execute("CREATE INDEX progress_by_session ON progress (session)")
    db.execute("CREATE INDEX progress_open ON progress (clone_id, line_id) WHERE is_open")
