"""Format 2: superseding that waits for a branch to land."""

from sqlite_utils import Database

_TABLES = ("observations", "session_summaries")
_HAS_LANDED = "({0}.line_id IS NULL OR {0}.merged_into_project IS NOT NULL)"


def upgrade(db: Database) -> None:
    db.execute(
        """CREATE TABLE successions (
            ref INTEGER, successor INTEGER, PRIMARY KEY (ref, successor)
        ) WITHOUT ROWID"""
    )
    db.execute("CREATE INDEX successions_by_successor ON successions (successor)")
    for bit, table in enumerate(_TABLES):
        # What format 1 superseded stays so, and returns if its successor is ever withdrawn.
        db.execute(
            f"""INSERT INTO successions SELECT m.id * 2 + {bit}, s.id FROM {table} m
            JOIN observations s ON s.id = m.superseded_by WHERE s.source IN ('manual', 'mcp')"""
        )
    db.execute(
        f"""CREATE TRIGGER successor_moved
        AFTER UPDATE OF merged_into_project, line_id ON observations
        WHEN {_HAS_LANDED.format("NEW")} != {_HAS_LANDED.format("OLD")}
        BEGIN {_settle()} END"""
    )


def _settle() -> str:
    """What `store.successions` does when a succession is added or removed."""
    statements = []
    for bit, table in enumerate(_TABLES):
        statements.append(
            f"""UPDATE {table} SET superseded_by = (
                SELECT max(s.id) FROM successions JOIN observations s ON s.id = successor
                WHERE ref = {table}.id * 2 + {bit} AND {_HAS_LANDED.format("s")}
            ) WHERE id IN (
                SELECT ref / 2 FROM successions WHERE successor = NEW.id AND ref % 2 = {bit}
            );"""
        )
    return "\n".join(statements)
