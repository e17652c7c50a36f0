"""Which lessons an agent is told at its start, and in what order. Pure."""

from collections.abc import Sequence

from git_mem.english import asks, prose, stances
from git_mem.lesson import ALWAYS, QUOTED
from git_mem.model import REQUEST, RULE, Memory, Ref

_MUCH_CONFIRMED = 2  # conversations
_ALWAYS_IS_WORTH = 2  # so many confirmations
_ALWAYS_OR_ON_A_TOPIC = 1  # if it finds no room, a prompt can still bring it
_MOST_REQUESTS = 6


def at_the_start(
    lessons: Sequence[Memory], others: Sequence[Memory]
) -> tuple[list[Memory], dict[Ref, Memory]]:
    """Of `lessons`, which come newest first. `others` are what the agent has besides.

    A request yields to whatever says the same, and a lesson then takes over its count.
    Also returns, by lesson, the requests whose own words are to be told under it.
    """
    written = [each for each in lessons if each.kind != REQUEST]
    requests = [each for each in lessons if each.kind == REQUEST]
    requests.sort(key=lambda each: -each.confirmations)
    weights = {each.ref: _weight(each) for each in lessons}
    sayers = (*others, *written) if requests else ()
    # Titles come first, since a quotation often asks for other things in passing.
    said = [(each.ref, _terms(each.title)) for each in sayers]
    for each in sayers:
        quotations = [fact for fact in each.facts if fact.startswith(QUOTED)]
        if quotations:
            said.append((each.ref, _terms(each.title, *quotations)))
    by_ref = {each.ref: each for each in written}
    kept = []
    quoted: dict[Ref, Memory] = {}
    for request in requests:
        ask = asks.whole(request.bare_title)
        same = [ref for ref, terms in said if ask.marks and ask.is_within(terms)]
        if not same:
            kept.append(request)
        elif same[0] in by_ref:
            weights[same[0]] = max(weights[same[0]], weights[request.ref])
            if _is_a_paraphrase(by_ref[same[0]], request):
                quoted.setdefault(same[0], request)
    due = [each for each in written if weights[each.ref] >= _MUCH_CONFIRMED]
    due += kept[:_MOST_REQUESTS]
    return sorted(due, key=lambda each: (not _is_the_users(each), -weights[each.ref])), quoted


def _is_a_paraphrase(lesson: Memory, request: Memory) -> bool:
    """A model's wording may claim more or less than was asked, or lose a command's name."""
    if not (lesson.is_a_models and request.facts) or request.history:
        return False
    stance = stances.of(lesson.title)
    is_opposed = asks.whole(request.bare_title).marks & stance.rejected.difference(stance.wanted)
    is_word_for_word = set(prose.words(request.bare_title)) <= set(prose.words(lesson.title))
    return not (is_opposed or is_word_for_word)


def _weight(memory: Memory) -> int:
    is_always = memory.lesson is not None and memory.lesson.when == ALWAYS
    if not is_always:  # one that has topics comes when it is needed, and can wait for room
        return memory.confirmations - bool(memory.topics)
    return memory.confirmations + (_ALWAYS_OR_ON_A_TOPIC if memory.topics else _ALWAYS_IS_WORTH)


def _is_the_users(memory: Memory) -> bool:
    return memory.kind == RULE and not memory.received_from


def _terms(*texts: str) -> set[str]:
    """A request yields to its opposite too."""
    return {asks.NOT, *stances.terms(" ".join(texts))}
