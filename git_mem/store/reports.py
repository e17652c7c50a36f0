"""The queries behind `report`, `why` and the viewer's chart."""

from collections.abc import Iterable

from git_mem.frozen import Frozen, replace
from git_mem.model import COMMIT_SOURCE, IMPORT, Filters, Memory, Project, Scope
from git_mem.store import reading, selection
from git_mem.store.database import EACH, Store, each
from git_mem.store.projects import FAMILY

_ADOPTED = "m.adoption_id IN (SELECT id FROM ledger WHERE {})"
# An imported adoption is dated by the import, not by the merge.
_SEEN_BETWEEN = f"evidence != '{IMPORT}' AND at BETWEEN ? AND ?"


class ActivityCount(Frozen):
    start: int  # of a quarter of an hour, in seconds since the epoch
    type: str
    memories: int


def by_quarter_hour(store: Store, scope: Scope, filters: Filters) -> list[ActivityCount]:
    """Oldest first. Every time zone's days begin on a quarter of an hour."""
    counts = []
    for table in selection.tables(filters):
        condition, values = selection.where(table, scope, filters)
        sql = f"""SELECT strftime('%s', m.created_at) / 900 * 900, m.type, count(*) FROM {table} m
            WHERE {condition} GROUP BY 1, 2"""
        counts += [ActivityCount(*row) for row in store.rows(sql, values)]
    return sorted(counts, key=lambda count: (count.start, count.type))


def in_period(store: Store, scope: Scope, filters: Filters) -> list[Memory]:
    """Memories made between the filters' dates, and older ones whose branch landed then."""
    period = [filters.since or "", filters.until or "9999"]
    landed = _ADOPTED.format(_SEEN_BETWEEN)
    undated = replace(filters, since=None, until=None)
    return _visible_where(
        store, scope, undated, f"m.created_at BETWEEN ? AND ? OR {landed}", period * 2
    )


def around_commits(
    store: Store, scope: Scope, filters: Filters, oids: Iterable[str], period: tuple[str, str]
) -> list[Memory]:
    """Memories made or adopted at these commits; where no commit is known, in the period."""
    listed = each(oids)
    adopted = _ADOPTED.format(f'"commit" IN {EACH} OR "commit" IS NULL AND {_SEEN_BETWEEN}')
    made = f'm."commit" IN {EACH} OR m."commit" IS NULL AND m.created_at BETWEEN ? AND ?'
    return _visible_where(store, scope, filters, f"{made} OR {adopted}", [listed, *period] * 2)


def _visible_where(
    store: Store, scope: Scope, filters: Filters, condition: str, values: list[str]
) -> list[Memory]:
    found = []
    for table in selection.tables(filters):
        sql, chosen = selection.where(table, scope, filters)
        found += reading.select(store, table, f"{sql} AND ({condition})", [*chosen, *values])
    return sorted(found, key=lambda memory: (memory.created_at, memory.ref))


def commits_behind(store: Store, turns: Iterable[Memory]) -> dict[int, Memory]:
    """By a turn's id, the memory of the commit for which it is shown."""
    shown_for = f"m.superseded_by IN {EACH} AND m.source = ? ORDER BY m.id"
    ids = each(turn.ref.id for turn in turns)
    found = reading.select(
        store, selection.table_for(summary=False), shown_for, [ids, COMMIT_SOURCE]
    )
    return {commit.superseded_by: commit for commit in found if commit.superseded_by}


def still_in_history(store: Store, oids: Iterable[str]) -> set[str]:
    """Those of these commits that have a memory, and were neither rewritten nor dropped."""
    rows = store.rows(
        f"""SELECT "commit" FROM observations WHERE "commit" IN {EACH} AND +source = ?
        AND (dropped IS NULL OR adoption_id IS NOT NULL)""",
        [each(oids), COMMIT_SOURCE],
    )
    return {row["commit"] for row in rows}


def tips_taken_by(store: Store, project: Project, commit: str) -> dict[int, str | None]:
    """Each line that this commit landed or squashed, with its tip then, if that is known."""
    rows = store.rows(
        f"""SELECT line_id, taken FROM (
            SELECT line_id, NULL AS taken, 0 AS seq FROM ledger
                WHERE "commit" = ?1 AND action = 'adopt'
            UNION ALL SELECT line_id, tip, seq FROM checkpoints
                WHERE verdict_commit = ?1 AND +verdict = 'landed' OR squashed_as = ?1
                OR id IN (SELECT checkpoint_id FROM carried WHERE "commit" = ?1)
        ) JOIN lines ON lines.id = line_id WHERE project_id IN {FAMILY} ORDER BY seq""",
        [commit, project.id],
    )
    return {row[0]: row[1] for row in rows}


def made_on(store: Store, line_id: int) -> list[Memory]:
    """A line's memories that are still shown, oldest first."""
    # A commit is still part of the line's history when the turn that made it is shown for it.
    shown = "m.line_id = ? AND m.archived_at IS NULL AND (m.superseded_by IS NULL OR m.source = ?)"
    found = reading.select_both(store, shown, [line_id, COMMIT_SOURCE])
    kept = (memory for memory in found if memory.dropped is None or memory.adoption)
    return sorted(kept, key=lambda memory: (memory.created_at, memory.ref))
