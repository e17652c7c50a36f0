"""What an instruction demands and what it rules out, so that two can be compared. Pure."""

import re
from functools import lru_cache
from itertools import chain

from git_mem.english import prose
from git_mem.english.vocabulary import DENYING, FILLER, LANGUAGES, SCOPING, stem
from git_mem.frozen import Frozen

_LEAST_FOR_A_VARIANT = 3  # terms in common
_LEAST_RESEMBLANCE = 0.6
_CHOOSING = ("use", "prefer")
_PURPOSE = ("to", "for", "as")
_ADDING = ("also", "too", "both")
_BREAK = r"[,;:] | [—–-] | but "
_REJECTING = r"\b(?:instead of|rather than|no longer|no more|stop(?= \w+ing\b))"


class Stance(Frozen):
    wanted: tuple[str, ...]  # terms, in order
    rejected: frozenset[str]
    scope: frozenset[str]  # those that say where or when it holds
    words: frozenset[str]
    signed: frozenset[str]  # all its terms, with a minus before those that it rejects

    @property
    def terms(self) -> frozenset[str]:
        return self.rejected.union(self.wanted)


@lru_cache(maxsize=4096)
def term(word: str) -> str:
    """One spelling for all forms of a word, and for `changelog` and `CHANGELOG.md`."""
    root = stem(word.removesuffix(".md"))
    return root[:-1] if root[-2:-1] == root[-1:] and root[-1:].isalpha() else root


# They exclude each other, and "in German" says how a thing is done, not where.
_LANGUAGES = frozenset(map(term, LANGUAGES))


def terms(text: str) -> list[str]:
    return [term(word) for word in prose.words(text) if is_telling(word)]


def is_telling(word: str) -> bool:
    return word not in FILLER and word not in DENYING


def of(instruction: str) -> Stance:
    wanted: list[str] = []
    rejected = set()
    scope = set()
    text = re.sub(_REJECTING, "not", instruction.lower())
    clauses = [prose.words(clause) for clause in re.split(_BREAK, text)]
    for clause in clauses:
        is_rejecting = is_scoping = False
        for word in clause:
            is_rejecting = is_rejecting or word in DENYING
            is_scoping = is_scoping or word in SCOPING
            if not is_telling(word):
                continue
            if is_scoping and term(word) not in _LANGUAGES:
                scope.add(term(word))
            if is_rejecting:
                rejected.add(term(word))
            else:
                wanted.append(term(word))
    signed = frozenset([*wanted, *(f"-{each}" for each in rejected)])
    words = frozenset(chain(*clauses))
    return Stance(tuple(wanted), frozenset(rejected), frozenset(scope), words, signed)


def are_one(first: Stance, second: Stance) -> bool:
    """Whether they differ only in their wording."""
    return bool(first.signed) and first.signed == second.signed


def are_variants(first: Stance, second: Stance) -> bool:
    """Whether they are one, but for a word that one of them has to spare."""
    return len(first.signed ^ second.signed) <= 1 and resemble(first, second)


def resemble(first: Stance, second: Stance) -> bool:
    shared = len(first.signed & second.signed)
    if shared < _LEAST_FOR_A_VARIANT:
        return are_one(first, second)
    return shared >= _LEAST_RESEMBLANCE * len(first.signed | second.signed)


def reverses(later: Stance, earlier: Stance) -> bool:
    """Whether nothing is left of the earlier one. An exception to it does not reverse it."""
    new_scope = {each for each in later.scope - earlier.terms if not each.isdigit()}
    if new_scope or are_one(later, earlier):
        return False
    return _forbids(later, earlier) or _allows(later, earlier) or _substitutes(later, earlier)


def _forbids(later: Stance, earlier: Stance) -> bool:
    if not (later.rejected and later.rejected <= set(earlier.wanted)):
        return False
    if set(earlier.wanted) <= later.terms:
        return True
    # "Use pnpm, not yarn" ends every use of yarn, and no rule that only mentions it.
    return _is_a_choice(earlier) and earlier.wanted[0] in later.rejected


def _allows(later: Stance, earlier: Stance) -> bool:
    """A ban that is lifted for less than it covered still stands."""
    if not earlier.rejected or not earlier.rejected <= set(later.wanted):
        return False
    return set(later.wanted) <= earlier.terms and later.scope <= earlier.scope


def _substitutes(later: Stance, earlier: Stance) -> bool:
    """Whether it makes another choice for the same purpose, or gives another number or language."""
    if later.rejected or len(later.wanted) != len(earlier.wanted) or len(later.wanted) < 2:
        return False
    pairs = [pair for pair in zip(later.wanted, earlier.wanted, strict=True) if len(set(pair)) > 1]
    if len(pairs) != 1 or not later.words.isdisjoint(_ADDING):
        return False
    new, old = pairs[0]
    if "instead" in later.words or (new + old).isdigit():
        return True
    if {new, old} <= _LANGUAGES:
        return new == later.wanted[-1] and not later.words.isdisjoint(("in", "speak"))
    has_a_purpose = not later.words.isdisjoint(_PURPOSE)
    are_choices = _is_a_choice(later) and _is_a_choice(earlier)
    return are_choices and has_a_purpose and new == later.wanted[0]


def _is_a_choice(stance: Stance) -> bool:
    return not stance.words.isdisjoint(_CHOOSING)
