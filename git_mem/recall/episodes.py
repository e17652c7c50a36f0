"""The exchanges of a conversation that settle one subject.

A ruling seldom repeats the words of the problem, so it is found by its place: it comes before the
conversation has done the work and moved on. After that, only the subject's words bring one in.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from git_mem.model import Memory, Ref
from git_mem.recall import exchanges, passages, task_words
from git_mem.recall.exchanges import Exchange
from git_mem.recall.passages import Words
from git_mem.search import terms
from git_mem.store import reading, recall_queries
from git_mem.view import View

_RETURNING = 0.35  # of the best exchange's weight, in one that comes back to its subject
_LEAST_WORDS_OF_A_RULING = 2  # of the subject, once the conversation has moved on
_STATED = 0.5  # of the same, in what the user stated
_LEAST_WORDS_STATED = 3
_SUBJECT_WORDS = 30
_MOST_OF_AN_ANSWER = 1500  # characters
_MOST_ASIDES = 1  # exchanges in a row that settle nothing


class Episode:
    def __init__(
        self, every: Sequence[Exchange], matched: Sequence[Exchange], words: Words
    ) -> None:
        """`every` are the conversation's exchanges. It is built around the best of `matched`."""
        self._every = list(every)
        self._words = words
        self.weights = {each: passages.weight_in(each.text, words) for each in every}
        self.best = max(matched, key=self.weights.__getitem__)
        place = self._every.index(self.best)
        self.exchanges = [*self._before(place), self.best, *self._after(place)]

    @property
    def memories(self) -> list[Memory]:
        return list({each.memory.ref: each.memory for each in self.exchanges}.values())

    @property
    def has_a_ruling(self) -> bool:
        return any(each.is_a_ruling for each in self.exchanges)

    @property
    def is_a_decision(self) -> bool:
        """Whether the user ruled on its subject, and did not only ask about it."""
        stated = " ".join(each.said for each in self.exchanges if each.states_something)
        shared = list(filter(task_words.is_specific, passages.words_in(stated, self._words)))
        needed = min(_LEAST_WORDS_STATED, len(list(filter(task_words.is_specific, self._words))))
        if not self.has_a_ruling or len(shared) < needed:
            return False
        return passages.weight_in(stated, self._words) >= _STATED * self.weights[self.best]

    def subject(self) -> dict[str, int]:
        """The words that it comes back to most, each with the number of messages that have it."""
        counts: Counter[str] = Counter()
        for each in self.exchanges:
            for text in (each.said, each.answer[:_MOST_OF_AN_ANSWER]):
                counts.update(filter(task_words.is_specific, terms.telling(text)))
        return dict(counts.most_common(_SUBJECT_WORDS))

    def previous(self, exchange: Exchange) -> Exchange | None:
        place = self._every.index(exchange)
        return self._every[place - 1] if place else None

    def following(self, exchange: Exchange) -> Exchange | None:
        return next(iter(self._every[self._every.index(exchange) + 1 :]), None)

    def _before(self, place: int) -> list[Exchange]:
        """The talk that led up to it, back to the question that it began with."""
        found: list[Exchange] = []
        later = self.best
        for each in reversed(self._every[:place]):
            is_closed = each.turn.commits or _is_other_work(each, later)
            if is_closed or not (later.is_a_ruling or later.assents):
                break
            found.insert(0, each)
            later = each
        return found

    def _after(self, place: int) -> list[Exchange]:
        found: list[Exchange] = []
        worked = self.best
        asides = 0
        has_moved_on = False
        for previous, each in pairwise(self._every[place:]):
            has_moved_on |= asides > _MOST_ASIDES or _is_other_work(worked, each)
            is_a_reply = previous is self.best or previous in found
            is_in_place = not has_moved_on and (each.is_a_ruling or each.turn.undone)
            if is_in_place or (is_a_reply and each.takes_back) or self._returns(each):
                found.append(each)
                asides = 0
                worked = each if each.turn.changed else worked
            elif worked.did_work or not _is_a_follow_up(each):
                asides += 1
            # The reply to a commit may still rule on it. What comes after that is new work.
            has_moved_on |= bool(previous.turn.commits)
        return found

    def _returns(self, exchange: Exchange) -> bool:
        best = self.weights[self.best]
        if exchange.takes_back:
            return self.weights[exchange] >= _RETURNING * best
        ruled_on = passages.words_in(exchange.said, self._words) if exchange.is_a_ruling else []
        weight = sum(self._words[word] for word in ruled_on)
        return len(ruled_on) >= _LEAST_WORDS_OF_A_RULING and weight >= _RETURNING * best


def around(view: View, memory: Memory, words: Words, *, is_for_its_work: bool = False) -> Episode:
    """The episode of a captured memory, as far as the reader may see its conversation."""
    keys = recall_queries.around(view.store, view.scope, memory)
    memories = reading.get(view.store, map(Ref.from_key, keys))
    every = exchanges.of(memories if memory.ref.key in keys else [memory])
    its = [each for each in every if each.memory.ref == memory.ref]
    working = [each for each in its if is_for_its_work and each.turn.changed and each.answer]
    return Episode(every, working or its, words)


def _is_a_follow_up(exchange: Exchange) -> bool:
    """As "what about cost?" is, which names too little to change the subject of a discussion."""
    named = list(filter(task_words.is_specific, terms.telling(exchange.said)))
    is_talk = exchange.follows_talk and not exchange.did_work
    return is_talk and exchange.said.endswith(("?", "？")) and len(named) < _LEAST_WORDS_STATED


def _is_other_work(earlier: Exchange, later: Exchange) -> bool:
    """Whether both changed files, and none in common."""
    first, second = earlier.turn.changed, later.turn.changed
    return bool(first and second) and set(first).isdisjoint(second) and not later.takes_back
