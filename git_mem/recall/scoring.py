"""How likely a memory is to be the one that the agent needs, and whether that is enough. Pure.

A score is close to the logarithm of the odds, plus a constant. The weights were fitted to fixes
whose authors cite an older commit, and then rounded. docs/performance.md has the measure.
"""

import math
from collections.abc import Sequence
from datetime import datetime

from git_mem.context import kinds
from git_mem.model import Memory
from git_mem.recall import task_words
from git_mem.recall.topic import Topic

# How much a word counts in each part of a memory.
TITLE = 1.0
PASSAGE = 0.75  # the few sentences of a captured turn that have the most of the words
BODY = 0.5
PATHS = 0.45

_TASK_MATCH = 1.1
_SHARE_OF_BEST_MATCH = 5.3
_LEAST_BEST_MATCH = 0.7  # being the best of weak matches counts for little
_EDIT_MATCH = 1.4
_AGE = -0.3
_ABOUT_THE_FILE = 1.3
_LATER_ABOUT_THE_FILE = -0.26
_BEHIND_THE_NEAREST_LINE = 2.2
_BEHIND_CLOSE_LINES = 0.65
_CLOSE = 3  # lines
_LENGTH = -0.2  # a long text has many words by chance
_DELIBERATE = 1.5
_STALE = -1.3

_LEAST_MATCH = 0.45
_LEAST_MATCH_OF_A_TURN = 0.75
_LEAST_MATCH_OF_MOST_WORDS = 0.6
_MOST_WORDS = 0.55  # a share of the prompt's weight
_LEAST_SCORE = 2.0
_SWEEPING_FILES = 20
_SHORT_PROMPT_WORDS = 5
_RARE = 0.7  # three memories of 12 have such a word, or 12 of 5,000


class Candidate:
    """A memory, and the evidence that it bears on the occasion."""

    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.words: dict[str, float] = {}  # the topics' words that it has, and their best place
        self.file_rank: int | None = None  # if it is about the file, how many later ones are
        self.distances: list[float] = []  # from the edit, of each line that it is behind
        self.score = 0.0

    @property
    def wrote_the_lines(self) -> bool:
        return bool(self.distances) and min(self.distances) < 1

    def shared_words(self, topic: Topic) -> list[str]:
        """The specific ones in its title or text, rarest first."""
        shared = [word for word in topic.weights if self.words.get(word, 0) > PATHS]
        shared.sort(key=topic.weights.__getitem__, reverse=True)
        return [word for word in shared if task_words.is_specific(word)]

    def title_words(self, topic: Topic) -> list[str]:
        return [word for word in self.shared_words(topic) if self.words[word] == TITLE]


def rank(
    candidates: Sequence[Candidate], task: Topic, edited: Topic | None = None
) -> list[Candidate]:
    """Gives each its score. Best first."""
    best = max([_LEAST_BEST_MATCH, *(_match(each, task) for each in candidates)])
    # A project that has lain still for a year has not grown older.
    latest = max((_day(each.memory) for each in candidates), default=0)
    for each in candidates:
        each.score = (_TASK_MATCH + _SHARE_OF_BEST_MATCH / best) * _match(each, task)
        each.score += _EDIT_MATCH * _match(each, edited) if edited else 0
        each.score += _AGE * math.log(2 + latest - _day(each.memory))
        each.score += _for_its_place(each) + _for_its_kind(each.memory)
    return sorted(candidates, key=lambda each: each.score, reverse=True)


def answers_the_prompt(candidate: Candidate, task: Topic) -> bool:
    """Nothing but words ties a memory to a prompt, so they must be more than a coincidence."""
    if candidate.score <= _LEAST_SCORE:
        return False
    if kinds.is_turn(candidate.memory):
        return _turn_answers(candidate, task)
    shared = candidate.shared_words(task)
    if kinds.is_deliberate(candidate.memory):
        is_sole_subject = task.specific_words == 1 and any(map(task_words.is_a_subject, shared))
        is_enough = len(shared) >= 2 or is_sole_subject
    else:
        in_title = candidate.title_words(task)
        is_enough = len(shared) >= 3 or (len(in_title) == 2 and task.specific_words <= 3)
    weight = task.weight_of({word: candidate.words[word] for word in shared})
    return is_enough and weight >= _LEAST_MATCH * math.sqrt(task.total + task.unknown)


