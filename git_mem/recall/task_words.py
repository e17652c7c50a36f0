"""The words of a prompt that could name something in a project. Pure."""

import re

from git_mem.search import terms

_MOST_WORDS = 40
# What people say to steer any work. These help to rank, but never make a match by themselves.
_EVERYDAY = """
    add again ahead all already alright any anything approve approved back better both branch build
    call carry change changes check clean code commit commits continue correct d didn doesn don done
    error errors everything explain fail failed failing fails file files fine finish first fix get
    give go going good great help hello hi instead isn issue keep know last let lets lgtm like ll
    look looks m main make merge more move much need new next nice nope ok okay one open option
    perfect plan please pr problem proceed push re ready really remove rest retry revert review
    right run same second see show something sorry sounds start step still stop sure tell test tests
    thank thanks thing things think time try undo up update use ve wait want way well work working
    works wrong yeah yep yes
"""
EVERYDAY = frozenset(_EVERYDAY.split())
_SLASH_COMMAND = r"\A/[\w:-]+(?=\s|\Z)"


def of(text: str) -> list[str]:
    words = terms.telling(re.sub(_SLASH_COMMAND, "", text))
    # In a long paste, the question is at one end or the other.
    if len(words) > _MOST_WORDS:
        return words[: _MOST_WORDS - 10] + words[-10:]
    return words


def is_specific(word: str) -> bool:
    return word not in EVERYDAY and len(word) > 1 and not word.isdigit()


def names_a_task(prompt: str) -> bool:
    """False of "yes" and "commit this", which leave the task as it was."""
    return any(is_specific(word) for word in of(prompt))
