"""A search for `init` to suggest, which this project's history answers well."""

import re

from git_mem.context.kinds import is_routine_commit
from git_mem.model import Filters
from git_mem.search import engine, terms
from git_mem.view import View

_MOST_READ = 200
_MOST_TRIED = 5
_MOST_WORDS = 6
_LEAST_EXPLANATION = 80  # characters


def find(view: View) -> str | None:
    """Words whose best match is a recent memory that explains itself, if there is one."""
    recent = [m for m in view.recent(Filters(stale=False), _MOST_READ) if not is_routine_commit(m)]
    recent.sort(key=lambda m: (len(m.narrative) < _LEAST_EXPLANATION, m.type != "bugfix"))
    tried = [memory for memory in recent if _subject(memory.title)][:_MOST_TRIED]
    for memory in tried:
        query = _subject(memory.title)
        best = engine.search(view, query, Filters(), mode="keyword", limit=1).memories
        if best and best[0].ref == memory.ref:
            return query
    return None


def _subject(title: str) -> str:
    """`startup error on Windows`, from `Fix startup error on Windows (#12)`; empty if unfit.

    It has only letters, so that it can be pasted into any shell.
    """
    words = re.split(r", | \(", title.rpartition(": ")[2])[0].split()
    while words and not terms.specific(words[0]):
        del words[0]
    is_fit = 1 < len(words) <= _MOST_WORDS and all(map(str.isalpha, words))
    return " ".join(words) if is_fit else ""
