"""Ranking by the text index, in a time that a large store does not multiply."""

import json
import math
from collections.abc import Collection, Mapping, Sequence

from git_mem.store import word_matches, words
from git_mem.store.database import EACH, Store, each
from git_mem.store.matching import Eligible

_TITLE_WEIGHT = 1.5  # against 1 for body, labels and parts
_MOST_MATCHES = 6000  # beyond which only a shortlist is scored
_MOST_LISTED = 30_000
_MOST_SCORED = 500
# A long word that no memory has may be there with another ending, as in German.
_SHORTEST_FOREIGN_WORD = 8


def ranked(
    store: Store, weights: Mapping[str, int], eligible: Eligible, limit: int
) -> dict[int, float]:
    """The BM25 scores of the eligible memories that best match the weighted phrases, by key."""
    matches = {}
    counts = {}
    for phrase, weight in weights.items():
        match = words.any_phrase((phrase,))
        if " " not in phrase:
            match, count = _spelling(store, phrase)
            counts[match] = count
        matches[match] = weight
    if sum(counts.values()) > _MOST_MATCHES:
        listed = _rarest(counts)
        shortlist = _shortlist(store, listed, matches)
        found = _best(store, _without_common(matches, counts, listed), eligible, limit, shortlist)
        if len(found) == limit:
            return found
    return _best(store, matches, eligible, limit)


def having(store: Store, phrases: Sequence[str], keys: Collection[int]) -> set[int]:
    """Those of these memories that have any of the phrases."""
    if not (phrases and keys):
        return set()
    sql = f"SELECT rowid FROM keywords(?) WHERE +rowid IN {EACH}"
    return {row[0] for row in store.rows(sql, [_any_of(store, phrases), each(keys)])}


def any_has(store: Store, phrases: Sequence[str], eligible: Eligible) -> bool:
    """Whether an eligible memory has any of the phrases."""
    test, values = eligible.holds("hit.ref")
    hits = "SELECT rowid AS ref FROM keywords(?) LIMIT -1 OFFSET 0"
    sql = f"SELECT 1 FROM ({hits}) hit WHERE {test} LIMIT 1"
    return bool(phrases and store.row(sql, [_any_of(store, phrases), *values]))


def _any_of(store: Store, phrases: Sequence[str]) -> str:
    """As `ranked` spells them, without counting their matches."""
    matches = []
    for phrase in phrases:
        match = words.any_phrase((phrase,))
        if _may_be_foreign(phrase) and not store.row("SELECT 1 FROM keywords(?) LIMIT 1", [match]):
            match = words.any_ending(phrase)
        matches.append(match)
    return " OR ".join(matches)


def _may_be_foreign(word: str) -> bool:
    return word.isalpha() and len(word) >= _SHORTEST_FOREIGN_WORD


def _spelling(store: Store, word: str) -> tuple[str, int]:
    """The FTS5 query for a word, and how many memories match it."""
    sql = "SELECT count(*) FROM keywords(?)"
    match = words.any_phrase((word,))
    count = store.number(sql, [match])
    if not count and _may_be_foreign(word):
        match = words.any_ending(word)
        count = store.number(sql, [match])
    return match, count


def _rarest(counts: Mapping[str, int]) -> dict[str, int]:
    """As many of the words as there is time to list the matches of, and at least one."""
    found: dict[str, int] = {}
    for match in sorted(counts, key=counts.__getitem__):
        if any(found.values()) and sum(found.values()) + counts[match] > _MOST_LISTED:
            break
        found[match] = counts[match]
    return found


def _without_common(
    weights: Mapping[str, int], counts: Mapping[str, int], listed: Mapping[str, int]
) -> dict[str, int]:
    """A word that many thousands of memories have adds most to the time, and least to a score."""
    common = [match for match in counts if counts[match] > _MOST_LISTED / 2 and match not in listed]
    return {match: weight for match, weight in weights.items() if match not in common}


def _shortlist(store: Store, counts: Mapping[str, int], weights: Mapping[str, int]) -> list[int]:
    """The memories with the most, and the rarest, of the words. Scoring costs more than listing."""
    total = word_matches.memory_count(store)
    groups: list[tuple[float, set[int]]] = []  # memories that have the same words, and their worth
    for match, count in counts.items():
        rarity = weights[match] * math.log(1 + total / (count or 1))
        keys = _holders(store, match, count)
        for worth, members in list(groups):
            shared = members & keys
            if shared:
                members -= shared
                keys -= shared
                groups.append((worth + rarity, shared))
        groups.append((rarity, keys))
    found: list[int] = []
    for _, members in sorted(groups, key=lambda group: -group[0]):
        if len(found) < _MOST_SCORED:
            found += sorted(members, reverse=True)
    return found[:_MOST_SCORED]


def _holders(store: Store, match: str, count: int) -> set[int]:
    """Of a word that nearly every memory has, only the newest."""
    order = f"DESC LIMIT {_MOST_MATCHES}" if count > _MOST_LISTED else "ASC"
    keys = f"SELECT rowid FROM keywords(?) ORDER BY rowid {order}"
    listed = store.rows(f"SELECT json_group_array(rowid) FROM ({keys})", [match])
    return set(json.loads(listed[0][0]))


def _best(
    store: Store,
    weights: Mapping[str, int],
    eligible: Eligible,
    limit: int,
    among: list[int] | None = None,
) -> dict[int, float]:
    """FTS5 has no weights for phrases, so those of each weight get a query of their own."""
    # The unary plus keeps SQLite from running the search once for each key, and OFFSET keeps a
    # subquery whole and in order.
    where = "" if among is None else f"WHERE +rowid IN {EACH}"
    rank = f"bm25(keywords, {_TITLE_WEIGHT})"
    parts = []
    given = []
    for weight in set(weights.values()):
        scored = f"SELECT rowid AS ref, -{weight} * {rank} AS score FROM keywords(?) {where}"
        parts.append(f"SELECT * FROM ({scored} LIMIT -1 OFFSET 0)")
        given.append(" OR ".join(match for match in weights if weights[match] == weight))
        if among is not None:
            given.append(each(among))
    summed = f"SELECT ref, sum(score) FROM ({' UNION ALL '.join(parts)}) GROUP BY ref"
    ordered = f"{summed} ORDER BY 2 DESC, 1 DESC LIMIT -1 OFFSET 0"
    test, values = eligible.holds("hit.ref")
    sql = f"SELECT * FROM ({ordered}) hit WHERE {test} LIMIT ?"
    return {row[0]: row[1] for row in store.rows(sql, [*given, *values, limit])}
