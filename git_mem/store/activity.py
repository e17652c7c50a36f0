"""How many memories were made, by day and type."""

from dataclasses import dataclass

from git_mem.model import Filters, Scope
from git_mem.store import selection
from git_mem.store.database import Store


@dataclass(frozen=True, order=True)
class Tally:
    day: str  # YYYY-MM-DD, in the user's time zone, as `--since` and `--until` read it
    type: str
    count: int


def by_day(store: Store, scope: Scope, filters: Filters) -> list[Tally]:
    """Oldest first. A day with no memory of some type has no tally for it."""
    tallies = []
    for table in selection.tables(filters):
        condition, values = selection.where(table, scope, filters)
        sql = f"""SELECT date(m.created_at, 'localtime'), m.type, count(*) FROM {table} m
            WHERE {condition} GROUP BY 1, 2"""
        tallies += [Tally(*row) for row in store.rows(sql, values)]
    return sorted(tallies)
