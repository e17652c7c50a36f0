"""Which memory supersedes which.

`superseded_by` names a successor that has landed, and so holds for every reader. One that is still
on a line holds only for those who work there, which `selection` sees to. A trigger keeps the column
in step with adoption and withdrawal.
"""

from collections.abc import Iterable, Iterator, Sequence

from git_mem.frozen import replace
from git_mem.model import Memory, Ref, Scope
from git_mem.store import selection
from git_mem.store.database import EACH, Store, each, each_key

_HAS_LANDED = "(s.line_id IS NULL OR s.merged_into_project IS NOT NULL)"
# What supersedes a local memory is likely to repeat it, and so is local too.
_KEEP_LOCAL = f"""UPDATE observations SET local = 1 WHERE id IN (
    WITH RECURSIVE heirs (id) AS (
        SELECT successor FROM successions
        LEFT JOIN observations o ON ref % 2 = 0 AND o.id = ref / 2
        LEFT JOIN session_summaries s ON ref % 2 = 1 AND s.id = ref / 2
        WHERE coalesce(o.local, s.local) AND ref IN {EACH}
        UNION SELECT successor FROM heirs JOIN successions ON ref = heirs.id * 2
    ) SELECT id FROM heirs)"""


def add(store: Store, refs: Sequence[Ref], successor: int) -> None:
    store.run(
        f"INSERT OR IGNORE INTO successions (ref, successor) SELECT value, ? FROM {EACH}",
        [successor, each_key(refs)],
    )
    store.run(_KEEP_LOCAL, [each_key(refs)])
    settle(store, refs)


def restore(store: Store, memories: Sequence[Memory]) -> None:
    """End what supersedes them as they were read. Another branch's successor goes on waiting."""
    landed = f"SELECT 1 FROM observations s WHERE s.id = successor AND {_HAS_LANDED}"
    store.run_many(
        f"DELETE FROM successions WHERE ref = ? AND (successor = ? OR EXISTS ({landed}))",
        [(memory.ref.key, memory.superseded_by) for memory in memories],
    )
    settle(store, [memory.ref for memory in memories])


def erase(store: Store, refs: Sequence[Ref]) -> None:
    """For memories that are gone. What only they superseded returns."""
    store.run(f"DELETE FROM successions WHERE ref IN {EACH}", [each_key(refs)])
    withdraw(store, refs)


def withdraw(store: Store, refs: Sequence[Ref]) -> None:
    """Let these supersede nothing."""
    ids = each(ref.id for ref in refs if not ref.is_summary)
    rows = store.rows(f"SELECT ref FROM successions WHERE successor IN {EACH}", [ids])
    store.run(f"DELETE FROM successions WHERE successor IN {EACH}", [ids])
    store.run(f"UPDATE observations SET superseded_by = NULL WHERE superseded_by IN {EACH}", [ids])
    settle(store, [Ref.from_key(row[0]) for row in rows])


def successor_uids(store: Store) -> dict[Ref, list[str]]:
    found: dict[Ref, list[str]] = {}
    sql = "SELECT ref, uid FROM successions JOIN observations s ON s.id = successor"
    for key, uid in store.rows(sql):
        found.setdefault(Ref.from_key(key), []).append(uid)
    return found


def predecessor_uids(store: Store, successor: Memory) -> list[str]:
    """Of the observations that it supersedes, whether or not it has landed."""
    sql = """SELECT uid FROM successions JOIN observations o ON ref % 2 = 0 AND o.id = ref / 2
        WHERE successor = ? ORDER BY o.id"""
    return [] if successor.ref.is_summary else [row[0] for row in store.rows(sql, [successor.id])]


def as_seen(store: Store, scope: Scope, memories: Iterable[Memory]) -> Iterator[Memory]:
    """The memories, with `superseded_by` as it holds for this reader."""
    successors = {}
    for table in selection.TABLES:
        sql, values = selection.superseded_on_lines(table, scope, "earlier.id, s.id")
        for number, successor in store.rows(sql, values):
            successors[selection.ref_in(table, number)] = successor
    for memory in memories:
        if memory.ref in successors and not memory.superseded_by:
            yield replace(memory, superseded_by=successors[memory.ref])
        else:
            yield memory


def settle(store: Store, refs: Sequence[Ref]) -> None:
    """Point each at its latest successor that has landed. A commit's own turn is none."""
    for table, ids in selection.by_table(refs):
        latest = f"""SELECT max(s.id) FROM successions JOIN observations s ON s.id = successor
            WHERE ref = {selection.key_sql(table)} AND {_HAS_LANDED}"""
        store.run(
            f"UPDATE {table} AS m SET superseded_by = ({latest}) WHERE id IN {EACH}", [each(ids)]
        )
