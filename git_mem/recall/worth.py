"""What is not worth an agent's tokens, however well it matches. Pure."""

import re

from git_mem.context import kinds
from git_mem.model import Memory
from git_mem.recall import excerpts
from git_mem.search import terms

_CHANGELOG = r"(?i)(?:^|/)(?:change(?:log|s)|news|history|release[-_]?notes)(?:\.(?:md|rst|txt))?$"
_REQUEST_NUMBER = r" \([#!]\d+\)$"
_MOST_NEWS = 0.3  # the share of a commit's words that its turn may lack


def is_worth_telling(memory: Memory) -> bool:
    if kinds.is_deliberate(memory):
        return True
    if memory.files_modified and all(map(is_a_changelog, memory.files_modified)):
        return not kinds.is_commit(memory)
    if kinds.is_routine_commit(memory):
        # A person who explains a new version has made a decision.
        return not kinds.is_bot(memory.author or "") and not explains_nothing(memory)
    return True


def is_a_changelog(path: str) -> bool:
    """Every piece of work touches it, so its history says nothing of the work in hand."""
    return bool(re.search(_CHANGELOG, path))


def explains_nothing(memory: Memory) -> bool:
    return kinds.is_commit(memory) and not excerpts.lines(memory)


def repeats(commit: Memory, turn: Memory) -> bool:
    """Whether a commit holds a turn's work, and says little that the turn does not."""
    if not (kinds.is_commit(commit) and kinds.is_turn(turn)):
        return False
    has_landed_it = turn.adoption is not None and turn.adoption.commit == commit.commit
    subjects = [made.subject for made in turn.made_commits]
    if not (has_landed_it or re.sub(_REQUEST_NUMBER, "", commit.title) in subjects):
        return False
    said = set(terms.plain_words(" ".join(excerpts.lines(commit))))
    news = said.difference(terms.plain_words(f"{turn.title} {turn.body}"))
    return len(news) <= _MOST_NEWS * len(said)
