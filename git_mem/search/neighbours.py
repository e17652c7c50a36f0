"""Telling matches, which have a word of the query, from neighbours, which are only near it.

Something is always nearest, however far it is. So few neighbours are shown, and called that.
"""

from collections.abc import Collection, Mapping, Sequence

from git_mem.english.vocabulary import FRAMING
from git_mem.search import terms
from git_mem.search.query import MOST_TERMS, Query
from git_mem.store import keyword_ranking
from git_mem.store.database import Store
from git_mem.store.matching import Condition, Eligible, Has, Not
from git_mem.text import one_line

_FEW = 3
_MOST_CLOSE = 5
_CLOSE_COSINE = 0.4
_MOST_CHECKED = 12  # a pasted text is bound to have new words, and they are no news
_MOST_NAMED = 4
_WORD_WIDTH = 64


def among(store: Store, query: Query, keys: Collection[int]) -> set[int]:
    """Those of the candidates that have none of the query's subjects."""
    if not query.terms or _requires_words(query.condition):
        return set()
    return set(keys) - keyword_ranking.having(store, _terms_of(_subjects(query.meaning)), keys)


def few(keys: Sequence[int], neighbours: set[int], cosines: Mapping[int, float]) -> list[int]:
    """`keys`, which are best first, with only the nearest of the `neighbours`."""
    near = [key for key in keys if key in neighbours]
    near.sort(key=lambda key: -cosines.get(key, 0))  # sharing a word such as "use" is no nearness
    close = [key for key in near[_FEW:] if cosines.get(key, 0) >= _CLOSE_COSINE]
    kept = {*near[:_FEW], *close[: _MOST_CLOSE - _FEW]}
    return [key for key in keys if key in kept or key not in neighbours]


def lack(store: Store, text: str, eligible: Eligible, has_only_neighbours: bool) -> str | None:
    """A sentence on the query's subjects that no eligible memory has, if there are any."""
    words = _absent(store, text, eligible)
    if not words:
        return None
    *others, last = [f'"{one_line(word, _WORD_WIDTH)}"' for word in words]
    if len(words) > _MOST_NAMED:
        others, last = (
            others[: _MOST_NAMED - 1],
            f"{len(words) - _MOST_NAMED + 1} more of the words",
        )
    named = f"{', '.join(others)} or {last}" if others else last
    outcome = "; these are only the nearest, and may be unrelated" if has_only_neighbours else ""
    return f"no memory in view has {named}{outcome}"


def _absent(store: Store, text: str, eligible: Eligible) -> list[str]:
    wanted = _subjects(text)
    if len(wanted) > _MOST_CHECKED:
        return [] if keyword_ranking.any_has(store, _terms_of(wanted), eligible) else list(wanted)
    return [word for word in wanted if not keyword_ranking.any_has(store, wanted[word], eligible)]


def _subjects(text: str) -> dict[str, list[str]]:
    """Each word that says what a query is about, as it was typed, with the terms that match it."""
    specific: dict[str, list[str]] = {}
    general: dict[str, list[str]] = {}
    for token in text.split()[:MOST_TERMS]:
        word = terms.bare(token)
        if terms.specific(word):
            specific[word] = [term for term in terms.of(word) if term not in FRAMING]
        elif terms.split(word):
            general[word] = terms.of(word)
    return specific or general


def _terms_of(wanted: Mapping[str, list[str]]) -> list[str]:
    return [term for its_terms in wanted.values() for term in its_terms][: 2 * MOST_TERMS]


def _requires_words(condition: Condition | None) -> bool:
    """What has a phrase, or one side of an OR, is a match, however general the words."""
    if condition is None or isinstance(condition, Not):
        return False
    return isinstance(condition, Has) or any(map(_requires_words, condition.operands))
