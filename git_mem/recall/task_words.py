"""The words of a prompt that could name something in a project. Pure."""

import re

from git_mem.english import vocabulary
from git_mem.recall import grammar
from git_mem.search import terms

_MOST_WORDS = 40
# Alone, "retry" steers the work. Beside "refunds", it is what the work is about.
_STEERING_ALONE = frozenset({"retry"})
# Every link to a project's forge begins alike. Only its end says what it is about.
_SITE = r"https?://[^\s/]+(?:/[^\s/]+/[^\s/]+(?=/\S))?"
_REFERENCE = (
    r"(?i)(?:/(?:pull|issues|merge_requests)/|\b(?:issue|pr|pull request|mr) [#!]?|\(#)(\d+)\b"
)
_SLASH_COMMAND = r"\A/[\w:-]+(?=\s|\Z)"


def of(text: str) -> list[str]:
    text = re.sub(_SITE, " ", re.sub(_SLASH_COMMAND, "", text))
    text = grammar.without_particles(text)
    foreign = grammar.among(terms.split(text))
    words = [word for word in terms.telling(text) if word not in foreign]
    # In a long paste, the question is at one end or the other.
    if len(words) > _MOST_WORDS:
        return words[: _MOST_WORDS - 10] + words[-10:]
    return words


def references(text: str) -> set[str]:
    """The numbers of the issues and pull requests that it cites."""
    return set(re.findall(_REFERENCE, text))


def is_specific(word: str) -> bool:
    return word not in vocabulary.EVERYDAY and len(word) > 1 and not word.isdigit()


def is_a_subject(word: str) -> bool:
    """Whether it can say alone what a prompt is about, as "webhook" can and "minute" cannot."""
    return not vocabulary.is_among(word, vocabulary.GENERAL)


def is_about_the_project(prompt: str) -> bool:
    """Whether it surely is: it asks for work, or says "we"."""
    return not vocabulary.OF_THE_PROJECT.isdisjoint(re.findall(r"\w+", prompt.lower()))


def names_a_task(prompt: str) -> bool:
    """False of "yes" and "commit this", which leave the task as it was."""
    return any(map(is_specific, set(of(prompt)) - _STEERING_ALONE)) or bool(references(prompt))
