"""The keys of memories that might bear on a file or a commit. Each query reads a bounded number."""

import json
from collections.abc import Sequence

from git_mem import dates
from git_mem.git.blame import Author
from git_mem.model import (
    COMMIT,
    COMMIT_SOURCE,
    FOREIGN,
    LESSON,
    NOTE,
    RULE,
    TURN,
    Filters,
    Memory,
    Project,
    Scope,
)
from git_mem.store import reports, selection
from git_mem.store.database import EACH, Store, each, marks
from git_mem.store.projects import FAMILY

_MOST_OF_A_COMMIT = 30
_MOST_OF_A_CONVERSATION = 40
_MOST_BEFORE = 8
_MOST_LESSONS = 500
_MOST_NEW_NOTES = 200
_IS_A_GOTCHA = """instr(m.concepts, '"gotcha"') > 0"""
_IS_STANDING = f"(m.type = 'decision' OR {_IS_A_GOTCHA})"
_BY_STANDING = f"{_IS_A_GOTCHA} DESC, m.type = 'decision' DESC"
_IS_A_NOTE = f"m.kind != '{TURN}' AND (m.kind NOT IN ('{COMMIT}', '{FOREIGN}') OR {_IS_STANDING})"
_CURRENT = Filters()


def visible(
    store: Store, scope: Scope, keys: Sequence[int], limit: int, path: str | None = None
) -> list[int]:
    """The first of `keys` that are observations in view; with `path`, only those about it."""
    test, values = selection.holds("given.value", scope, _CURRENT)
    if path is not None:
        test = f"{_is_about('given.value', scope)} AND {test}"
        values = [*(scope.projects or ()), path, *values]
    sql = f"SELECT value FROM json_each(?) given WHERE {test} LIMIT ?"
    return [row[0] for row in store.rows(sql, [each(keys), *values, limit])]


def latest_about(store: Store, scope: Scope, path: str, limit: int) -> list[int]:
    """The last stored first, whoever may see them."""
    projects = scope.projects or ()
    sql = f"""SELECT ref FROM memory_files WHERE project_id IN ({marks(projects)}) AND path = ?
        ORDER BY ref DESC LIMIT ?"""
    return [row[0] for row in store.rows(sql, [*projects, path, limit])]


def notes_about(store: Store, scope: Scope, path: str, limit: int) -> list[int]:
    """The notes of a file that are in view: gotchas, decisions and the rest, each newest first."""
    projects = scope.projects or ()
    in_view, values = selection.where(selection.OBSERVATIONS, scope, _CURRENT)
    # One sort would read every memory of a busy file. An index picks out those that come first,
    # and the others are already in order.
    keys: list[int] = []
    for index, wanted, order in (
        ("INDEXED BY observations_standing", _IS_STANDING, f"{_BY_STANDING}, ref DESC"),
        ("", f"NOT {_IS_STANDING}", "ref DESC"),
    ):
        sql = f"""SELECT ref FROM memory_files f CROSS JOIN observations m {index} ON m.id = ref / 2
            WHERE f.project_id IN ({marks(projects)}) AND path = ? AND ref % 2 = 0
            AND {wanted} AND {_IS_A_NOTE} AND {in_view} ORDER BY {order} LIMIT ?"""
        keys += [row[0] for row in store.rows(sql, [*projects, path, *values, limit - len(keys)])]
    return keys


def has_a_note(store: Store, keys: Sequence[int]) -> bool:
    """Whether any of them is one, whoever may see it."""
    sql = f"""SELECT 1 FROM json_each(?) given CROSS JOIN observations m ON m.id = value / 2
        WHERE value % 2 = 0 AND {_IS_A_NOTE} LIMIT 1"""
    return store.row(sql, [each(keys)]) is not None


