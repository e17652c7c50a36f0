"""Lessons, and doubts about what people wrote."""

import json
from collections.abc import Iterable

from git_mem.frozen import Frozen
from git_mem.lesson import Lesson
from git_mem.model import Memory, Project, Ref
from git_mem.store import reading, writing
from git_mem.store.database import EACH, Store, each
from git_mem.store.projects import FAMILY
from git_mem.store.selection import OBSERVATIONS


class Doubt(Frozen):
    """A model's reason to think that a memory which it may not change is wrong."""

    id: int
    about: Ref
    source: Ref  # the turn that raised it
    text: str


def of_project(store: Store, project: Project) -> list[Memory]:
    """On every branch, hidden ones too, oldest first."""
    every = f"SELECT id FROM {OBSERVATIONS} WHERE lesson NOTNULL AND project_id IN {FAMILY}"
    return reading.select(store, OBSERVATIONS, f"m.id IN ({every}) ORDER BY m.id", [project.id])


def citing(store: Store, uids: Iterable[str]) -> list[Ref]:
    rows = store.rows(
        f"""SELECT DISTINCT m.id FROM {OBSERVATIONS} m INDEXED BY observations_lessons,
            json_each(lesson, '$.citations')
        WHERE lesson NOTNULL AND json_extract(value, '$.uid') IN {EACH}""",
        [each(uids)],
    )
    return [Ref.of(row[0]) for row in rows]


def save(store: Store, ref: Ref, lesson: Lesson | None) -> None:
    writing.mark(store, [ref], lesson=lesson and json.dumps(lesson.as_json()))


def add_doubt(store: Store, run_id: int, about: Ref, source: Ref, text: str) -> None:
    """It takes the place of an earlier one about the same memory."""
    store.run("DELETE FROM doubts WHERE observation_id = ?", [about.id])
    store.insert("doubts", observation_id=about.id, source_id=source.id, run_id=run_id, text=text)


def doubts(store: Store, project: Project) -> list[Doubt]:
    rows = store.rows(
        f"""SELECT d.id, observation_id, source_id, text FROM doubts d
        CROSS JOIN observations m ON m.id = source_id WHERE +m.project_id IN {FAMILY} ORDER BY 1""",
        [project.id],
    )
    return [Doubt(row[0], Ref.of(row[1]), Ref.of(row[2]), row[3]) for row in rows]


def settle_doubts(store: Store, about: Ref) -> None:
    store.run("DELETE FROM doubts WHERE observation_id = ?", [about.id])
