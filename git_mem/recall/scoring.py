"""How likely a memory is to be the one that the agent needs. Pure.

A score is close to the logarithm of the odds, plus a constant.
"""

import math
from collections.abc import Sequence
from datetime import datetime

from git_mem.context import kinds
from git_mem.model import Memory
from git_mem.recall import task_words, weights
from git_mem.recall.topic import Topic

TITLE = 1.0  # how much a word counts there
_LEAST_BEST_MATCH = 0.7  # being the best of weak matches counts for little
_CLOSE = 3  # lines


class Candidate:
    """A memory, and the evidence that it bears on the occasion."""

    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.words: dict[str, float] = {}  # the topics' words that it has, and their best place
        self.file_rank: int | None = None  # if it is about the file, how many later ones are
        self.distances: list[float] = []  # from the edit, of each line that it is behind
        self.is_cited = False  # it tells of an issue or a pull request that the prompt names
        self.is_named = False  # it is a lesson, and the prompt names one of its topics
        self.score = 0.0
        self.size = 0  # how much of it is worth telling, as `strength` finds

    @property
    def wrote_the_lines(self) -> bool:
        return bool(self.distances) and min(self.distances) < 1

    def shared_words(self, topic: Topic) -> list[str]:
        """The specific ones in its title or text, rarest first."""
        shared = [word for word in topic.weights if self.words.get(word, 0) > weights.PATHS]
        shared.sort(key=topic.weights.__getitem__, reverse=True)
        return [word for word in shared if task_words.is_specific(word)]

    def title_words(self, topic: Topic) -> list[str]:
        return [word for word in self.shared_words(topic) if self.words[word] == TITLE]


def rank(
    candidates: Sequence[Candidate], task: Topic, edited: Topic | None = None
) -> list[Candidate]:
    """Gives each its score. Best first."""
    best = max([_LEAST_BEST_MATCH, *(match(each, task) for each in candidates)])
    # A project that has lain still for a year has not grown older.
    latest = max((_day(each.memory) for each in candidates), default=0)
    for each in candidates:
        each.score = (weights.TASK_MATCH + weights.SHARE_OF_BEST_MATCH / best) * match(each, task)
        each.score += weights.EDIT_MATCH * match(each, edited) if edited else 0
        each.score += weights.AGE * math.log(2 + latest - _day(each.memory))
        each.score += _for_its_place(each) + _for_its_kind(each.memory)
    return sorted(candidates, key=lambda each: each.score, reverse=True)


def match(candidate: Candidate, topic: Topic) -> float:
    """A long prompt matches more by chance, so it must match more."""
    return topic.weight_of(candidate.words) / math.sqrt(topic.total or 1)


def _for_its_place(candidate: Candidate) -> float:
    score = 0.0
    if candidate.file_rank is not None:
        score += weights.ABOUT_THE_FILE + weights.LATER_ABOUT_THE_FILE * math.log(
            1 + candidate.file_rank
        )
    if candidate.distances:
        close = sum(distance <= _CLOSE for distance in candidate.distances)
        score += weights.BEHIND_THE_NEAREST_LINE / (1 + min(candidate.distances) / _CLOSE)
        score += weights.BEHIND_CLOSE_LINES * math.log(1 + min(close, 2 * _CLOSE + 1))
    return score


def _for_its_kind(memory: Memory) -> float:
    score = weights.LENGTH * math.log(1 + len(memory.body) / 200)
    if kinds.is_deliberate(memory):
        score += weights.DELIBERATE
    if memory.stale:
        score += weights.STALE
    return score


def _day(memory: Memory) -> float:
    return datetime.fromisoformat(memory.created_at).timestamp() / 86_400
