"""Renaming and merging projects. Only rows of `projects` change; a journal has what they were."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from git_mem import dates
from git_mem.frozen import Frozen
from git_mem.model import Project
from git_mem.store import projects
from git_mem.store.database import EACH, Store, each
from git_mem.store.projects import FAMILY
from git_mem.store.selection import OBSERVATIONS, SUMMARIES, TABLES, key_bit

RENAME, MERGE, SKIP = "rename", "merge", "skip"


class RenameStep(Frozen):
    action: str
    old: str
    new: str
    observations: int
    summaries: int
    note: str = ""

    def as_json(self) -> dict[str, object]:
        return {
            "action": self.action,
            "old": self.old,
            "new": self.new,
            "observations": self.observations,
            "summaries": self.summaries,
            "note": self.note,
        }


class _ProjectRow(Frozen):
    """The columns of `projects` that a renaming can change."""

    id: int
    name: str
    alias_of: int | None
    remote: str | None


class ProjectSize(Frozen):
    observations: int
    summaries: int
    is_repository: bool  # else only an import has named it


def size_of(store: Store, project: Project) -> ProjectSize:
    def count(table: str) -> int:
        sql = f"SELECT count(*) FROM {table} WHERE project_id IN {FAMILY}"
        return store.number(sql, [project.id])

    return ProjectSize(
        observations=count(OBSERVATIONS),
        summaries=count(SUMMARIES),
        is_repository=bool(count("clones") or project.remote),
    )


def has_source(store: Store, project: Project, source: str) -> bool:
    sql = f"SELECT 1 FROM {{}} WHERE project_id IN {FAMILY} AND +source = ? LIMIT 1"
    return any(store.row(sql.format(table), [project.id, source]) for table in TABLES)


def rename(store: Store, project: Project, name: str) -> None:
    """The project keeps its id, and its old name as an alias. `name` is free, or its own alias."""
    if name == project.name:
        return
    alias = store.number("SELECT id FROM projects WHERE name = ?", [name])
    if alias:
        store.update("projects", alias, name="")  # names are unique even for a moment
    store.update("projects", project.id, name=name)
    if alias:
        store.update("projects", alias, name=project.name)
    else:
        projects.add_alias(store, project, project.name)


def merge(store: Store, absorbed: Project, survivor: Project) -> None:
    store.run(f"UPDATE projects SET alias_of = ? WHERE id IN {FAMILY}", [survivor.id, absorbed.id])


@contextmanager
def journalled(store: Store, steps: Sequence[RenameStep]) -> Iterator[None]:
    """Record what the block does to the projects, as these steps. Use it in a transaction."""
    before = _snapshot(store)
    yield
    after = _snapshot(store)
    changed = {row.id for row in before - after}
    survivors = {row.alias_of for row in after if row.id in changed}
    saved = []
    for row in before:
        if row.id in changed or row.id in survivors:
            saved.append([row.id, row.name, row.alias_of, row.remote])
    store.insert(
        "renamings",
        at=dates.now(),
        steps=json.dumps([step.as_json() for step in steps]),
        before=json.dumps(saved),
        added=each({row.id for row in after} - {row.id for row in before}),
    )


def latest(store: Store) -> list[RenameStep]:
    """The steps of the renaming that `undo` would reverse."""
    row = store.row("SELECT steps FROM renamings ORDER BY id DESC LIMIT 1")
    if row is None:
        return []
    return [_step(saved) for saved in json.loads(row["steps"])]


def _step(saved: dict[str, Any]) -> RenameStep:
    return RenameStep(
        action=saved["action"],
        old=saved["old"],
        new=saved["new"],
        observations=saved["observations"],
        summaries=saved["summaries"],
        note=saved["note"],
    )


def undo(store: Store) -> None:
    """Reverse the latest renaming. Call it in a transaction."""
    (entry,) = store.rows("SELECT * FROM renamings ORDER BY id DESC LIMIT 1")
    before = []
    for number, name, alias_of, remote in json.loads(entry["before"]):
        before.append(_ProjectRow(id=number, name=name, alias_of=alias_of, remote=remote))
    survivors = {row.id: projects.get(store, row.id).id for row in before if row.alias_of is None}
    store.run(f"DELETE FROM projects WHERE id IN {EACH}", [entry["added"]])
    store.run(f"UPDATE projects SET name = uid WHERE id IN {EACH}", [each(r.id for r in before)])
    for row in before:
        store.update("projects", row.id, name=row.name, alias_of=row.alias_of)
        if row.remote is None:  # it may have been given that of the other repository
            store.update("projects", row.id, remote=None)
    for absorbed, survivor in survivors.items():
        if absorbed != survivor:
            _hand_back(store, absorbed, survivor)
    store.run("DELETE FROM renamings WHERE id = ?", [entry["id"]])


def _hand_back(store: Store, absorbed: int, survivor: int) -> None:
    """What was written in the meantime by its repositories, or under its names, is its own."""
    cloned = f"clone_id IN (SELECT id FROM clones WHERE project_id IN {FAMILY})"
    # Labels made in a repository have the survivor's name, so only an import's can match.
    labelled = f"""clone_id IS NULL AND substr(project, 1, instr(project || '/', '/') - 1) IN
        (SELECT name FROM projects WHERE id IN {FAMILY})"""
    theirs = f"project_id = ? AND ({cloned} OR {labelled})"
    values = [absorbed, survivor, absorbed, absorbed]
    for table in TABLES:
        refs = f"SELECT id * 2 + {key_bit(table)} FROM {table} WHERE {theirs}"
        store.run(f"UPDATE memory_files SET project_id = ? WHERE ref IN ({refs})", values)
        store.run(f"UPDATE {table} SET project_id = ? WHERE {theirs}", values)
    lines = f"SELECT line_id FROM {OBSERVATIONS} WHERE line_id IS NOT NULL AND project_id = ?"
    store.run(
        f"""UPDATE lines SET project_id = ? WHERE project_id = ?
        AND ({cloned} OR id IN ({lines} EXCEPT {lines}))""",
        [*values, survivor],
    )


def _snapshot(store: Store) -> set[_ProjectRow]:
    rows = store.rows("SELECT id, name, alias_of, remote FROM projects")
    return {_ProjectRow(row["id"], row["name"], row["alias_of"], row["remote"]) for row in rows}
