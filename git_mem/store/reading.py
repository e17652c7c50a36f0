"""Turning rows into memories."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields

from git_mem.errors import NotFoundError
from git_mem.model import COMMIT_SOURCE, LIST_FIELDS, Adoption, Filters, Memory, Ref, Scope
from git_mem.store import selection
from git_mem.store.database import EACH, Row, Store, each

_FIELDS = frozenset(field.name for field in fields(Memory))
_SELECT = """
    SELECT m.*, l.how, l.evidence, l."commit" AS landed_commit, l.via, l.at AS adopted_at
    FROM {} m LEFT JOIN ledger l ON l.id = m.adoption_id WHERE {}
"""
_PAGE = 1000
_LATEST_ENTRIES = 200


def get(store: Store, refs: Iterable[Ref]) -> list[Memory]:
    """Those of `refs` that exist, in the order asked for, whoever may see them."""
    wanted = list(refs)
    found = {
        memory.ref: memory
        for table, ids in selection.by_table(wanted)
        for memory in select(store, table, f"m.id IN {EACH}", [each(ids)])
    }
    return [found[ref] for ref in wanted if ref in found]


def require(store: Store, refs: Iterable[Ref]) -> list[Memory]:
    """`get`, for ids that a user gave."""
    wanted = list(dict.fromkeys(refs))
    found = get(store, wanted)
    if missing := set(wanted) - {memory.ref for memory in found}:
        names = ", ".join(str(ref) for ref in sorted(missing))
        raise NotFoundError(f"there is no memory {names}; `git mem log` lists them")
    return found


def with_uids(store: Store, uids: Iterable[str]) -> list[Memory]:
    values = [each(uids)]
    return [m for t in selection.TABLES for m in select(store, t, f"m.uid IN {EACH}", values)]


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
    """Memories by time, newest first; with `beyond`, only those that come after it."""
    order, further = ("ASC", ">") if oldest_first else ("DESC", "<")
    found = []
    for table in selection.tables(filters):
        sql, values = selection.where(table, scope, filters)
        if beyond:
            ref = f"m.id * 2 + {selection.TABLES.index(table)}"
            sql += f" AND m.created_at {further}= ? AND (m.created_at != ? OR {ref} {further} ?)"
            values += [beyond.created_at, beyond.created_at, beyond.ref.key]
        sql += f" ORDER BY m.created_at {order}, m.id {order} LIMIT ?"
        found += select(store, table, sql, [*values, limit + offset])
    found.sort(key=lambda memory: (memory.created_at, memory.ref), reverse=not oldest_first)
    return found[offset : offset + limit]


def everything(store: Store, projects: Sequence[int] | None) -> Iterator[Memory]:
    """Every memory of `projects`, hidden ones too, in the order they were stored."""
    chosen = "1" if projects is None else f"+m.project_id IN {EACH}"
    values = [] if projects is None else [each(projects)]
    for table in selection.TABLES:
        sql, last = f"{chosen} AND m.id > ? ORDER BY m.id LIMIT {_PAGE}", 0
        while page := select(store, table, sql, [*values, last]):
            yield from page
            last = page[-1].id


def select(store: Store, table: str, condition: str, values: Sequence[object]) -> list[Memory]:
    """For the store's own modules: the memories whose row `m` meets an SQL condition."""
    return [_memory(row) for row in store.rows(_SELECT.format(table, condition), values)]


def _memory(row: Row) -> Memory:
    values = {name: value for name, value in zip(row.keys(), row, strict=True) if name in _FIELDS}
    values |= {name: tuple(json.loads(row[name])) for name in LIST_FIELDS}
    values |= {name: bool(row[name]) for name in ("local", "vetoed")}
    adoption = row["how"] and Adoption(
        how=row["how"],
        evidence=row["evidence"],
        commit=row["landed_commit"],
        via=row["via"],
        at=row["adopted_at"],
    )
    return Memory(**values, adoption=adoption)


def adopted_since(
    store: Store, scope: Scope, filters: Filters, since: str, limit: int
) -> list[Memory]:
    """Observations, however old: notes before commits, and the latest adoption first."""
    table = selection.TABLES[0]
    visible, values = selection.where(table, scope, filters)
    # CROSS JOIN makes SQLite start from the few ledger entries, not from the project's memories.
    chosen = f"""SELECT m.id
        FROM (SELECT * FROM ledger ORDER BY id DESC LIMIT {_LATEST_ENTRIES}) entry
        CROSS JOIN {table} m INDEXED BY {table}_by_adoption_id ON m.adoption_id = entry.id
        WHERE entry.at >= ? AND entry.evidence != 'import' AND {visible}
        ORDER BY m.source = ?, entry.id DESC, m.id DESC LIMIT ?"""
    rows = store.rows(chosen, [since, *values, COMMIT_SOURCE, limit])
    return get(store, (Ref.of(row[0]) for row in rows))
