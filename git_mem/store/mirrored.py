"""Notes that mirror the files of a folder. The keys of one folder's notes have one prefix."""

from git_mem.model import Memory, Project
from git_mem.store import reading
from git_mem.store.database import Store
from git_mem.store.projects import FAMILY
from git_mem.store.selection import OBSERVATIONS


def notes(store: Store, project: Project, prefix: str) -> list[Memory]:
    own = f"m.received_from IS NULL AND +m.project_id IN {FAMILY}"
    condition = f"m.key > ? AND m.key < ? AND {own}"
    return reading.select(store, OBSERVATIONS, condition, [prefix, f"{prefix}~", project.id])


def state(store: Store, project: Project, prefix: str) -> str | None:
    """A digest of the folder as it was last mirrored. None if it had no files."""
    sql = "SELECT state FROM mirrored_folders WHERE project_id = ? AND prefix = ?"
    row = store.row(sql, [project.id, prefix])
    return row[0] if row else None


def save_state(store: Store, project: Project, prefix: str, digest: str | None) -> None:
    store.run("REPLACE INTO mirrored_folders VALUES (?, ?, ?)", [project.id, prefix, digest])
