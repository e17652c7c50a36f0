"""The memories that `gc` archived as abandoned, which return if their work lands after all."""

from collections.abc import Iterable

from git_mem.model import Memory, Ref
from git_mem.store.database import EACH, Store, each
from git_mem.store.selection import by_table, key_sql


def add(store: Store, archived: Iterable[Memory]) -> None:
    rows = [(memory.ref.key, memory.archived_at) for memory in archived]
    store.run_many("REPLACE INTO collected (ref, archived_at) VALUES (?, ?)", rows)


def restore(store: Store, refs: Iterable[Ref]) -> None:
    """One that the user has archived again since then stays so."""
    for table, ids in by_table(refs):
        store.run(
            f"""UPDATE {table} AS m SET archived_at = NULL WHERE id IN {EACH}
            AND archived_at = (SELECT archived_at FROM collected WHERE ref = {key_sql(table)})""",
            [each(ids)],
        )
