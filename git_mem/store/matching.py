"""The memories that a search may return: a reader's selection, narrowed by a query's operators."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from git_mem.model import Filters, Ref, Scope
from git_mem.store import selection, words
from git_mem.store.database import EACH, Store, each
from git_mem.store.selection import TABLES, Clause


@dataclass(frozen=True)
class Has:
    """Holds at least one of these phrases."""

    phrases: tuple[str, ...]


@dataclass(frozen=True)
class Not:
    operand: Condition


@dataclass(frozen=True)
class AllOf:
    operands: tuple[Condition, ...]


@dataclass(frozen=True)
class AnyOf:
    operands: tuple[Condition, ...]


Condition = Has | Not | AllOf | AnyOf


@dataclass(frozen=True)
class Eligible:
    scope: Scope
    filters: Filters
    condition: Condition | None = None

    def holds(self, ref_sql: str) -> Clause:
        """The test of an SQL expression whose value is a Ref."""
        return self._narrowed(selection.holds(ref_sql, self.scope, self.filters), ref_sql)

    def sources(self) -> list[tuple[str, Clause]]:
        """For each table, its Ref and the `FROM … WHERE …` of its eligible rows, called `m`."""
        found = []
        for table in selection.tables(self.filters):
            ref = f"(m.id * 2 + {TABLES.index(table)})"
            sql, values = self._narrowed(selection.where(table, self.scope, self.filters), ref)
            found.append((ref, (f"FROM {table} m WHERE {sql}", values)))
        return found

    def _narrowed(self, clause: Clause, ref_sql: str) -> Clause:
        if self.condition is None:
            return clause
        return _joined(" AND ", [_compiled(self.condition, ref_sql), clause])


def every_ref(store: Store, eligible: Eligible) -> str:
    """The eligible Refs, with commas between. A row for each would take ten times as long."""
    lists = (
        store.rows(f"SELECT group_concat({ref}) {source}", values)[0][0]
        for ref, (source, values) in eligible.sources()
    )
    return ",".join(filter(None, lists))


def newest(store: Store, eligible: Eligible, limit: int) -> list[int]:
    found = [
        tuple(row)
        for ref, (source, values) in eligible.sources()
        for row in store.rows(
            f"SELECT m.created_at, {ref} {source} ORDER BY 1 DESC, m.id DESC LIMIT ?",
            [*values, limit],
        )
    ]
    return [ref for _, ref in sorted(found, reverse=True)[:limit]]


def stale_among(store: Store, refs: Iterable[int]) -> set[int]:
    return {
        Ref.of(row[0], summary=table == TABLES[1]).key
        for table, ids in selection.by_table(map(Ref.from_key, refs))
        for row in store.rows(
            f"SELECT id FROM {table} WHERE id IN {EACH} AND stale_reason IS NOT NULL", [each(ids)]
        )
    }


def _compiled(condition: Condition, ref_sql: str) -> Clause:
    match condition:
        case Has(phrases):
            # The unary plus keeps SQLite from running the outer search once for each of these.
            return f"+{ref_sql} IN (SELECT rowid FROM keywords(?))", [words.any_phrase(phrases)]
        case Not(operand):
            sql, values = _compiled(operand, ref_sql)
            return f"NOT {sql}", values
        case AllOf(operands) | AnyOf(operands):
            operator = " AND " if isinstance(condition, AllOf) else " OR "
            return _joined(operator, [_compiled(operand, ref_sql) for operand in operands])


def _joined(operator: str, clauses: list[Clause]) -> Clause:
    sql = operator.join(sql for sql, _ in clauses)
    return f"({sql})", [value for _, values in clauses for value in values]
