"""The queries behind `adoption.dead_ends`."""

from git_mem.model import Project
from git_mem.store.database import Store, json_list
from git_mem.store.projects import FAMILY


def gone(store: Store, project: Project) -> dict[int, str]:
    """By id, the names of lines that have ended, unless their work lives on in one that has not."""
    # A line that ended before it was seen, as in an old transcript, may well have landed.
    rows = store.rows(
        f"""SELECT id, name FROM lines l WHERE project_id IN {FAMILY} AND gone_at IS NOT NULL
        AND (tip IS NOT NULL OR NOT EXISTS (
            SELECT 1 FROM observations WHERE line_id = l.id AND files_modified != '[]'
        )) AND id NOT IN (
            SELECT held.line_id FROM lines living
            CROSS JOIN checkpoints carrier ON carrier.line_id = living.id
            CROSS JOIN carried ON carrier_id = carrier.id
            CROSS JOIN checkpoints held ON held.id = checkpoint_id WHERE living.gone_at IS NULL
        )""",
        [project.id],
    )
    return {row["id"]: row["name"] for row in rows}


def without_changes(store: Store, clone_id: int) -> dict[int, str]:
    """By id, the names of a clone's live branches that have no commit of their own."""
    rows = store.rows(
        """SELECT id, name FROM lines l WHERE clone_id = ? AND gone_at IS NULL AND worktree IS NULL
        AND NOT EXISTS (SELECT 1 FROM checkpoints WHERE line_id = l.id)""",
        [clone_id],
    )
    return {row["id"]: row["name"] for row in rows}


def files_modified(store: Store, line_id: int) -> set[str]:
    """The files inside the repository that a line's memories say were changed."""
    paths: set[str] = set()
    for (listed,) in store.rows(
        "SELECT files_modified FROM observations WHERE line_id = ?", [line_id]
    ):
        paths.update(path for path in json_list(listed) if isinstance(path, str))
    return {path for path in paths if path and not path.startswith(("/", "../"))}
