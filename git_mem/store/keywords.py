"""The text index."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from git_mem.model import Draft, Ref
from git_mem.store import word_matches, words
from git_mem.store.database import EACH, Store, each, each_key

if TYPE_CHECKING:
    from git_mem.store.matching import Eligible

# The weights of title, body, labels and parts.
_RANK = "bm25(keywords, 1.5, 1, 1, 1)"
_MOST_MATCHES = 8000  # beyond which only a shortlist is scored
_MOST_LISTED = 40_000
_MOST_SCORED = 2000
# A long word that no memory has may be there with another ending, as in German.
_SHORTEST_FOREIGN_WORD = 8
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
    store: Store, weights: Mapping[str, int], eligible: Eligible, limit: int
) -> dict[int, float]:
    """The BM25 scores of the eligible memories that best match the weighted phrases, by key."""
    matches = {}
    counts = {}
    for phrase in weights:
        matches[phrase] = words.any_phrase((phrase,))
        if " " in phrase:
            continue
        counts[phrase] = _count(store, matches[phrase])
        if not counts[phrase] and phrase.isalpha() and len(phrase) >= _SHORTEST_FOREIGN_WORD:
            matches[phrase] = words.any_ending(phrase)
            counts[phrase] = _count(store, matches[phrase])
    # FTS5 has no weights for phrases, but scores one as often as it is given.
    repeated = []
    for phrase, weight in weights.items():
        repeated += [matches[phrase]] * weight
    match = " OR ".join(repeated)
    if sum(counts.values()) > _MOST_MATCHES:
        present = {matches[word]: (count, weights[word]) for word, count in counts.items() if count}
        found = _best(store, match, eligible, limit, _shortlist(store, present))
        if len(found) == limit:
            return found
    return _best(store, match, eligible, limit)


def _count(store: Store, match: str) -> int:
    return store.number("SELECT count(*) FROM keywords(?)", [match])


def _shortlist(store: Store, present: Mapping[str, tuple[int, int]]) -> list[int]:
    """The memories with the most, and the rarest, of these words, each a (count, weight).

    Scoring a match takes twenty times as long as finding it, and a large store has many.
    """
    total = word_matches.memory_count(store)
    newest = "SELECT rowid FROM keywords(?) ORDER BY rowid DESC LIMIT ?"
    worth: dict[int, float] = {}
    room = _MOST_LISTED
    for match in sorted(present, key=lambda each: present[each]):
        count, weight = present[match]
        if count > room and worth:
            break
        room -= count
        rarity = weight * math.log(1 + total / count)
        listed = store.rows(
            f"SELECT json_group_array(rowid) FROM ({newest})", [match, _MOST_LISTED]
        )
        for key in json.loads(listed[0][0]):
            worth[key] = worth.get(key, 0) + rarity
    return sorted(worth, key=worth.__getitem__, reverse=True)[:_MOST_SCORED]


def _best(
    store: Store, match: str, eligible: Eligible, limit: int, among: list[int] | None = None
) -> dict[int, float]:
    test, values = eligible.holds("hit.ref")
    hits = f"SELECT rowid AS ref, -{_RANK} FROM keywords(?)"
    given = [match]
    if among is not None:
        # The unary plus keeps SQLite from running the search once for each key.
        hits += f" WHERE +rowid IN {EACH}"
        given.append(each(among))
    # OFFSET keeps the subquery whole and in order, so rows are tested only until there are enough.
    ordered = f"{hits} ORDER BY 2 DESC, 1 DESC LIMIT -1 OFFSET 0"
    rows = store.rows(
        f"SELECT * FROM ({ordered}) hit WHERE {test} LIMIT ?", [*given, *values, limit]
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
