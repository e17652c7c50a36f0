"""Lines: each is one life of a branch, or of a detached worktree."""

import os
from collections.abc import Iterable

from git_mem import dates, paths
from git_mem.frozen import Frozen
from git_mem.model import Project
from git_mem.store.database import EACH, Row, Store, each
from git_mem.store.projects import FAMILY
from git_mem.text import new_uid, storable

TEAMMATES_CLONE = "sync-"  # followed by the project's uid


class Line(Frozen):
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
    made_from: int | None  # a line without commits, whose memories go with this one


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
    """The project's lines of this name, newest first. Where git takes any case, so does this."""
    if paths.ignores_case():
        sql = f"SELECT DISTINCT name FROM lines WHERE project_id IN {FAMILY}"
        name = paths.spelled_as(name, [row[0] for row in store.rows(sql, [project.id])])
    return _select(store, f"name = ? AND project_id IN {FAMILY}", [storable(name), project.id])


def alive(store: Store, clone_id: int) -> list[Line]:
    return _select(store, "clone_id = ? AND gone_at IS NULL", [clone_id])


def without_checkpoints(store: Store, clone_id: int) -> list[Line]:
    """The clone's live branches that have no commit of their own."""
    idle = "NOT EXISTS (SELECT 1 FROM checkpoints WHERE line_id = lines.id)"
    condition = f"clone_id = ? AND gone_at IS NULL AND worktree IS NULL AND {idle}"
    return _select(store, condition, [clone_id])


def offshoots(store: Store, line_id: int) -> list[Line]:
    """The lines that were made from this one, however indirectly."""
    made = """WITH RECURSIVE made(id) AS (SELECT id FROM lines WHERE made_from = ?
        UNION SELECT l.id FROM lines l JOIN made ON l.made_from = made.id) SELECT id FROM made"""
    return _select(store, f"id IN ({made})", [line_id])


def origins(store: Store, line_ids: Iterable[int]) -> set[int]:
    """The lines that these were made from, however indirectly."""
    sql = f"""WITH RECURSIVE origin(id) AS (SELECT made_from FROM lines WHERE id IN {EACH}
        UNION SELECT made_from FROM lines JOIN origin USING (id))
        SELECT id FROM origin WHERE id NOTNULL"""
    return {row[0] for row in store.rows(sql, [each(line_ids)])}


def carrying(store: Store, line_ids: Iterable[int]) -> list[Line]:
    """The lines that have held some of these lines' work."""
    carriers = f"""SELECT carrier.line_id FROM checkpoints held
        CROSS JOIN carried ON checkpoint_id = held.id
        CROSS JOIN checkpoints carrier ON carrier.id = carrier_id WHERE held.line_id IN {EACH}"""
    return _select(store, f"id IN ({carriers})", [each(line_ids)])


def of_project(store: Store, project: Project) -> list[Line]:
    return _select(store, f"project_id IN {FAMILY}", [project.id])


def received(store: Store, project: Project) -> list[Line]:
    """Teammates' lines, which belong to a clone that stands for all of theirs."""
    theirs = f"SELECT id FROM clones WHERE uid GLOB '{TEAMMATES_CLONE}*'"
    return _select(store, f"clone_id IN ({theirs}) AND +project_id IN {FAMILY}", [project.id])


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
        made_from=row["made_from"],
    )
