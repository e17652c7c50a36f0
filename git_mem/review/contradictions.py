"""Pairs of memories whose titles cannot both be followed. Pure.

A queue of false alarms is not read. So two titles must be the same sentence but for one thing: a
denial, an amount, an opposite, or which tool or form is chosen. A conflict that is worded more
freely is left to the doubts that `learn` raises.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

from git_mem.english import claims, vocabulary
from git_mem.english.claims import NOT, USE, Claim
from git_mem.english.vocabulary import stem
from git_mem.model import Memory

_GAP = ""
_MOST_ALTERNATIVES = 3  # more are a list, as of the libraries that a project uses
_REJECTION = r"(?i)(?:,? (?:instead of|rather than)|(?:,| and| but) (?:not|never)) "
_NARROWING = {stem(word) for word in vocabulary.NARROWING}
_GRAMMAR = {stem(word) for word in vocabulary.SMALL} | _NARROWING | {USE}
_BEFORE_AN_AMOUNT = {stem(word) for word in vocabulary.BEFORE_AN_AMOUNT}
_DIGITS = {stem(word): str(number) for number, word in enumerate(vocabulary.NUMBERS)}
_AXES = {stem(word): pair[0] for pair in vocabulary.OPPOSITES for word in pair}

Pair = tuple[Memory, Memory]


def among(memories: Sequence[Memory]) -> list[Pair]:
    """Each pair has its older memory first. Of several that say the same, the first is taken."""
    affirmed: dict[Claim, Memory] = {}
    denied: dict[Claim, Memory] = {}
    for memory in memories:
        for claim, is_denied in _stances(memory.title):
            (denied if is_denied else affirmed).setdefault(claim, memory)
    found = []
    alternatives: dict[Claim, list[Memory]] = defaultdict(list)
    for claim, memory in affirmed.items():
        found += [(memory, denied[ban]) for ban in _bans_of(claim) if ban in denied]
        for frame in _frames(claim, memory.title):
            alternatives[frame].append(memory)
    for group in alternatives.values():
        if len(group) <= _MOST_ALTERNATIVES:
            found += combinations(group, 2)
    pairs = {}
    for pair in found:
        older, newer = sorted(pair, key=lambda memory: (memory.created_at, memory.id))
        if older.id != newer.id and not _are_about_other_files(older, newer):
            pairs[older.id, newer.id] = older, newer
    return list(pairs.values())


def _stances(title: str) -> Iterator[tuple[Claim, bool]]:
    """What it affirms and what it denies. `Use pnpm, not yarn` does both."""
    if title.endswith(("?", "…")):
        return
    chosen, *rest = re.split(_REJECTION, title, maxsplit=1)
    claim = _claim(chosen)
    others = _claim(rest[0]) if rest else ()
    if NOT in claim or not others or others[0] in _GRAMMAR - {USE}:
        claim = _claim(title) if rest else claim
        if claim.count(NOT) <= 1:
            yield tuple(word for word in claim if word != NOT), NOT in claim
        return
    is_a_clause = len(others) > 1 and (USE not in claim or others[1] not in _NARROWING)
    if is_a_clause:
        yield claim, False
        yield others, True
        return
    rejected, remainder = others[0], others[1:]
    place = claim.index(USE) + 1 if USE in claim[:-1] else len(claim) - 1
    yield claim + remainder, False
    yield (*claim[:place], rejected, *claim[place + 1 :], *remainder), True


def _claim(text: str) -> Claim:
    return tuple(_DIGITS.get(word, word) for word in claims.of(text))


def _bans_of(claim: Claim) -> Iterator[Claim]:
    """`Never mock the database` rules out `Mock the database in tests`.

    The other way round, the denial is only an exception.
    """
    for end in range(2, len(claim) + 1):
        if end == len(claim) or claim[end] in _NARROWING:
            yield claim[:end]


def _frames(claim: Claim, title: str) -> Iterator[Claim]:
    """The claim with a gap for each word that could have only one value."""
    telling = sum(word not in _GRAMMAR for word in claim)
    for place, word in enumerate(claim):
        before, after = claim[:place], claim[place + 1 :]
        subject = telling - (word not in _GRAMMAR)  # how many words say what it is about
        if word in _AXES and subject:
            yield (*before, _GAP, _AXES[word], *after)
        elif word[0].isdigit():
            if subject > 1 and _is_an_amount(claim, place, title):
                yield (*before, _GAP, re.sub(r"[\d.]+", "0", word), *after)
        elif word not in _GRAMMAR and subject and _is_a_choice(before, after, title):
            yield (*before, _GAP, *after)


def _is_an_amount(claim: Claim, place: int, title: str) -> bool:
    number = re.escape(claim[place])
    is_stated = re.search(rf"(?i)\b(?:is|are|be) {number}\b", title)
    # "3 times" and "30 seconds" end a rule, where "screen 3 keeps" goes on.
    has_a_unit = place == len(claim) - 2 and re.search(r"s\W*$", title)
    is_led = place > 0 and claim[place - 1] in _BEFORE_AN_AMOUNT | {USE}
    return bool(is_stated or has_a_unit or is_led)


def _is_a_choice(before: Claim, after: Claim, title: str) -> bool:
    """As `pnpm` in `Use pnpm to install`, or `cents` in `Prices are stored in cents`."""
    if before == (USE,):
        is_an_order = not title.lower().startswith("using")
        return is_an_order and after[0] in _NARROWING - {"in", "on"}
    if after or len(before) < 3:
        return False
    is_passive = re.search(r"(?i)\b(?:is|are|be) (?:always )?\w+ (?:in|as) \S+$", title)
    return bool(is_passive) or before[-1] in ("with", USE)


def _are_about_other_files(first: Memory, second: Memory) -> bool:
    if not (first.files and second.files):
        return False
    return not any(
        f"{one}/".startswith(f"{other}/") or f"{other}/".startswith(f"{one}/")
        for one in first.files
        for other in second.files
    )
