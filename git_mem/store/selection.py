"""The one SQL predicate for which memories a reader gets.

Listing, keyword search and vector search all use it, so they cannot disagree.
"""

from collections.abc import Iterable, Iterator

from git_mem.model import COMMIT_SOURCE, PERSONAL_ID, SUMMARY, Filters, Ref, Scope
from git_mem.store.database import EACH, Store, each, marks

OBSERVATIONS = "observations"
SUMMARIES = "session_summaries"
TABLES = (OBSERVATIONS, SUMMARIES)

Clause = tuple[str, list[object]]


def table_for(*, summary: bool) -> str:
    return SUMMARIES if summary else OBSERVATIONS


def table_of(ref: Ref) -> str:
    return table_for(summary=ref.is_summary)


def ref_in(table: str, row_id: int) -> Ref:
    return Ref.of(row_id, summary=table == SUMMARIES)


def key_bit(table: str) -> int:
    """The last bit of `Ref.key` for the memories in `table`."""
    return 1 if table == SUMMARIES else 0


def key_sql(table: str) -> str:
    """`Ref.key` for a row of `table`, which the query must call `m`."""
    return f"(m.id * 2 + {key_bit(table)})"


EVERY_KEY = " UNION ALL ".join(f"SELECT {key_sql(table)} AS ref FROM {table} m" for table in TABLES)


def joined(operator: str, clauses: Iterable[Clause]) -> Clause:
    parts = []
    values: list[object] = []
    for sql, its_values in clauses:
        parts.append(sql)
        values += its_values
    return operator.join(parts), values


def by_table(refs: Iterable[Ref]) -> list[tuple[str, list[int]]]:
    ids: dict[str, list[int]] = {}
    for ref in refs:
        ids.setdefault(table_of(ref), []).append(ref.id)
    return list(ids.items())


def tables(filters: Filters) -> list[str]:
    """The tables that can hold a match."""
    found = []
    if set(filters.types) != {SUMMARY}:
        found.append(OBSERVATIONS)
    if filters.summaries or SUMMARY in filters.types:
        found.append(SUMMARIES)
    return found


def where(table: str, scope: Scope, filters: Filters) -> Clause:
    """The condition on a row of `table`, which the query must call `m`."""
    return joined(" AND ", [*_scope(scope), *_filters(table, scope, filters)])


def holds(ref_sql: str, scope: Scope, filters: Filters) -> Clause:
    """The same condition, on an SQL expression whose value is a `Ref.key`."""
    tests = []
    for table in tables(filters):
        sql, values = where(table, scope, filters)
        row = f"SELECT 1 FROM {table} m WHERE m.id = {ref_sql} / 2 AND {sql}"
        tests.append((f"({ref_sql} % 2 = {key_bit(table)} AND EXISTS ({row}))", values))
    sql, values = joined(" OR ", tests)
    return f"({sql})", values


def count(store: Store, scope: Scope, filters: Filters) -> int:
    total = 0
    for table in tables(filters):
        sql, values = where(table, scope, filters)
        total += store.number(f"SELECT count(*) FROM {table} m WHERE {sql}", values)
    return total


def current(table: str, scope: Scope) -> Clause:
    """The condition that a row `m` is neither archived nor, for this reader, superseded."""
    sql = "m.archived_at IS NULL AND m.superseded_by IS NULL"
    if scope == Scope(projects=scope.projects):
        return sql, []
    superseded, values = superseded_on_lines(table, scope, "earlier.id")
    return f"{sql} AND +m.id NOT IN ({superseded})", values


def superseded_on_lines(table: str, scope: Scope, columns: str) -> Clause:
    """A query of each row `earlier` whose successor `s` has not landed, but holds here."""
    tests: list[Clause] = [
        _on_lines_here("s", scope),
        (f"s.line_id IN {EACH}", [each(scope.only_lines)]),
    ]
    # Whoever is shown a whole line from outside sees it as it ended.
    within = "s.line_id = earlier.line_id AND earlier.merged_into_project IS NULL"
    tests.append(
        (f"{within} AND (? OR s.line_id IN {EACH})", [scope.unmerged, each(scope.dead_ends)])
    )
    holds_here, values = joined(" OR ", tests)
    sql = f"""SELECT {columns} FROM successions CROSS JOIN observations s ON s.id = successor
        CROSS JOIN {table} earlier ON earlier.id = ref / 2
        WHERE ref % 2 = {key_bit(table)} AND s.merged_into_project IS NULL AND ({holds_here})"""
    return sql, values


