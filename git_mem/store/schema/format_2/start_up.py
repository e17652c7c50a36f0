"""Format 2: what an agent's start needs."""

from sqlite_utils import Database

# SQLite uses the index only for this very expression, which `store.start_up` repeats.
_WORTH = """CASE
    WHEN source = 'git' AND type = 'decision' AND (title LIKE 'adr%' OR title LIKE 'decision%')
        THEN 5
    WHEN source = 'git' THEN 7
    WHEN source = 'claude-mem' OR substr(key, 1, 5) = 'turn:' THEN CASE
        WHEN type = 'decision' THEN 5
        WHEN type = 'discovery' AND files_modified = '[]' AND facts = '[]'
            AND NOT instr(concepts, '"gotcha"') THEN 8
        ELSE 6 END
    WHEN type = 'decision' OR instr(concepts, '"gotcha"')
        THEN CASE WHEN source IN ('manual', 'mcp') THEN 1 ELSE 3 END
    WHEN source IN ('manual', 'mcp') THEN 2
    ELSE 4 END"""
_TEXT = ("title", "subtitle", "narrative", "facts")
_SUMMARY_TEXT = (*_TEXT, "request", "investigated", "learned", "completed", "next_steps")


def upgrade(db: Database) -> None:
    db.execute(
        f"CREATE INDEX observations_by_worth ON observations (project_id, {_WORTH}, created_at)"
    )
    _keep_rules_as_pinned(db, "observations", _TEXT)
    _keep_rules_as_pinned(db, "session_summaries", _SUMMARY_TEXT)


def _keep_rules_as_pinned(db: Database, table: str, columns: tuple[str, ...]) -> None:
    """A later turn or a sync may rewrite a memory, and the user has not pinned the new words."""
    changed = " OR ".join(f"NEW.{column} != OLD.{column}" for column in columns)
    db.execute(
        f"""CREATE TRIGGER {table}_rule_rewritten AFTER UPDATE OF {", ".join(columns)} ON {table}
        WHEN NEW.pinned_here AND ({changed})
        BEGIN UPDATE {table} SET pinned_here = 0 WHERE id = NEW.id; END"""
    )
