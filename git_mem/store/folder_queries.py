"""Observations by the folder that their files are in."""

from collections.abc import Collection, Iterable

from git_mem.frozen import Frozen
from git_mem.model import LESSON, Filters, Scope
from git_mem.store import selection
from git_mem.store.columns import history_in
from git_mem.store.database import EACH, Row, Store, each
from git_mem.store.selection import Clause
from git_mem.store.start_up import TALK, WORTH, WRITTEN_LESSON

_MANY = 2000  # ranking so many takes as long as finding their newest among 100,000
_CANDIDATES_PER_ROW = 10
_CURRENT = Filters(stale=False, personal=False)
_MAY_LEAVE = f"""NOT m.local AND (m.kind != '{LESSON}' OR m.pinned_here OR m.received_from NOTNULL
    OR json_extract(m.lesson, '$.accepted'))"""


class Headline(Frozen):
    id: int
    type: str
    title: str
    created_at: str
    tokens: int
    worth: int  # one of those in `start_up`
    author: str | None = None
    is_received: bool = False  # it came from a remote
    is_pinned: bool = False
    is_unmerged: bool = False
    is_stale: bool = False


def headlines(
    store: Store, scope: Scope, folder: str, limit: int, *, private: bool
) -> list[Headline]:
    """The newest `limit` of each kind of memory about `folder`, or a file directly in it.

    Without `private`, local memories and lessons that await acceptance stay out.
    """
    visible, values = selection.where("observations", scope, _CURRENT)
    about, given = _about(store, scope, folder, limit)
    sql = f"""
        WITH about AS (
            {about}
        ), ranked AS (
            SELECT m.id, row_number() OVER (
                PARTITION BY m.type, {WORTH}, m.pinned_by IS NULL
                ORDER BY m.created_at DESC, m.id DESC
            ) AS place
            FROM about CROSS JOIN observations m USING (id) WHERE (? OR {_MAY_LEAVE}) AND {visible}
        )
        SELECT id, type, title, created_at, tokens, {WORTH} AS worth, author, received_from,
            pinned_by, line_id, merged_into_project, history
        FROM ranked CROSS JOIN observations USING (id) WHERE place <= ?"""
    return [_headline(row) for row in store.rows(sql, [*given, private, *values, limit])]


def _about(store: Store, scope: Scope, folder: str, limit: int) -> Clause:
    """The ids of the folder's memories. Of a great many, the pins and the newest of each worth."""
    # "0" follows "/", so the range is one scan of the key: the folder, and all that is inside it.
    inside = "path >= ? AND path < ? AND (path = ? OR path > ? AND NOT instr(substr(path, ?), '/'))"
    bounds: list[object] = [folder, f"{folder}0", folder, f"{folder}/", len(folder) + 2]
    mentions = f"FROM memory_files WHERE project_id IN {EACH} AND {inside} AND ref % 2 = 0"
    projects = each(scope.projects or ())
    given: list[object] = [projects, *bounds]
    if store.number(f"SELECT count(*) FROM (SELECT 1 {mentions} LIMIT {_MANY})", given) < _MANY:
        return f"SELECT DISTINCT ref / 2 AS id {mentions}", given
    visible, values = selection.where("observations", scope, _CURRENT)
    is_about = f"EXISTS (SELECT 1 FROM memory_files WHERE ref = m.id * 2 AND {inside})"
    pins = f"SELECT id FROM observations m WHERE pinned_by IS NOT NULL AND {is_about}"
    # CASE has SQLite read the rows of the folder's memories alone, and not of all that it passes.
    newest = f"""SELECT * FROM (SELECT id FROM observations m WHERE project_id IN {EACH}
        AND {WORTH} = ? AND CASE WHEN {is_about} THEN {visible} END
        ORDER BY created_at DESC, id DESC LIMIT ?)"""
    parts: list[Clause] = [(pins, bounds)]
    for worth in range(WRITTEN_LESSON, TALK + 1):
        parts.append((newest, [projects, worth, *bounds, *values, limit * _CANDIDATES_PER_ROW]))
    return selection.joined(" UNION ", parts)