def lesson_concepts(store: Store, scope: Scope) -> dict[int, list[str]]:
    """Of the lessons that have any, by key, whoever may see them."""
    projects = scope.projects or ()
    sql = f"""SELECT id * 2, concepts FROM observations INDEXED BY observations_lessons
        WHERE lesson NOTNULL AND project_id IN ({marks(projects)}) AND kind = ?
        AND concepts != '[]' AND superseded_by IS NULL ORDER BY id DESC LIMIT {_MOST_LESSONS}"""
    return {row[0]: json.loads(row[1]) for row in store.rows(sql, [*projects, LESSON])}


def notes_after(store: Store, last_id: int) -> list[int]:
    """The later notes that hold on every branch, whoever may see them, newest first."""
    sql = f"""SELECT id * 2 FROM observations WHERE id > ? AND +line_id IS NULL
        AND +kind IN (?, ?, ?) ORDER BY id DESC LIMIT {_MOST_NEW_NOTES}"""
    return [row[0] for row in store.rows(sql, [last_id, NOTE, RULE, LESSON])]


def around(store: Store, scope: Scope, memory: Memory) -> list[int]:
    """What is in view of the conversation that `memory` was captured from, in order."""
    sql = """SELECT id * 2 FROM observations WHERE session = ? AND kind IN (?, ?)
        ORDER BY created_at, id"""
    keys = [row[0] for row in store.rows(sql, [memory.session, TURN, RULE])]
    if memory.ref.key not in keys:
        return []
    place = keys.index(memory.ref.key)
    return visible(store, scope, keys[max(place - _MOST_BEFORE, 0) :], _MOST_OF_A_CONVERSATION)


def oldest_time(store: Store, project: Project) -> str:
    sql = f"""SELECT min((SELECT min(created_at) FROM observations WHERE project_id = family.id))
        FROM {FAMILY} family"""
    return str(store.rows(sql, [project.id])[0][0] or dates.now())


def behind_commit(store: Store, project: Project, author: Author, path: str) -> list[int]:
    """A commit's own memory, and the notes on `path` or on no file that were made with its work."""
    # A rebased commit has a new id, but keeps its time and subject.
    # An agent's commit gives way to the turn that made it.
    own = store.rows(
        f"""SELECT coalesce(superseded_by, id) AS id, line_id FROM observations
        WHERE +source = ? AND observations.id IN (
            SELECT id FROM observations WHERE "commit" = ? UNION
            SELECT id FROM observations
            WHERE project_id IN {FAMILY} AND created_at = ? AND title = ?
        )""",
        [COMMIT_SOURCE, author.commit, project.id, dates.from_epoch(author.time), author.subject],
    )
    lines = {row["line_id"] for row in own if row["line_id"]}
    squashed = reports.tips_taken_by(store, project, author.commit).keys() - lines
    about_file = "EXISTS (SELECT 1 FROM memory_files WHERE ref = m.id * 2 AND +path = ?)"
    about_none = "m.files_read = '[]' AND m.files_modified = '[]'"
    notes = store.rows(
        f"""SELECT id FROM observations m WHERE id IN (
            SELECT id FROM observations WHERE line_id IN {EACH} UNION
            SELECT id FROM observations WHERE line_id IN {EACH} AND +source != ? UNION
            SELECT id FROM observations WHERE "commit" IN (?, ?) AND +source != ?
        ) AND ({about_file} OR line_id IN {EACH} AND {about_none})
        ORDER BY source = ?, id DESC LIMIT {_MOST_OF_A_COMMIT}""",
        [
            *(each(squashed), each(lines), COMMIT_SOURCE),
            *(author.commit, author.parent, COMMIT_SOURCE),
            *(path, each(lines | squashed), COMMIT_SOURCE),
        ],
    )
    return [row["id"] * 2 for row in (*own, *notes)]


def _is_about(key_sql: str, scope: Scope) -> str:
    """Takes the scope's projects, and then a path."""
    return f"""EXISTS (SELECT 1 FROM memory_files
        WHERE project_id IN ({marks(scope.projects or ())}) AND path = ? AND ref = {key_sql})"""
