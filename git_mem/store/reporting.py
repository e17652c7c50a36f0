"""Finding memories by the commits, or the time, at which their work arrived."""

from collections.abc import Iterable
from dataclasses import replace

from git_mem.model import Filters, Memory, Scope
from git_mem.store import reading, selection
from git_mem.store.database import EACH, Store, each

_ADOPTED = "m.adoption_id IN (SELECT id FROM ledger WHERE {})"
# An imported adoption is dated by the import, not by the merge.
_SEEN_BETWEEN = "evidence != 'import' AND at BETWEEN ? AND ?"


def in_period(store: Store, scope: Scope, filters: Filters) -> list[Memory]:
    """Memories made between the filters' dates, and older ones whose branch landed then."""
    period = [filters.since or "", filters.until or "9999"]
    landed = _ADOPTED.format(_SEEN_BETWEEN)
    undated = replace(filters, since=None, until=None)
    return _select(store, scope, undated, f"m.created_at BETWEEN ? AND ? OR {landed}", period * 2)


def around_commits(
    store: Store, scope: Scope, filters: Filters, oids: Iterable[str], period: tuple[str, str]
) -> list[Memory]:
    """Memories made or adopted at these commits; where no commit is known, in the period."""
    listed = each(oids)
    adopted = _ADOPTED.format(f'"commit" IN {EACH} OR "commit" IS NULL AND {_SEEN_BETWEEN}')
    made = f'm."commit" IN {EACH} OR m."commit" IS NULL AND m.created_at BETWEEN ? AND ?'
    return _select(store, scope, filters, f"{made} OR {adopted}", [listed, *period] * 2)


def _select(
    store: Store, scope: Scope, filters: Filters, condition: str, values: list[str]
) -> list[Memory]:
    found = []
    for table in selection.tables(filters):
        sql, chosen = selection.where(table, scope, filters)
        found += reading.select(store, table, f"{sql} AND ({condition})", [*chosen, *values])
    return sorted(found, key=lambda memory: (memory.created_at, memory.ref))
