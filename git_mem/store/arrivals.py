"""The memories that adoption has lately brought to the trunk."""

from git_mem.model import COMMIT_SOURCE, Filters, Memory, Ref, Scope
from git_mem.store import reading, selection
from git_mem.store.database import Store

_LATEST_ENTRIES = 200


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
    return reading.get(store, (Ref.of(row[0]) for row in rows))
