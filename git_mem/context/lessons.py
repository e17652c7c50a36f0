"""Which lessons an agent is told at its start, and in what order. Pure."""

from collections.abc import Sequence

from git_mem.english import asks, stances
from git_mem.lesson import ALWAYS, QUOTED
from git_mem.model import REQUEST, RULE, Memory

_MUCH_CONFIRMED = 2  # conversations
_ALWAYS_IS_WORTH = 2  # so many confirmations
_ALWAYS_OR_ON_A_TOPIC = 1  # if it finds no room, a prompt can still bring it
_MOST_REQUESTS = 6


def at_the_start(lessons: Sequence[Memory], others: Sequence[Memory]) -> list[Memory]:
    """Of `lessons`, which come newest first. `others` are what the agent has besides.

    A request yields to whatever says the same, and a lesson then takes over its count.
    """
    written = [each for each in lessons if each.kind != REQUEST]
    requests = [each for each in lessons if each.kind == REQUEST]
    requests.sort(key=lambda each: -each.confirmations)
    weights = {each.ref: _weight(each) for each in lessons}
    said = {each.ref: _terms(each) for each in (*others, *written)} if requests else {}
    kept = []
    for request in requests:
        ask = asks.whole(request.bare_title)
        same = [ref for ref, terms in said.items() if ask.marks and ask.is_within(terms)]
        if not same:
            kept.append(request)
        elif same[0] in weights:
            weights[same[0]] = max(weights[same[0]], weights[request.ref])
    due = [each for each in written if weights[each.ref] >= _MUCH_CONFIRMED]
    due += kept[:_MOST_REQUESTS]
    return sorted(due, key=lambda each: (not _is_the_users(each), -weights[each.ref]))


def _weight(memory: Memory) -> int:
    is_always = memory.lesson is not None and memory.lesson.when == ALWAYS
    if not is_always:
        return memory.confirmations
    return memory.confirmations + (_ALWAYS_OR_ON_A_TOPIC if memory.topics else _ALWAYS_IS_WORTH)


def _is_the_users(memory: Memory) -> bool:
    return memory.kind == RULE and not memory.received_from


def _terms(memory: Memory) -> set[str]:
    """A request yields to its opposite too."""
    quotations = [fact for fact in memory.facts if fact.startswith(QUOTED)]
    return {asks.NOT, *stances.terms(" ".join([memory.title, *quotations]))}
