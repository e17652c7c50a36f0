"""Showing why a memory matched: its words that the query asked for, in a piece of its text."""

import re
from collections.abc import Sequence

from git_mem.frozen import Frozen
from git_mem.model import Memory
from git_mem.search import terms
from git_mem.store import word_matches
from git_mem.text import one_line

_MOST_EXAMINED = 20_000
_LEAD = 30  # characters before the first match


class Snippet(Frozen):
    pattern: str  # matches the words, here and in the title; empty if it has none of them
    text: str  # empty if the title has all that matches


def of(memories: Sequence[Memory], query: str, width: int) -> list[Snippet]:
    wanted = tuple(terms.telling(query))
    if not wanted:
        return [Snippet("", "") for _ in memories]
    bodies = [
        one_line(" ".join([m.body[:_MOST_EXAMINED], *m.files, *m.concepts])) for m in memories
    ]
    in_bodies = word_matches.spellings(bodies, wanted)
    in_titles = word_matches.spellings([memory.title for memory in memories], wanted)
    found = []
    for body, in_body, in_title in zip(bodies, in_bodies, in_titles, strict=True):
        known = {word.lower() for word in in_title}
        news = {word for word in in_body if word.lower() not in known}
        text = _around(body, _pattern(news), width) if news else ""
        found.append(Snippet(_pattern(in_body | in_title), text))
    return found


def _pattern(spellings: set[str]) -> str:
    """A word is matched whole, or as a part of a name in camelCase."""
    if not spellings:
        return ""
    choices = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
    return rf"(?:(?<![A-Za-z])|(?=[A-Z]))(?:{choices})(?![a-z])"


def _around(body: str, pattern: str, width: int) -> str:
    """The stretch of `body` with the most different matches."""
    matches = list(re.finditer(pattern, body))[:100]

    def variety(first: re.Match[str]) -> int:
        room = range(first.start(), first.start() + width - _LEAD)
        return len({match[0].lower() for match in matches if match.end() in room})

    if not matches:
        return ""
    best = max(matches, key=variety).start()
    if best <= _LEAD:
        return one_line(body, width)
    space = body.find(" ", best - _LEAD, best)
    return one_line("…" + body[max(space + 1, best - _LEAD) :], width)
