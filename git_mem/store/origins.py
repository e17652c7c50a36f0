"""From a commit back to the lines whose work it holds."""

from git_mem.model import Memory, Project
from git_mem.store import reading
from git_mem.store.database import Store
from git_mem.store.projects import FAMILY
from git_mem.store.selection import TABLES


def tips_taken_by(store: Store, project: Project, commit: str) -> dict[int, str | None]:
    """Each line that this commit landed or squashed, with its tip then, if that is known."""
    rows = store.rows(
        f"""SELECT line_id, taken FROM (
            SELECT line_id, NULL AS taken, 0 AS seq FROM ledger
                WHERE "commit" = ?1 AND action = 'adopt'
            UNION ALL SELECT line_id, tip, seq FROM checkpoints
                WHERE verdict_commit = ?1 AND +verdict = 'landed' OR squashed_as = ?1
                OR id IN (SELECT checkpoint_id FROM carried WHERE "commit" = ?1)
        ) JOIN lines ON lines.id = line_id WHERE project_id IN {FAMILY} ORDER BY seq""",
        [commit, project.id],
    )
    return {row[0]: row[1] for row in rows}


def made_on(store: Store, line_id: int) -> list[Memory]:
    """A line's memories that are still shown, oldest first."""
    shown = "m.line_id = ? AND m.archived_at IS NULL AND m.superseded_by IS NULL"
    found = [memory for t in TABLES for memory in reading.select(store, t, shown, [line_id])]
    kept = (memory for memory in found if memory.dropped is None or memory.adoption)
    return sorted(kept, key=lambda memory: (memory.created_at, memory.ref))
