"""Which turns `learn` has read, and what each of its runs changed."""

import json
from collections.abc import Mapping, Sequence

from git_mem import dates
from git_mem.frozen import Frozen
from git_mem.model import NOTE, RULE, TURN, Memory, Project, Ref
from git_mem.store import reading
from git_mem.store.database import Store
from git_mem.store.projects import FAMILY
from git_mem.store.selection import OBSERVATIONS

ADDED, CONFIRMED, CORRECTED = "added", "confirmed", "corrected"
DROPPED, DOUBTED = "dropped", "doubted"
_IS_CURRENT = "m.archived_at IS NULL AND m.superseded_by IS NULL"


class Revision(Frozen):
    action: str
    ref: Ref
    citations: int = 0  # how many the lesson had before it was confirmed


class LearningRun(Frozen):
    id: int
    at: str
    changes: Sequence[Revision]


def unread(store: Store, project: Project, *, with_undone: bool) -> list[tuple[Memory, int]]:
    """This user's captured memories that have turns left to read, each with how many were read."""
    rows = store.rows(
        f"""SELECT id, read FROM (
            SELECT m.id, m.turns, m.created_at, coalesce((SELECT max(turns) FROM learned_turns
                WHERE observation_id = m.id AND NOT (undone AND ?)), 0) AS read
            FROM observations m WHERE m.project_id IN {FAMILY} AND m.source != 'git'
            AND m.kind = ? AND m.session IS NOT NULL AND m.received_from IS NULL AND {_IS_CURRENT}
        ) WHERE json_array_length(turns) > read ORDER BY created_at, id""",
        [with_undone, project.id, TURN],
    )
    memories = reading.get(store, (Ref.of(row["id"]) for row in rows))
    return list(zip(memories, (row["read"] for row in rows), strict=True))


def peoples_notes(store: Store, project: Project, limit: int) -> list[Memory]:
    """The pins, and then the latest notes and rules."""
    condition = f"""m.project_id IN {FAMILY} AND m.source != 'git' AND {_IS_CURRENT}
        AND (m.kind IN (?, ?) OR m.pinned_by IS NOT NULL)
        ORDER BY m.pinned_by IS NULL, m.id DESC LIMIT ?"""
    return reading.select(store, OBSERVATIONS, condition, [project.id, NOTE, RULE, limit])


def begin_run(store: Store, project: Project) -> int:
    return store.insert("learning_runs", project_id=project.id, at=dates.now())


def note_progress(
    store: Store, run_id: int, read: Mapping[Ref, int], changes: Sequence[Revision]
) -> None:
    """`changes` are all of the run's so far."""
    store.run_many(
        "REPLACE INTO learned_turns (observation_id, run_id, turns) VALUES (?, ?, ?)",
        [(ref.id, run_id, turns) for ref, turns in read.items()],
    )
    saved = [{"action": c.action, "id": c.ref.id, "citations": c.citations} for c in changes]
    store.update("learning_runs", run_id, changes=json.dumps(saved))


def last_run(store: Store, project: Project) -> LearningRun | None:
    sql = f"SELECT * FROM learning_runs WHERE project_id IN {FAMILY} ORDER BY id DESC LIMIT 1"
    row = store.row(sql, [project.id])
    if row is None:
        return None
    saved = json.loads(row["changes"])
    changes = [Revision(each["action"], Ref.of(each["id"]), each["citations"]) for each in saved]
    return LearningRun(row["id"], row["at"], changes)


def remove_run(store: Store, run: LearningRun) -> None:
    """Its turns are then unread for the user, and still read for the worker."""
    store.run("UPDATE learned_turns SET undone = 1 WHERE run_id = ?", [run.id])
    store.run("DELETE FROM doubts WHERE run_id = ?", [run.id])
    store.run("DELETE FROM learning_runs WHERE id = ?", [run.id])
