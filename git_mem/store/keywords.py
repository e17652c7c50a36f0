"""The text index."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from git_mem.model import Draft, Ref
from git_mem.store import words
from git_mem.store.database import EACH, Store, each_key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from git_mem.store.matching import Eligible

_ROWS_AT_ONCE = 2000
_TEXT = "(title || ' ' || body || ' ' || labels)"


def index(store: Store, ref: Ref, draft: Draft) -> None:
    """Add a memory's words, in place of any that it had."""
    index_many(store, {ref: columns_of(draft)})


def columns_of(draft: Draft) -> list[str]:
    texts = [draft.title, draft.body, " ".join(draft.concepts + draft.files)]
    return [*map(words.spaced, texts), " ".join(words.parts(" ".join(texts)))]


def index_many(store: Store, columns: Mapping[Ref, list[str]]) -> None:
    """FTS5 writes its pending words out before each statement, so there are few statements."""
    refs = list(columns)
    for start in range(0, len(refs), _ROWS_AT_ONCE):
        chosen = refs[start : start + _ROWS_AT_ONCE]
        values: list[object] = []
        for ref in chosen:
            values += [ref.key, *columns[ref]]
        rows = ", ".join(["(?, ?, ?, ?, ?)"] * len(chosen))
        store.run(
            f"REPLACE INTO keywords (rowid, title, body, labels, parts) VALUES {rows}", values
        )


def erase(store: Store, refs: Iterable[Ref]) -> None:
    """Remove memories' words from every page of the index."""
    if store.run(f"DELETE FROM keywords WHERE rowid IN {EACH}", [each_key(refs)]):
        rebuild(store)


def rebuild(store: Store) -> None:
    """FTS5 deletes a word by writing it again with a mark, which even `optimize` may keep."""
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
