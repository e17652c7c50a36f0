"""The text index."""

from collections.abc import Iterable

from git_mem.model import Draft, Ref
from git_mem.store.database import EACH, Store, each


def index(store: Store, ref: Ref, draft: Draft) -> None:
    """Add a memory's words, in place of any that it had."""
    store.run(
        "INSERT OR REPLACE INTO keywords (rowid, title, body, files) VALUES (?, ?, ?, ?)",
        [ref, draft.title, draft.body, " ".join(draft.files)],
    )


def erase(store: Store, refs: Iterable[Ref]) -> None:
    """Remove memories' words. A deleted word stays in the index until its segments merge."""
    store.run(f"DELETE FROM keywords WHERE rowid IN {EACH}", [each(refs)])
    store.run("INSERT INTO keywords (keywords) VALUES ('optimize')")
