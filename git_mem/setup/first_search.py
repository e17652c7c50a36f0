"""A search for `init` to suggest, which this project's history answers well."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice, pairwise

from git_mem.context.kinds import is_routine_commit
from git_mem.english.vocabulary import CHORES, VAGUE
from git_mem.model import COMMIT_SOURCE, Filters, Memory
from git_mem.search import engine, terms
from git_mem.view import View

_MOST_READ = 500
_MOST_TRIED = 5
_LEAST_FIXES = 3
_MOST_WORDS = 6
_LEAST_EXPLANATION = 40  # characters


def find(view: View) -> str | None:
    """A subject that was fixed again and again; else that of a commit which explains itself."""
    return _often_fixed(view) or _explained(view)


def _often_fixed(view: View) -> str | None:
    fixes = _commits(view, "bugfix")
    counts = Counter(phrase for fix in fixes for phrase in _phrases(fix.title))
    for phrase, count in counts.most_common(_MOST_TRIED):
        if count < _LEAST_FIXES:
            break
        query = f"{phrase} bugs"
        best = _best(view, query)
        if best and best.type == "bugfix" and phrase in best.title.lower():
            return query
    return None


def _explained(view: View) -> str | None:
    recent = _commits(view)
    recent.sort(key=lambda m: (len(m.narrative) < _LEAST_EXPLANATION, m.type != "bugfix"))
    for memory in islice((each for each in recent if _subject(each.title)), _MOST_TRIED):
        query = _subject(memory.title)
        best = _best(view, query)
        if best and best.ref == memory.ref:
            return query
    return None


def _commits(view: View, *types: str) -> list[Memory]:
    filters = Filters(types=types, sources=(COMMIT_SOURCE,), stale=False)
    return [memory for memory in view.recent(filters, _MOST_READ) if not _is_chore(memory)]


def _is_chore(memory: Memory) -> bool:
    """Housekeeping makes a dull first answer."""
    return is_routine_commit(memory) or not CHORES.isdisjoint(terms.split(memory.title))


def _best(view: View, query: str) -> Memory | None:
    found = engine.search(view, query, Filters(), mode="keyword", limit=1).memories
    return found[0] if found else None


def _phrases(title: str) -> Iterator[str]:
    """`foreign key`, from `Fix foreign key labels`."""
    for pair in dict.fromkeys(pairwise(_words(title.lower()))):
        if all(map(_names_something, pair)):
            yield " ".join(pair)


def _subject(title: str) -> str:
    """`startup error on Windows`, from `Fix startup error on Windows (#12)`; empty if unfit."""
    words = _words(title)
    while words and words[0].isalpha() and not _names_something(words[0]):
        del words[0]
    is_fit = len(words) <= _MOST_WORDS and all(map(str.isalpha, words))
    return " ".join(words) if is_fit else ""


def _words(title: str) -> list[str]:
    return re.split(r", | \(", title.rpartition(": ")[2])[0].split()


def _names_something(word: str) -> bool:
    """It has only letters, so that it can be pasted into any shell."""
    return word.isalpha() and word.lower() not in VAGUE and bool(terms.specific(word))