def _headline(row: Row) -> Headline:
    author, remote = row["author"], row["received_from"]
    for correction in history_in(row["history"]):
        if "title" in correction.fields and correction.received_from:
            author, remote = correction.author, correction.received_from
    return Headline(
        id=row["id"],
        type=row["type"],
        title=row["title"],
        created_at=row["created_at"],
        tokens=row["tokens"],
        worth=row["worth"],
        author=author,
        is_received=remote is not None,
        is_pinned=row["pinned_by"] is not None,
        is_unmerged=row["line_id"] is not None and row["merged_into_project"] is None,
    )


def fingerprints(store: Store, scope: Scope, ids: Iterable[int]) -> dict[int, str]:
    """For those of `ids` that a block may show, a value that changes with their text."""
    visible, values = selection.where("observations", scope, _CURRENT)
    sql = f"""SELECT m.id, substr(m.fingerprint, 1, 8) FROM json_each(?) asked
        CROSS JOIN observations m ON m.id = asked.value WHERE {visible}"""
    return {row[0]: row[1] for row in store.rows(sql, [each(ids), *values])}


def files_of(store: Store, ids: Iterable[int]) -> list[tuple[int, str]]:
    sql = f"SELECT ref / 2, path FROM memory_files WHERE ref IN {EACH} ORDER BY ref, path"
    return [(row[0], row[1]) for row in store.rows(sql, [each(2 * number for number in ids)])]


def pinned(store: Store) -> list[int]:
    rows = store.rows("SELECT id FROM observations WHERE pinned_by IS NOT NULL")
    return sorted(row[0] for row in rows)


def edits(store: Store) -> int:
    """A number that changes whenever an observation is edited."""
    return store.number("SELECT sum(length(history)) FROM observations WHERE history != '[]'")


def erased(store: Store, ids: Iterable[int]) -> set[int]:
    sql = "SELECT value FROM json_each(?) WHERE value NOT IN (SELECT id FROM observations)"
    return {row[0] for row in store.rows(sql, [each(ids)])}


def newest(store: Store) -> tuple[int, int]:
    """The ids of the last observation and the last ledger entry."""
    return (
        store.number("SELECT max(id) FROM observations"),
        store.number("SELECT max(id) FROM ledger"),
    )


def lines_ruled_on(store: Store, after: int) -> set[int]:
    """The lines that were adopted or withdrawn after the ledger entry `after`."""
    rows = store.rows("SELECT line_id FROM ledger WHERE id > ? AND +line_id IS NOT NULL", [after])
    return {row[0] for row in rows}


def every_path(store: Store, scope: Scope) -> list[str]:
    sql = f"SELECT DISTINCT path FROM memory_files WHERE project_id IN {EACH}"
    return [row[0] for row in store.rows(sql, [each(scope.projects or ())])]


def paths_of(
    store: Store,
    scope: Scope,
    ids: Collection[int],
    *,
    lines: Collection[int] = (),
    after: int | None = None,
) -> list[str]:
    """The files of the observations `ids`, of those on `lines`, and of any newer than `after`.

    What a memory on those lines supersedes comes and goes with it, so it is among them.
    """
    sql = f"""
        WITH chosen(id) AS (
            SELECT id FROM observations WHERE id > ?
            UNION SELECT id FROM observations WHERE line_id IN {EACH}
            UNION SELECT ref / 2 FROM successions CROSS JOIN observations s ON s.id = successor
                WHERE ref % 2 = 0 AND s.line_id IN {EACH}
            UNION SELECT value FROM json_each(?)
        )
        SELECT DISTINCT path FROM chosen CROSS JOIN memory_files ON ref = chosen.id * 2
        WHERE +project_id IN {EACH}"""
    values = [after, each(lines), each(lines), each(ids), each(scope.projects or ())]
    return [row[0] for row in store.rows(sql, values)]
