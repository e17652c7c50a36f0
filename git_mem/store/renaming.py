"""Renaming and merging projects. Only rows of `projects` change; a journal has what they were."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from git_mem import dates
from git_mem.model import Project
from git_mem.store import projects
from git_mem.store.database import EACH, Store, each
from git_mem.store.projects import FAMILY
from git_mem.store.selection import TABLES

RENAME, MERGE, SKIP = "rename", "merge", "skip"


@dataclass(frozen=True)
class RenameStep:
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


@dataclass(frozen=True)
class ProjectSize:
    observations: int
    summaries: int
    is_repository: bool  # else only an import has named it


def size_of(store: Store, project: Project) -> ProjectSize:
    observations, summaries, clones = (
        store.number(f"SELECT count(*) FROM {table} WHERE project_id IN {FAMILY}", [project.id])
        for table in (*TABLES, "clones")
    )
    return ProjectSize(observations, summaries, bool(clones or project.remote))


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
    changed = {row[0] for row in before if row not in after}
    changed |= {row[2] for row in after if row[0] in changed}
    store.insert(
        "renamings",
        at=dates.now(),
        steps=json.dumps([step.as_json() for step in steps]),
        before=json.dumps([row for row in before if row[0] in changed]),
        added=each({row[0] for row in after} - {row[0] for row in before}),
    )


def latest(store: Store) -> list[RenameStep]:
    """The steps of the renaming that `undo` would reverse."""
    row = store.row("SELECT steps FROM renamings ORDER BY id DESC LIMIT 1")
    return [RenameStep(**step) for step in json.loads(row[0])] if row else []


def undo(store: Store) -> None:
    """Reverse the latest renaming. Call it in a transaction."""
    (entry,) = store.rows("SELECT * FROM renamings ORDER BY id DESC LIMIT 1")
    before = json.loads(entry["before"])
    parted = [(row[0], projects.get(store, row[0]).id) for row in before if row[2] is None]
    store.run(f"DELETE FROM projects WHERE id IN {EACH}", [entry["added"]])
    store.run(f"UPDATE projects SET name = uid WHERE id IN {EACH}", [each(r[0] for r in before)])
    for number, name, alias_of, remote in before:
        store.update("projects", number, name=name, alias_of=alias_of)
        if remote is None:  # it may have been given that of the other repository
            store.update("projects", number, remote=None)
    for absorbed, survivor in parted:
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
    for bit, table in enumerate(TABLES):
        refs = f"SELECT id * 2 + {bit} FROM {table} WHERE {theirs}"
        store.run(f"UPDATE memory_files SET project_id = ? WHERE ref IN ({refs})", values)
        store.run(f"UPDATE {table} SET project_id = ? WHERE {theirs}", values)
    lines = f"SELECT line_id FROM {TABLES[0]} WHERE line_id IS NOT NULL AND project_id = ?"
    store.run(
        f"""UPDATE lines SET project_id = ? WHERE project_id = ?
        AND ({cloned} OR id IN ({lines} EXCEPT {lines}))""",
        [*values, survivor],
    )


def _snapshot(store: Store) -> set[tuple[object, ...]]:
    return {tuple(row) for row in store.rows("SELECT id, name, alias_of, remote FROM projects")}
