"""The memories that a search may return: a reader's selection, narrowed by a query's operators."""

from __future__ import annotations

from collections.abc import Iterable

from git_mem.frozen import Frozen
from git_mem.model import Filters, Scope
from git_mem.store import selection, words
from git_mem.store.database import Store, each
from git_mem.store.selection import Clause


class Has(Frozen):
    """Holds at least one of these phrases."""

    phrases: tuple[str, ...]


class Not(Frozen):
    operand: Condition


class AllOf(Frozen):
    operands: tuple[Condition, ...]


class AnyOf(Frozen):
    operands: tuple[Condition, ...]


Condition = Has | Not | AllOf | AnyOf


class Eligible(Frozen):
    scope: Scope
    filters: Filters
    condition: Condition | None = None

    def holds(self, ref_sql: str) -> Clause:
        """The test of an SQL expression whose value is a `Ref.key`."""
        return self._narrowed(selection.holds(ref_sql, self.scope, self.filters), ref_sql)

    def sources(self) -> list[tuple[str, Clause]]:
        """For each table, the key and the `FROM … WHERE …` of its eligible rows, called `m`."""
        found = []
        for table in selection.tables(self.filters):
            ref = selection.key_sql(table)
            sql, values = self._narrowed(selection.where(table, self.scope, self.filters), ref)
            found.append((ref, (f"FROM {table} m WHERE {sql}", values)))
        return found

    def _narrowed(self, clause: Clause, ref_sql: str) -> Clause:
        if self.condition is None:
            return clause
        return _joined(" AND ", [_compiled(self.condition, ref_sql), clause])


def every_ref(store: Store, eligible: Eligible) -> str:
    """The eligible keys, with commas between. A row for each would take ten times as long."""
    lists = []
    for key, (source, values) in eligible.sources():
        keys = store.rows(f"SELECT group_concat({key}) {source}", values)[0][0]
        if keys:
            lists.append(keys)
    return ",".join(lists)


def newest(store: Store, eligible: Eligible, limit: int) -> list[int]:
    found = []
    for key, (source, values) in eligible.sources():
        sql = f"SELECT m.created_at, {key} {source} ORDER BY 1 DESC, m.id DESC LIMIT ?"
        found += [tuple(row) for row in store.rows(sql, [*values, limit])]
    found.sort(reverse=True)
    return [key for _, key in found[:limit]]


def stale_among(store: Store, keys: Iterable[int]) -> set[int]:
    """The index spares reading their rows, which are scattered."""
    asked = each(keys)
    stale: set[int] = set()
    for table in selection.TABLES:
        sql = f"""SELECT value FROM json_each(?) CROSS JOIN {table} m INDEXED BY {table}_stale
            ON m.id = value / 2 AND value = {selection.key_sql(table)}
            WHERE stale_reason IS NOT NULL"""
        stale.update(row[0] for row in store.rows(sql, [asked]))
    return stale


def _compiled(condition: Condition, ref_sql: str) -> Clause:
    match condition:
        case Has(phrases):
            # The unary plus keeps SQLite from running the outer search once for each of these.
            return f"+{ref_sql} IN (SELECT rowid FROM keywords(?))", [words.any_phrase(phrases)]
        case Not(operand):
            sql, values = _compiled(operand, ref_sql)
            return f"NOT {sql}", values
        case AllOf(operands):
            return _joined(" AND ", [_compiled(operand, ref_sql) for operand in operands])
        case AnyOf(operands):
            return _joined(" OR ", [_compiled(operand, ref_sql) for operand in operands])


def _joined(operator: str, clauses: list[Clause]) -> Clause:
    sql, values = selection.joined(operator, clauses)
    return f"({sql})", values
