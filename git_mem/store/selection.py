"""The one SQL predicate for which memories a reader gets.

Listing, keyword search and vector search all use it, so they cannot disagree.
"""

from collections.abc import Iterable, Iterator

from git_mem.model import COMMIT_SOURCE, SUMMARY, Filters, Ref, Scope
from git_mem.store.database import EACH, Store, each, marks

# Indexed by whether a memory is a summary, which is also the last bit of its Ref.
TABLES = ("observations", "session_summaries")

Clause = tuple[str, list[object]]


def table_of(ref: Ref) -> str:
    return TABLES[ref.is_summary]


def by_table(refs: Iterable[Ref]) -> list[tuple[str, list[int]]]:
    ids: dict[str, list[int]] = {}
    for ref in refs:
        ids.setdefault(table_of(ref), []).append(ref.id)
    return list(ids.items())


def tables(filters: Filters) -> list[str]:
    """The tables that can hold a match."""
    observations = not filters.types or set(filters.types) != {SUMMARY}
    summaries = filters.summaries or SUMMARY in filters.types
    return [
        table for table, wanted in zip(TABLES, (observations, summaries), strict=True) if wanted
    ]


def where(table: str, scope: Scope, filters: Filters) -> Clause:
    """The condition on a row of `table`, which the query must call `m`."""
    clauses = [*_scope(scope), *_filters(table, scope, filters)]
    return " AND ".join(sql for sql, _ in clauses), [v for _, values in clauses for v in values]


def holds(ref_sql: str, scope: Scope, filters: Filters) -> Clause:
    """The same condition, on an SQL expression whose value is a Ref."""
    tests, parameters = [], []
    for table in tables(filters):
        sql, values = where(table, scope, filters)
        row = f"SELECT 1 FROM {table} m WHERE m.id = {ref_sql} / 2 AND {sql}"
        tests.append(f"({ref_sql} % 2 = {TABLES.index(table)} AND EXISTS ({row}))")
        parameters += values
    return f"({' OR '.join(tests)})", parameters


def count(store: Store, scope: Scope, filters: Filters) -> int:
    clauses = ((table, *where(table, scope, filters)) for table in tables(filters))
    return sum(store.number(f"SELECT count(*) FROM {t} m WHERE {sql}", v) for t, sql, v in clauses)


def _scope(scope: Scope) -> Iterator[Clause]:
    yield "m.dropped IS NULL", []
    if scope.projects is not None:
        yield f"m.project_id IN ({marks(scope.projects)})", [*scope.projects]
    if scope.only_lines:
        yield f"m.line_id IN {EACH}", [each(scope.only_lines)]
    elif not scope.unmerged:
        visible = "m.line_id IS NULL OR m.merged_into_project IS NOT NULL OR m.line_id = ?"
        visible += " OR m.line_id = ? AND m.awaits <= ?" * len(scope.contained)
        yield f"({visible})", [scope.own_line, *(n for pair in scope.contained for n in pair)]


def _filters(table: str, scope: Scope, filters: Filters) -> Iterator[Clause]:
    if not filters.retired:
        yield "m.archived_at IS NULL AND m.superseded_by IS NULL", []
    if not filters.stale:
        yield "m.stale_reason IS NULL", []
    if not filters.commits:
        yield "m.source != ?", [COMMIT_SOURCE]
    if filters.types and table == TABLES[0]:
        yield f"m.type IN ({marks(filters.types)})", [*filters.types]
    if filters.concepts:
        concepts = f"SELECT 1 FROM json_each(m.concepts) WHERE value IN ({marks(filters.concepts)})"
        yield f"EXISTS ({concepts})", [*filters.concepts]
    if filters.only is not None:
        yield f"m.id IN {EACH}", [each(ref.id for ref in filters.only if table_of(ref) == table)]
    if filters.since:
        yield "m.created_at >= ?", [filters.since]
    if filters.until:
        yield "m.created_at <= ?", [filters.until]
    if filters.files and "." not in filters.files:
        yield _about(table, scope, filters.files)


def _about(table: str, scope: Scope, paths: tuple[str, ...]) -> Clause:
    projects = "SELECT id FROM projects" if scope.projects is None else marks(scope.projects)
    files = (
        f"SELECT ref / 2 FROM memory_files WHERE project_id IN ({projects}) "
        f"AND ref % 2 = {TABLES.index(table)} AND "
    )
    tests: list[Clause] = []
    for path in paths:
        # "0" follows "/", so this range is everything inside the folder.
        tests += [("path = ?", [path]), ("path > ? AND path < ?", [f"{path}/", f"{path}0"])]
        if "*" in path or "?" in path:
            tests.append(("path GLOB ?", [path]))
    sql = " UNION ALL ".join(files + test for test, _ in tests)
    return f"m.id IN ({sql})", [
        v for _, values in tests for v in (*(scope.projects or ()), *values)
    ]
