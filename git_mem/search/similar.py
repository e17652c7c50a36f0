"""Memories that say much the same as a given one. It goes by words, and so loads no model."""

from git_mem.model import Filters, Memory, Ref
from git_mem.search import terms
from git_mem.store import keyword_ranking, reading, word_matches
from git_mem.store.matching import Eligible
from git_mem.view import View

_CANDIDATES = 20
_MOST_FOUND = 3
_MOST_CHARACTERS = 1000
_MOST_QUERY_WORDS = 12
_LEAST_OVERLAP = 0.6
_LEAST_SHARED_WORDS = 2


def to(view: View, memory: Memory) -> list[Memory]:
    """The most alike first. Commits and summaries record events, and so repeat nothing."""
    words = tuple(terms.telling(_text(memory))[:_MOST_QUERY_WORDS])
    if not words:
        return []
    eligible = Eligible(view.scope, Filters(commits=False))
    keys = keyword_ranking.ranked(view.store, dict.fromkeys(words, 1), eligible, _CANDIDATES)
    likeness = {}
    for other in reading.get(view.store, map(Ref.from_key, keys)):
        if other.ref != memory.ref:
            in_titles = overlap(memory.title, other.title)
            likeness[other] = max(in_titles, overlap(_text(memory), _text(other)))
    alike = [other for other in likeness if likeness[other] >= _LEAST_OVERLAP]
    return sorted(alike, key=lambda other: likeness[other], reverse=True)[:_MOST_FOUND]


def overlap(first: str, second: str) -> float:
    """The share of two texts' words that both have, in any inflection."""
    ours, theirs = terms.telling(first), terms.telling(second)
    in_first, in_second = word_matches.among([first, second], {*ours, *theirs})
    shared = len(set(ours).intersection(in_second)) + len(set(theirs).intersection(in_first))
    if shared < 2 * _LEAST_SHARED_WORDS:
        return float(first.casefold() == second.casefold())
    return shared / (len(ours) + len(theirs))


def _text(memory: Memory) -> str:
    return f"{memory.title}\n{memory.body}"[:_MOST_CHARACTERS]
