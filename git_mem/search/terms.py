"""The words and phrases that a query is ranked by."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise

from git_mem.english.vocabulary import FRAMING, GRAMMAR
from git_mem.store import words

_FIRST_WORDS = 6
_FIRST_WEIGHTS = (3, 2)  # of the first words, and of as many after them
# What lies between spaces and punctuation. Unlike \w, this keeps combining marks in their word.
_WORD = re.compile(r"[^\x00-/:-@\[-`{-\x7f\s\u2000-\u206f\u3000-\u3004\u3008-\u3020]+")


def of(text: str) -> list[str]:
    """Each telling word; then compounds and neighbours, which reward a memory for their order."""
    every = split(text)
    telling = [word for word in every if word not in GRAMMAR]
    singles: list[str] = []
    for word in telling or every:
        singles += _pieces(word)
    pairs = [" ".join(pair) for pair in pairwise(every) if GRAMMAR.isdisjoint(pair)]
    respelled = [spelling.lower() for spelling in words.parts(text)]
    return list(dict.fromkeys([*singles, *respelled, *_compounds(text), *pairs]))


def weights(terms: Sequence[str]) -> dict[str, int]:
    """How much each term counts. A long query names its subject first, and explains it after."""
    found = dict.fromkeys(terms, 1)
    singles = [term for term in terms if " " not in term]
    subjects = [word for word in singles if word not in FRAMING] or singles
    first, second = _FIRST_WEIGHTS
    found.update(dict.fromkeys(subjects[:_FIRST_WORDS], first))
    found.update(dict.fromkeys(subjects[_FIRST_WORDS : 2 * _FIRST_WORDS], second))
    return found


def telling(text: str) -> list[str]:
    """Each word that is more than grammar, and each part of a name in camelCase."""
    found: list[str] = []
    for word in plain_words(" ".join([text, *words.parts(text)])):
        found += _pieces(word)
    return list(dict.fromkeys(found))


def specific(text: str) -> list[str]:
    """Each word that says what the text is about."""
    return [word for word in plain_words(text) if word not in FRAMING]


def bare(token: str) -> str:
    """A word as it was typed, less the punctuation around it."""
    return token.strip("\"'`“”()[]<>.,;:!?")


def plain_words(text: str) -> list[str]:
    return [word for word in split(text) if word not in GRAMMAR]


def split(text: str) -> list[str]:
    found = _WORD.findall(unicodedata.normalize("NFKC", text).lower())
    return [word for word in found if any(map(str.isalnum, word))]


def _compounds(text: str) -> Iterator[str]:
    """Words that punctuation joins, as in `user_id` or `src/app.py`."""
    for word in text.split():
        inner = split(word)
        if len(inner) > 1:
            yield " ".join(inner)


def _pieces(word: str) -> Iterator[str]:
    """The word; or in an unspaced script, where any two characters may be one, all of those."""
    if word.isascii():
        yield word
        return
    for position, run in enumerate(re.split(f"({words.UNSPACED}+)", word)):
        is_unspaced = position % 2 == 1
        if is_unspaced and len(run) > 2:
            yield from map("".join, pairwise(run))
        if run:
            yield run
