"""The text index."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from git_mem.model import Draft, Ref
from git_mem.store import words
from git_mem.store.database import EACH, Store, each_key

if TYPE_CHECKING:
    from git_mem.store.matching import Eligible

# The weights of title, body, labels and parts.
_RANK = "bm25(keywords, 1.5, 1, 1, 1)"
_COMMON_SHARE = 0.2
_FEW_MATCHES = 1000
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


def ranked(
    store: Store, phrases: tuple[str, ...], eligible: Eligible, limit: int
) -> dict[int, float]:
    """The BM25 scores of the eligible memories that best match any of `phrases`, by key."""
    singles = tuple(phrase for phrase in phrases if " " not in phrase)
    # A phrase scores on top of its own words, so it gets half their weight: they are given twice.
    common = _too_common(store, singles)
    if common:
        rare = words.any_phrase(tuple(word for word in singles if word not in common))
        narrowed = f"({rare}) AND ({words.any_phrase(phrases + common)})"
        found = _best(store, narrowed, eligible, limit)
        if len(found) == limit:
            return found
    return _best(store, words.any_phrase(phrases + singles), eligible, limit)


def _too_common(store: Store, singles: tuple[str, ...]) -> tuple[str, ...]:
    """In a large store, the words that add to a score but do not alone earn a memory one.

    Time goes on scoring, and most matches have only such words, which BM25 rates at little.
    """
    total = store.number("SELECT count(*) FROM keywords_docsize")
    if total * _COMMON_SHARE < _FEW_MATCHES or len(singles) < 2:
        return ()
    sql = "SELECT count(*) FROM keywords(?)"
    counts = {word: store.number(sql, [words.any_phrase((word,))]) for word in singles}
    present = [word for word in singles if counts[word]]
    present.sort(key=lambda word: counts[word])
    # The rarest word is never too common, so that something is left to match.
    return tuple(word for word in present[1:] if counts[word] > total * _COMMON_SHARE)


def _best(store: Store, match: str, eligible: Eligible, limit: int) -> dict[int, float]:
    test, values = eligible.holds("hit.ref")
    # OFFSET keeps the subquery whole and in order, so rows are tested only until there are enough.
    hits = f"SELECT rowid AS ref, -{_RANK} FROM keywords(?) ORDER BY 2 DESC, 1 DESC"
    rows = store.rows(
        f"SELECT * FROM ({hits} LIMIT -1 OFFSET 0) hit WHERE {test} LIMIT ?",
        [match, *values, limit],
    )
    return {row[0]: row[1] for row in rows}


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
