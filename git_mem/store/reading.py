"""Turning rows into memories."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from git_mem.errors import NotFoundError
from git_mem.frozen import replace
from git_mem.model import Filters, Memory, Ref, Scope
from git_mem.store import columns, selection
from git_mem.store.database import EACH, Store, each

_SELECT = """
    SELECT m.*, l.how, l.evidence, l."commit" AS landed_commit, l.via, l.at AS adopted_at
    FROM {} m LEFT JOIN ledger l ON l.id = m.adoption_id WHERE {}
"""
_PAGE = 1000


def get(store: Store, refs: Iterable[Ref]) -> list[Memory]:
    """Those of `refs` that exist, in the order asked for, whoever may see them."""
    wanted = list(refs)
    found = {}
    for table, ids in selection.by_table(wanted):
        for memory in select(store, table, f"m.id IN {EACH}", [each(ids)]):
            found[memory.ref] = memory
    return [found[ref] for ref in wanted if ref in found]


def require(store: Store, refs: Iterable[Ref]) -> list[Memory]:
    """`get`, for ids that a user gave."""
    wanted = list(dict.fromkeys(refs))
    found = get(store, wanted)
    missing = set(wanted) - {memory.ref for memory in found}
    if missing:
        names = ", ".join(str(ref) for ref in sorted(missing))
        raise NotFoundError(f"there is no memory {names}; `git mem log` lists them")
    return found


def with_uids(store: Store, uids: Iterable[str]) -> list[Memory]:
    return select_both(store, f"m.uid IN {EACH}", [each(uids)])


def listed(
    store: Store,
    scope: Scope,
    filters: Filters,
    limit: int,
    offset: int = 0,
    *,
    oldest_first: bool = False,
    beyond: Memory | None = None,
) -> list[Memory]:
    """Memories by time, newest first; with `beyond`, only those that come after it.

    A list of retired memories alone begins with the latest to be archived.
    """
    by_archiving = not (filters.current or oldest_first or beyond)
    order = "ASC" if oldest_first else "DESC"
    further = ">" if oldest_first else "<"
    found = []
    for table, part in product(selection.tables(filters), _by_project(scope)):
        sql, values = selection.where(table, part, filters)
        if beyond:
            key = selection.key_sql(table)
            sql += f" AND m.created_at {further}= ? AND (m.created_at != ? OR {key} {further} ?)"
            values += [beyond.created_at, beyond.created_at, beyond.ref.key]
        sql += " ORDER BY m.archived_at DESC," if by_archiving else " ORDER BY"
        sql += f" m.created_at {order}, m.id {order} LIMIT ?"
        found += select(store, table, sql, [*values, limit + offset])
    found.sort(key=lambda memory: (memory.created_at, memory.ref), reverse=not oldest_first)
    if by_archiving:
        found.sort(key=lambda memory: memory.archived_at or "", reverse=True)
    return found[offset : offset + limit]


def everything(store: Store, projects: Sequence[int] | None) -> Iterator[Memory]:
    """Every memory of `projects`, hidden ones too, in the order they were stored."""
    condition = f"m.id > ? ORDER BY m.id LIMIT {_PAGE}"
    values = []
    if projects is not None:
        condition = f"+m.project_id IN {EACH} AND {condition}"
        values.append(each(projects))
    for table in selection.TABLES:
        page = select(store, table, condition, [*values, 0])
        while page:
            yield from page
            page = select(store, table, condition, [*values, page[-1].id])


def select(store: Store, table: str, condition: str, values: Sequence[object]) -> list[Memory]:
    """For the store's own modules: the memories whose row `m` meets an SQL condition."""
    rows = store.rows(_SELECT.format(table, condition), values)
    if not rows:
        return []
    # A Row searches its columns for each name, which is slow for a table as wide as these.
    names = rows[0].keys()
    return [columns.memory_in(dict(zip(names, row, strict=True))) for row in rows]


def select_both(store: Store, condition: str, values: Sequence[object]) -> list[Memory]:
    """`select`, from the observations and then from the summaries."""
    found = []
    for table in selection.TABLES:
        found += select(store, table, condition, values)
    return found


def _by_project(scope: Scope) -> list[Scope]:
    """An index gives one project's memories in order of time, while those of two must be sorted."""
    if scope.projects is None:
        return [scope]
    return [replace(scope, projects=(number,)) for number in scope.projects]
