"""What a user has asked for in conversation after conversation. Pure."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from git_mem.english import asks, prose, stances
from git_mem.english.asks import NOT, Ask
from git_mem.frozen import Frozen
from git_mem.model import Memory
from git_mem.turn import AGENT, QUESTION, USER

_LEAST_CONVERSATIONS = 2
# No list tells another language's errands from its wishes, so it takes more to show one.
_LEAST_IN_ANOTHER_LANGUAGE = 3
_MOST_TERMS = 7
_LEAST_UNIQUE_WORDS = 15


class Asking(Frozen):
    """One time that something was asked for."""

    ask: Ask
    memory: Memory
    is_the_task: bool  # its conversation opened with it

    @property
    def session(self) -> str:
        return self.memory.session or ""


class Wish(Frozen):
    core: Ask  # the plainest way in which it was put
    askings: Sequence[Asking]  # oldest first

    @property
    def conversations(self) -> int:
        return len({each.session for each in self.askings})

    def wordings(self) -> list[Ask]:
        """The commonest of its plainest wordings, and then the rest, latest first."""
        typed = [each.ask for each in reversed(self.askings) if not each.ask.is_a_command]
        times = Counter(ask.said.casefold() for ask in typed)
        plain = [ask for ask in typed if ask.terms == self.core.terms]
        usual = max(plain, key=lambda ask: times[ask.said.casefold()])
        distinct: dict[str, Ask] = {}
        for ask in (usual, *typed):
            distinct.setdefault(ask.said.casefold(), ask)
        return list(distinct.values())


def among(memories: Iterable[Memory]) -> list[Wish]:
    """In captured memories, which come oldest first. The most asked for is first."""
    by_term: dict[str, list[Asking]] = {}
    cores: dict[tuple[frozenset[str], frozenset[str]], Ask] = {}
    for asking in _askings(memories):
        ask = asking.ask
        for term in ask.terms:
            by_term.setdefault(term, []).append(asking)
        if ask.marks and len(ask.terms) <= _MOST_TERMS and not ask.is_a_command:
            cores.setdefault((ask.terms, _rejected(ask)), ask)
    candidates = [_wish(core, by_term[min(core.marks)]) for core in cores.values()]
    candidates = list(filter(_stands, candidates))
    # "A short description" says more than "a description", though fewer times can be counted.
    candidates.sort(key=lambda w: (-w.conversations * len(w.core.marks), -_times_put_so(w)))
    found: list[Wish] = []
    taken: set[int] = set()
    for candidate in candidates:
        # Each time that something was asked counts towards one wish only.
        wish = Wish(candidate.core, [each for each in candidate.askings if id(each) not in taken])
        if _stands(wish) and not any(wish.core.terms < each.core.terms for each in found):
            found.append(wish)
            taken.update(map(id, wish.askings))
    return sorted(found, key=lambda wish: -wish.conversations)


def _askings(memories: Iterable[Memory]) -> Iterator[Asking]:
    begun: set[str | None] = set()
    heard: set[tuple[str, ...]] = set()
    for memory in memories:
        for message in _messages(memory):
            is_opening = memory.session not in begun
            begun.add(memory.session)
            # The very same long prompt is one task, which was tried again or given to two agents.
            # Copying it from a terminal changes its spacing.
            words = tuple(prose.words(message))
            if words in heard and len(words) >= _LEAST_UNIQUE_WORDS:
                continue
            heard.add(words)
            for place, ask in enumerate(asks.of(message)):
                if ask:
                    yield Asking(ask, memory, is_the_task=is_opening and not place)


def _messages(memory: Memory) -> Iterator[str]:
    """The user's own, but for answers to a question, which are mostly the agent's options."""
    for turn in memory.standing_turns:
        before = AGENT
        for part in turn.parts:
            if part.speaker == USER and before != QUESTION:
                yield part.text
            before = part.speaker


def _wish(core: Ask, askings: Sequence[Asking]) -> Wish:
    """Whatever was asked before the user last asked for the opposite no longer counts."""
    same: list[Asking] = []
    for asking in askings:
        terms = asking.ask.terms
        is_opposite = (NOT in terms) != (NOT in core.terms) or _are_swapped(asking.ask, core)
        if not is_opposite and core.is_within(terms):
            same.append(asking)
        elif is_opposite and asking.ask.marks == core.marks and core.is_within(terms):
            same = []
    return Wish(core, same)


def _rejected(ask: Ask) -> frozenset[str]:
    return stances.of(ask.said).rejected if NOT in ask.terms else frozenset()


def _are_swapped(first: Ask, second: Ask) -> bool:
    """As "tabs, not spaces" and "spaces, not tabs" are."""
    if NOT not in first.terms or first.terms != second.terms:
        return False
    rejected = _rejected(first), _rejected(second)
    return all(rejected) and rejected[0].isdisjoint(rejected[1])


def _stands(wish: Wish) -> bool:
    """A conversation opens with what is to be done. How to do it comes with that, or later."""
    repeats = [each for each in wish.askings if wish.core.is_repeated_by(each.ask)]
    beside_a_task = {each.session for each in repeats if not each.is_the_task}
    least = _LEAST_CONVERSATIONS if wish.core.is_english else _LEAST_IN_ANOTHER_LANGUAGE
    return len(beside_a_task) >= least and _times_put_so(wish) > 0


def _times_put_so(wish: Wish) -> int:
    typed = (each.ask for each in wish.askings if not each.ask.is_a_command)
    return sum(ask.terms == wish.core.terms for ask in typed)