def _turn_answers(candidate: Candidate, task: Topic) -> bool:
    """A long text has a few of any prompt's words. It must have most of them, or many together."""
    shared = len(candidate.shared_words(task))
    in_text = {word: place for word, place in candidate.words.items() if place > PATHS}
    asked = task.total + task.unknown
    match = task.weight_of(in_text) / math.sqrt(asked)
    if len(candidate.title_words(task)) >= 3:
        return match >= _LEAST_MATCH
    if task.weight_of(dict.fromkeys(in_text, 1)) < _MOST_WORDS * asked:
        return shared >= 3 and match >= _LEAST_MATCH_OF_A_TURN
    # A word that no memory has is a sign of another subject.
    least_shared = 3 if task.unknown else 2
    return shared >= least_shared and match >= _LEAST_MATCH_OF_MOST_WORDS


def names_the_subject(candidate: Candidate, task: Topic) -> bool:
    """Whether it is a note whose title has a rare word of a short prompt."""
    if not kinds.is_deliberate(candidate.memory) or task.specific_words > _SHORT_PROMPT_WORDS:
        return False
    subjects = filter(task_words.is_a_subject, candidate.title_words(task))
    return any(task.weights[word] >= _RARE for word in subjects)


def bears_on_the_task(candidate: Candidate, task: Topic) -> bool:
    """For a memory of the file that was read."""
    if candidate.score <= _LEAST_SCORE:
        return False
    if candidate.title_words(task):
        return True
    least = 1 if kinds.is_deliberate(candidate.memory) else 2
    return len(candidate.shared_words(task)) >= least and not _is_sweeping(candidate.memory)


def explains_the_edit(candidate: Candidate, task: Topic, edited: Topic) -> bool:
    shares_words = bool(candidate.shared_words(task) or candidate.shared_words(edited))
    if candidate.wrote_the_lines:
        return shares_words or not _is_sweeping(candidate.memory)
    if candidate.score <= _LEAST_SCORE:
        return False
    if candidate.distances:
        return shares_words or not _is_sweeping(candidate.memory)
    if candidate.file_rank is not None:
        return bears_on_the_task(candidate, task) or len(candidate.shared_words(edited)) >= 2
    return bool(candidate.title_words(task)) and len(candidate.shared_words(edited)) >= 2


def quotes(candidate: Candidate, error: Topic) -> bool:
    """Whether it is a note with most of an error's words."""
    shared = len(candidate.shared_words(error))
    return kinds.is_deliberate(candidate.memory) and shared >= max(3, error.specific_words / 2)


def _match(candidate: Candidate, topic: Topic) -> float:
    """A long prompt matches more by chance, so it must match more."""
    return topic.weight_of(candidate.words) / math.sqrt(topic.total or 1)


def _for_its_place(candidate: Candidate) -> float:
    score = 0.0
    if candidate.file_rank is not None:
        score += _ABOUT_THE_FILE + _LATER_ABOUT_THE_FILE * math.log(1 + candidate.file_rank)
    if candidate.distances:
        close = sum(distance <= _CLOSE for distance in candidate.distances)
        score += _BEHIND_THE_NEAREST_LINE / (1 + min(candidate.distances) / _CLOSE)
        score += _BEHIND_CLOSE_LINES * math.log(1 + min(close, 2 * _CLOSE + 1))
    return score


def _for_its_kind(memory: Memory) -> float:
    score = _LENGTH * math.log(1 + len(memory.body) / 200)
    if kinds.is_deliberate(memory):
        score += _DELIBERATE
    if memory.stale:
        score += _STALE
    return score


def _is_sweeping(memory: Memory) -> bool:
    """A commit that reformats or renames everything says nothing of any one line."""
    return kinds.is_commit(memory) and len(memory.files) > _SWEEPING_FILES


def _day(memory: Memory) -> float:
    return datetime.fromisoformat(memory.created_at).timestamp() / 86_400
