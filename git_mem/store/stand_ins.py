"""Lines whose rows a salvage could not save, and what their memories still say of them."""

from git_mem.frozen import Frozen
from git_mem.model import COMMIT_SOURCE, Project
from git_mem.store import lines
from git_mem.store.commits import FOR_GOOD
from git_mem.store.database import Store
from git_mem.store.lines import Line
from git_mem.store.projects import FAMILY
from git_mem.store.selection import TABLES


class Sighting(Frozen):
    """Where a line stood when one of its memories was made."""

    commit: str
    awaits: int
    is_own: bool  # the memory mirrors this commit, so the line made it


def unclaimed(store: Store, project: Project) -> list[Line]:
    """The project's lines that have lost their row or their clone, newest first."""
    sql = f"""SELECT id FROM lines WHERE project_id IN {FAMILY}
        AND (clone_id IS NULL AND gone_at NOTNULL AND tip IS NULL
            OR clone_id NOT IN (SELECT id FROM clones WHERE path NOTNULL) AND clone_id NOTNULL)"""
    return lines.with_ids(store, [row[0] for row in store.rows(sql, [project.id])])


def sightings(store: Store, line_id: int) -> list[Sighting]:
    """Oldest first. A commit that the trunk took before the line was recovered is still one."""
    memories = " UNION ALL ".join(
        f"""SELECT "commit", awaits, source, created_at, id FROM {table}
        WHERE line_id = ?1 AND "commit" NOTNULL AND (dropped IS NULL OR dropped = {FOR_GOOD})"""
        for table in TABLES
    )
    rows = store.rows(f"{memories} ORDER BY awaits, created_at, id", [line_id])
    return [Sighting(row[0], row[1], row[2] == COMMIT_SOURCE) for row in rows]
