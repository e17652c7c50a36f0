"""What a clone's branches do to files, as their checkpoints have it, and what has just landed."""

from collections.abc import Iterable

from git_mem.frozen import Frozen
from git_mem.model import COMMIT, TURN, Project, Ref
from git_mem.store.database import EACH, Store, each
from git_mem.store.projects import FAMILY

_MOST_ACCOUNTS = 10
# The checkpoint `c` at the tip of each live line `l`, with its paths `p`. Takes a clone and a time.
_AT_TIPS = """FROM lines l CROSS JOIN checkpoints c ON c.id = (
        SELECT max(id) FROM checkpoints WHERE tip = l.tip AND +line_id = l.id)
    CROSS JOIN checkpoint_paths p ON p.checkpoint_id = c.id
    WHERE l.clone_id = ? AND l.gone_at IS NULL AND c.verdict IS NULL AND c.seen_at >= ?"""
# The file as it was in the last work that `c` only builds on: another branch's, or what has landed.
_INHERITED = """SELECT q.after FROM (
        SELECT checkpoint_id AS id FROM carried WHERE carrier_id = c.id
        UNION ALL SELECT id FROM checkpoints WHERE line_id = l.id AND +verdict = 'landed'
    ) held CROSS JOIN checkpoints e USING (id)
    CROSS JOIN checkpoint_paths q ON q.checkpoint_id = e.id AND q.path = p.path
    WHERE q.before = p.before AND (e.verdict = 'landed'
        OR (SELECT gone_at FROM lines WHERE id = e.line_id) IS NULL)
    ORDER BY e.id DESC LIMIT 1"""


class TipChange(Frozen):
    """The entries are a tree's: a mode and a blob, or nothing."""

    line_id: int
    name: str
    seq: int
    tip: str
    path: str
    forked: str  # the entry where the line left the trunk
    before: str  # the one that its own commits started from
    after: str


class LandedChange(Frozen):
    line_id: int
    name: str
    seq: int
    commit: str
    at: float  # when that was found
    path: str


def of_file(store: Store, clone_id: int, path: str, since: float) -> list[TipChange]:
    """Of the lines that have moved since then, the latest first."""
    sql = f"""SELECT l.id, l.name, c.seq, c.tip, p.path, p.before,
        coalesce(({_INHERITED}), p.before), p.after {_AT_TIPS} AND p.path = ?
        ORDER BY c.time DESC, c.id DESC"""
    return [TipChange(*row) for row in store.rows(sql, [clone_id, since, path])]


def lines_by_path(store: Store, clone_id: int, since: float) -> dict[str, int]:
    """How many of those lines change each file."""
    sql = f"SELECT p.path, count(*) {_AT_TIPS} GROUP BY p.path"
    return {row[0]: row[1] for row in store.rows(sql, [clone_id, since])}


def edited_paths(store: Store, clone_id: int, since: float) -> list[str]:
    """The files that those lines change, and neither add nor delete."""
    sql = f"SELECT DISTINCT p.path {_AT_TIPS} AND p.before != '' AND p.after != ''"
    return [row[0] for row in store.rows(sql, [clone_id, since])]


def entry_at(store: Store, change: TipChange, seq: int) -> str | None:
    """The file at an earlier checkpoint of the line, unless the line has been rebased since."""
    sql = """SELECT after FROM checkpoints c CROSS JOIN checkpoint_paths ON checkpoint_id = c.id
        WHERE line_id = ? AND seq = ? AND path = ? AND before = ? ORDER BY remote LIMIT 1"""
    row = store.row(sql, [change.line_id, seq, change.path, change.forked])
    return str(row[0]) if row else None


def landed_since(
    store: Store, project: Project, since: float, paths: Iterable[str]
) -> list[LandedChange]:
    """Oldest first. What an earlier landing of the same line brought is not brought again."""
    rows = store.rows(
        f"""SELECT l.id, l.name, c.seq, c.verdict_commit, c.landed_at, p.path
        FROM checkpoints c INDEXED BY checkpoints_by_landed_at
        CROSS JOIN lines l ON l.id = c.line_id
        CROSS JOIN checkpoint_paths p ON p.checkpoint_id = c.id
        WHERE c.landed_at > ? AND l.project_id IN {FAMILY} AND +p.path IN {EACH} AND NOT EXISTS (
            SELECT 1 FROM checkpoints e CROSS JOIN checkpoint_paths q ON q.checkpoint_id = e.id
            WHERE e.line_id = l.id AND e.seq < c.seq AND +e.verdict = 'landed'
            AND e.verdict_commit != c.verdict_commit AND q.path = p.path AND q.after = p.after
        ) ORDER BY c.seq, c.id""",
        [since, project.id, each(paths)],
    )
    return [LandedChange(*row) for row in rows]


def live_lines(store: Store, project: Project) -> list[int]:
    """In any clone on this machine."""
    sql = f"""SELECT id FROM lines
        WHERE clone_id NOTNULL AND gone_at IS NULL AND project_id IN {FAMILY}"""
    return [row[0] for row in store.rows(sql, [project.id])]


def accounts_of(
    store: Store, project: Project, line_id: int | None, names: Iterable[str]
) -> list[Ref]:
    """A line's latest turns and commits that changed a file, newest first. None is the trunk.

    A file that was moved has several `names`.
    """
    sql = f"""SELECT DISTINCT m.id FROM memory_files f CROSS JOIN observations m ON m.id = ref / 2
        WHERE f.project_id IN {FAMILY} AND path IN {EACH} AND ref % 2 = 0 AND line_id IS ?
        AND kind IN (?, ?) AND dropped IS NULL AND archived_at IS NULL
        AND EXISTS (SELECT 1 FROM json_each(m.files_modified) WHERE value IN {EACH})
        ORDER BY ref DESC LIMIT {_MOST_ACCOUNTS}"""
    listed = each(names)
    rows = store.rows(sql, [project.id, listed, line_id, TURN, COMMIT, listed])
    return [Ref.of(row[0]) for row in rows]


def has_turn_of(store: Store, line_id: int, session: str) -> bool:
    sql = "SELECT 1 FROM observations WHERE line_id = ? AND +session = ?"
    return store.row(sql, [line_id, session]) is not None
