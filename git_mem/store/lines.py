"""Lines: each is one life of a branch, or of a detached worktree."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from git_mem import dates
from git_mem.model import Project
from git_mem.store.database import EACH, Row, Store, each
from git_mem.store.projects import FAMILY
from git_mem.text import new_uid, storable


class Line(NamedTuple):
    id: int
    uid: str
    project_id: int
    clone_id: int | None  # None if it is known only from an import
    name: str
    worktree: str | None  # a detached worktree's git directory
    tip: str | None
    undone_seq: int  # the user has overruled the landing of checkpoints up to this one
    created_at: str
    gone_at: str | None


def create(
    store: Store,
    project_id: int,
    name: str,
    *,
    clone_id: int | None = None,
    worktree: str | None = None,
    uid: str | None = None,
) -> Line:
    line_id = store.insert(
        "lines",
        uid=uid or new_uid(),
        project_id=project_id,
        clone_id=clone_id,
        name=storable(name),
        worktree=worktree and os.fsencode(worktree),
        created_at=dates.now(),
    )
    return get(store, line_id)


def change(store: Store, line: Line, **columns: object) -> Line:
    store.update("lines", line.id, **columns)
    return get(store, line.id)


def get(store: Store, line_id: int) -> Line:
    return _select(store, "id = ?", [line_id])[0]


def with_ids(store: Store, ids: Iterable[int]) -> list[Line]:
    return _select(store, f"id IN {EACH}", [each(ids)])


def with_uid(store: Store, uid: str | None) -> Line | None:
    found = _select(store, "uid = ?", [uid])
    return found[0] if found else None


def named(store: Store, project: Project, name: str) -> list[Line]:
    """The project's lines of this name, newest first."""
    return _select(store, f"name = ? AND project_id IN {FAMILY}", [storable(name), project.id])


def alive(store: Store, clone_id: int) -> list[Line]:
    return _select(store, "clone_id = ? AND gone_at IS NULL", [clone_id])


def of_project(store: Store, project: Project) -> list[Line]:
    return _select(store, f"project_id IN {FAMILY}", [project.id])


def imported(store: Store, project: Project, name: str) -> Line:
    """The line for memories that an import says, by name alone, were made on a branch."""
    for line in named(store, project, name):
        if line.clone_id is None:
            return line
    return create(store, project.id, name)


def _select(store: Store, condition: str, values: list[object]) -> list[Line]:
    rows = store.rows(f"SELECT * FROM lines WHERE {condition} ORDER BY id DESC", values)
    return [_line(row) for row in rows]


def _line(row: Row) -> Line:
    return Line(
        id=row["id"],
        uid=row["uid"],
        project_id=row["project_id"],
        clone_id=row["clone_id"],
        name=row["name"],
        worktree=os.fsdecode(row["worktree"]) if row["worktree"] else None,
        tip=row["tip"],
        undone_seq=row["undone_seq"],
        created_at=row["created_at"],
        gone_at=row["gone_at"],
    )
