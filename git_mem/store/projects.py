"""Projects, and the clones in which they have been seen."""

import os

from git_mem.frozen import Frozen
from git_mem.git import gitdir
from git_mem.model import PERSONAL_ID, Project
from git_mem.store.database import Row, Store
from git_mem.text import new_uid, storable

# Takes a project's id. Its memories may be filed under any project that became an alias of it.
FAMILY = "(SELECT id FROM projects WHERE coalesce(alias_of, id) = ?)"


class Clone(Frozen):
    id: int
    uid: str
    project_id: int
    path: str | None  # its common git directory; None if it is known only from an import

    @property
    def folder(self) -> str:
        """The folder that outlasts its linked worktrees."""
        return gitdir.main_folder(self.path or "")


def normalise_name(name: str) -> str:
    lower = storable(name).lower().replace("-", "_")
    return "".join("_" if character.isspace() else character for character in lower).strip("_")


def get(store: Store, project_id: int) -> Project:
    project = _find(store, "id", project_id)
    if project is None:
        raise LookupError(f"no project has the id {project_id}")
    return project


def with_uid(store: Store, uid: str) -> Project | None:
    return _find(store, "uid", uid)


def with_remote(store: Store, remote: str) -> Project | None:
    return _find(store, "remote", storable(remote))


def remotes(store: Store) -> list[tuple[str, Project]]:
    """The main remote that each clone had when it was last reconciled, and the clone's project."""
    rows = store.rows(
        """SELECT json_extract(seen, '$.remote'), project_id FROM clones
        WHERE path IS NOT NULL AND json_valid(seen) ORDER BY id"""
    )
    return [(row[0], get(store, row[1])) for row in rows if isinstance(row[0], str)]


def named(store: Store, name: str, *, exactly: bool = False) -> Project | None:
    """The project that has, or once had, this name; else the one with its normal spelling."""
    found = _find(store, "name", storable(name))
    if found or exactly:
        return found
    return _find(store, "name", normalise_name(name))


def every(store: Store) -> list[Project]:
    rows = store.rows(
        "SELECT * FROM projects WHERE alias_of IS NULL AND id != ? ORDER BY name", [PERSONAL_ID]
    )
    return [_project(row) for row in rows]


def family(store: Store, project: Project) -> tuple[int, ...]:
    return tuple(row[0] for row in store.rows(f"SELECT id FROM {FAMILY}", [project.id]))


def create(store: Store, name: str, remote: str | None = None, uid: str | None = None) -> Project:
    """A new project, numbered (`shop_2`) if the name is taken."""
    label = storable(name)
    number = 1
    while named(store, label, exactly=True):
        number += 1
        label = f"{storable(name)}_{number}"
    remote = remote and storable(remote)
    return get(store, store.insert("projects", uid=uid or new_uid(), name=label, remote=remote))


def aliases(store: Store, project: Project) -> list[str]:
    rows = store.rows("SELECT name FROM projects WHERE alias_of = ?", [project.id])
    return [row["name"] for row in rows]


def add_alias(store: Store, project: Project, name: str) -> None:
    """Let `name`, unless it is taken, stand for the project."""
    if not named(store, name, exactly=True):
        store.insert("projects", uid=new_uid(), name=storable(name), alias_of=project.id)


def set_remote(store: Store, project: Project, remote: str) -> None:
    store.update("projects", project.id, remote=storable(remote))


def clone_with_uid(store: Store, uid: str) -> Clone | None:
    found = _clones(store, "uid = ?", [uid])
    return found[0] if found else None


def clones(store: Store, project: Project | None = None) -> list[Clone]:
    """The clones of a project, or of all, that were set up with this store."""
    if project is None:
        return _clones(store, "path IS NOT NULL", [])
    return _clones(store, f"path IS NOT NULL AND project_id IN {FAMILY}", [project.id])


def save_clone(store: Store, uid: str, project: Project, path: str | None) -> Clone:
    # A new clone may be one whose row was lost in a salvage, which left a stand-in.
    store.run(
        """INSERT INTO clones (uid, project_id, path, went_back)
        VALUES (?1, ?2, ?3, EXISTS (SELECT 1 FROM clones WHERE went_back AND path IS NULL))
        ON CONFLICT (uid) DO UPDATE SET path = coalesce(excluded.path, path)""",
        [uid, project.id, path and os.fsencode(path)],
    )
    return _clones(store, "uid = ?", [uid])[0]


def start_afresh(store: Store, clone: Clone, project: Project) -> None:
    """Make a clone a new one, of another project. Its past stays, as that of a deleted clone."""
    store.update("clones", clone.id, uid=new_uid(), path=None)
    save_clone(store, clone.uid, project, clone.path)


def clone_uid(store: Store, clone_id: int | None) -> str | None:
    row = store.row("SELECT uid FROM clones WHERE id = ?", [clone_id])
    return row["uid"] if row else None


def _find(store: Store, column: str, value: object) -> Project | None:
    row = store.row(
        f"""SELECT p.* FROM projects found
        JOIN projects p ON p.id = coalesce(found.alias_of, found.id)
        WHERE found.{column} = ? ORDER BY found.id""",
        [value],
    )
    return _project(row) if row else None


def _project(row: Row) -> Project:
    return Project(id=row["id"], uid=row["uid"], name=row["name"], remote=row["remote"])


def _clones(store: Store, condition: str, values: list[object]) -> list[Clone]:
    rows = store.rows(f"SELECT id, uid, project_id, path FROM clones WHERE {condition}", values)
    return [_clone(row) for row in rows]


def _clone(row: Row) -> Clone:
    path = os.fsdecode(row["path"]) if row["path"] else None
    return Clone(id=row["id"], uid=row["uid"], project_id=row["project_id"], path=path)
