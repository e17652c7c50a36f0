"""The text index."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from git_mem.model import Draft, Ref
from git_mem.store import words
from git_mem.store.database import EACH, Store, each

if TYPE_CHECKING:
    from git_mem.store.matching import Eligible

# The weights of title, body, labels and parts.
_RANK = "bm25(2, 1, 1, 1)"
_TEXT = "(title || ' ' || body || ' ' || labels)"


def index(store: Store, ref: Ref, draft: Draft) -> None:
    """Add a memory's words, in place of any that it had."""
    columns = [draft.title, draft.body, " ".join(draft.concepts + draft.files)]
    store.run(
        "REPLACE INTO keywords (rowid, title, body, labels, parts) VALUES (?, ?, ?, ?, ?)",
        [ref, *map(words.spaced, columns), " ".join(words.parts(" ".join(columns)))],
    )


def erase(store: Store, refs: Iterable[Ref]) -> None:
    """Remove memories' words from every page of the index."""
    if store.run(f"DELETE FROM keywords WHERE rowid IN {EACH}", [each(refs)]):
        # FTS5 deletes a word by writing it again with a mark, which even `optimize` may keep.
        store.run("INSERT INTO keywords (keywords) VALUES ('rebuild')")


def ranked(
    store: Store, phrases: tuple[str, ...], eligible: Eligible, limit: int
) -> dict[int, float]:
    """The BM25 scores of the eligible memories that best match any of `phrases`, by Ref."""
    test, values = eligible.holds("keywords.rowid")
    # FTS5 yields rows in rank order, so the test runs only until the limit is reached.
    rows = store.rows(
        f"SELECT rowid, -rank FROM keywords(?, ?) WHERE {test} ORDER BY rank LIMIT ?",
        [words.any_phrase(phrases), _RANK, *values, limit],
    )
    return {row[0]: row[1] for row in rows}


def containing(
    store: Store, text: str, eligible: Eligible, limit: int, *, capitals: Sequence[str] = ()
) -> list[int]:
    """Eligible memories that hold `text`, punctuation and all, and `capitals` in that very case."""
    test, values = eligible.holds("keywords.rowid")
    tests = {f"instr(lower({_TEXT}), lower(?))": words.spaced(text)}
    if any(map(str.isalnum, text)):
        tests["keywords MATCH ?"] = words.any_phrase((text,))
    sql = " AND ".join([*tests, *(f"instr({_TEXT}, ?)" for _ in capitals), test])
    rows = store.rows(
        f"SELECT rowid FROM keywords WHERE {sql} ORDER BY rowid DESC LIMIT ?",
        [*tests.values(), *capitals, *values, limit],
    )
    return [row[0] for row in rows]
