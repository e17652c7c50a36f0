"""What `review` looks through, and the items that the user has settled by leaving them be."""

from collections.abc import Iterable

from git_mem.model import Filters, Memory, Ref, Scope
from git_mem.store import reading, selection, start_up
from git_mem.store.database import EACH, Store, each
from git_mem.store.selection import OBSERVATIONS


def deliberate(store: Store, scope: Scope, limit: int) -> list[Memory]:
    """The latest notes, rules and lessons, newest first."""
    found = start_up.Candidates(store, scope, Filters(), None)
    refs = [ref for worth in start_up.DELIBERATE for ref in found.newest(worth, limit)]
    refs += found.lessons(limit)
    return reading.get(store, sorted(refs, reverse=True)[:limit])


def with_lessons(store: Store, scope: Scope) -> list[Memory]:
    """Oldest first."""
    visible, values = selection.where(OBSERVATIONS, scope, Filters())
    source = f"{OBSERVATIONS} m INDEXED BY observations_lessons"
    rows = store.rows(f"SELECT id FROM {source} WHERE lesson NOTNULL AND {visible}", values)
    return reading.get(store, sorted(Ref.of(row[0]) for row in rows))


def settled(store: Store, items: Iterable[str]) -> set[str]:
    rows = store.rows(f"SELECT item FROM settled_items WHERE item IN {EACH}", [each(items)])
    return {row[0] for row in rows}


def settle(store: Store, item: str, memories: Iterable[Memory]) -> None:
    ids = [memory.id for memory in memories]
    store.run("REPLACE INTO settled_items VALUES (?, ?, ?)", [item, ids[0], ids[-1]])