def _scope(scope: Scope) -> Iterator[Clause]:
    yield "m.dropped IS NULL", []
    if scope.projects is not None:
        yield f"m.project_id IN ({marks(scope.projects)})", [*scope.projects]
    if scope.only_lines:
        yield f"m.line_id IN {EACH}", [each(scope.only_lines)]
    elif not scope.unmerged:
        here, values = _on_lines_here("m", scope)
        visible = f"m.line_id IS NULL OR {here} OR m.merged_into_project IS NOT NULL"
        if scope.withheld:
            visible += f" AND m.line_id NOT IN {EACH}"
            values.append(each(scope.withheld))
        if scope.dead_ends:
            # What the user has held back did land, so it is no dead end.
            visible += f" OR m.line_id IN {EACH} AND NOT m.vetoed"
            values.append(each(scope.dead_ends))
        yield f"({visible})", values


def _on_lines_here(row: str, scope: Scope) -> Clause:
    """Whether the row is of the reader's own line, or of work that their HEAD contains."""
    sql = f"{row}.line_id = ?"
    values: list[object] = [scope.own_line]
    for line_id, last_checkpoint in scope.contained:
        sql += f" OR {row}.line_id = ? AND {row}.awaits <= ?"
        values += [line_id, last_checkpoint]
    return sql, values


def _filters(table: str, scope: Scope, filters: Filters) -> Iterator[Clause]:
    yield from _exclusions(table, scope, filters)
    if filters.types and table == OBSERVATIONS:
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
        yield _about(table, scope, filters.files, filters.file_endings)


def _exclusions(table: str, scope: Scope, filters: Filters) -> Iterator[Clause]:
    if not filters.retired:
        yield current(table, scope)
    if not filters.current:
        sql, values = current(table, scope)
        yield f"NOT ({sql})", values
    if not filters.stale:
        yield "m.stale_reason IS NULL", []
    if not filters.personal:
        yield "m.project_id != ?", [PERSONAL_ID]
    if not filters.commits:
        yield "m.source != ?", [COMMIT_SOURCE]
    if filters.sources:
        yield f"lower(m.source) IN {EACH}", [each(filters.sources)]
    if filters.authors:
        names = "SELECT 1 FROM json_each(?) WHERE instr(lower(m.author), lower(value))"
        yield f"EXISTS ({names})", [each(filters.authors)]


def knows_path(store: Store, scope: Scope, path: str) -> bool:
    """Whether any memory of the scope's projects is about this file, folder or glob."""
    for table in TABLES:
        sql, values = _about(table, scope, (path,), ())
        if store.row(f"SELECT 1 FROM {table} m WHERE {sql} LIMIT 1", values):
            return True
    return False


def _about(table: str, scope: Scope, paths: tuple[str, ...], endings: tuple[str, ...]) -> Clause:
    projects = "SELECT id FROM projects" if scope.projects is None else marks(scope.projects)
    files = (
        "SELECT ref / 2 FROM json_each(?) given CROSS JOIN memory_files f "
        f"WHERE project_id IN ({projects}) AND ref % 2 = {key_bit(table)} AND "
    )
    project_ids = scope.projects or ()
    # CROSS JOIN makes SQLite look each path up. "0" follows "/", so the range is a whole folder.
    globs = [path for path in paths if "*" in path or "?" in path]
    queries: list[Clause] = []
    for test, given in (
        ("f.path = given.value", paths),
        ("f.path > given.value || '/' AND f.path < given.value || '0'", paths),
        ("f.path GLOB given.value", globs),
        ("instr(lower('/' || f.path || '/'), lower('/' || given.value || '/'))", endings),
        ("f.path GLOB '*/' || given.value", [path for path in endings if path in globs]),
    ):
        if given:
            queries.append((files + test, [each(given), *project_ids]))
    sql, values = joined(" UNION ALL ", queries)
    return f"m.id IN ({sql})", values
