"""The text index."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from git_mem.model import Draft, Ref
from git_mem.store import words
from git_mem.store.database import EACH, Store, each_key

if TYPE_CHECKING:
    from git_mem.store.matching import Eligible

_TEXT = "(title || ' ' || body || ' ' || labels)"


def index(store: Store, ref: Ref, draft: Draft) -> None:
    """Add a memory's words, in place of any that it had."""
    columns = [draft.title, draft.body, " ".join(draft.concepts + draft.files)]
    store.run(
        "REPLACE INTO keywords (rowid, title, body, labels, parts) VALUES (?, ?, ?, ?, ?)",
        [ref.key, *map(words.spaced, columns), " ".join(words.parts(" ".join(columns)))],
    )


def erase(store: Store, refs: Iterable[Ref]) -> None:
    """Remove memories' words from every page of the index."""
    if store.run(f"DELETE FROM keywords WHERE rowid IN {EACH}", [each_key(refs)]):
        # FTS5 deletes a word by writing it again with a mark, which even `optimize` may keep.
        store.run("INSERT INTO keywords (keywords) VALUES ('rebuild')")


def containing(
    store: Store, text: str, eligible: Eligible, limit: int, *, capitals: str = ""
) -> list[int]:
    """Eligible memories that hold `text`, punctuation and all, and `capitals` in that very case."""
    test, values = eligible.holds("keywords.rowid")
    tests = {
        f"instr(lower({_TEXT}), lower(?))": words.spaced(text),
        f"instr({_TEXT}, ?)": capitals,
    }
    if any(map(str.isalnum, text)):
        tests["keywords MATCH ?"] = words.any_phrase((text,))
    rows = store.rows(
        f"SELECT rowid FROM keywords WHERE {' AND '.join([*tests, test])} "
        "ORDER BY rowid DESC LIMIT ?",
        [*tests.values(), *values, limit],
    )
    return [row[0] for row in rows]
