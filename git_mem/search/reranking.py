"""The last word on the order of the best matches, from what each memory is."""

import functools
import math
import re
from collections.abc import Mapping, Sequence

from git_mem.context import kinds
from git_mem.english import vocabulary
from git_mem.model import COMMIT_SOURCE, Memory, Ref
from git_mem.search import terms
from git_mem.store import word_matches

# A score is multiplied by these. A change to many files is likelier to be the one asked about
# than its follow-ups are, and a note that someone chose to write is worth as much.
_ROUTINE_WEIGHT = 0.6
_REPEAT_WEIGHT = 0.5
_BREADTH_WEIGHT = 0.1
_MOST_FILES = 20
_FILES_OF_A_NOTE = 8
_FOCUS_WEIGHT = 0.5

_ALIKE_SHARE = 0.75
_MOST_WORDS_OF_A_REPEAT = 30
_LEADERS = 8

# The best matches of a query share many of their words.
_stem = functools.lru_cache(maxsize=2048)(vocabulary.stem)


def rerank(
    memories: Sequence[Memory], scores: Mapping[int, float], query: str
) -> tuple[list[Memory], dict[Ref, Ref]]:
    """Best first; and for each memory that only repeats a better one, that one."""
    worth = {memory.ref: scores[memory.ref.key] * _weight(memory) for memory in memories}
    ordered = sorted(memories, key=lambda memory: -worth[memory.ref])
    repeats = _repeats(ordered, set(terms.split(query)))
    for ref in repeats:
        worth[ref] *= _REPEAT_WEIGHT
    ordered.sort(key=lambda memory: -worth[memory.ref])
    ordered = _focused_first(ordered, worth, query)
    leaders = _latest_word_first(ordered[:_LEADERS], terms.specific(query))
    return [*leaders, *ordered[_LEADERS:]], repeats


def _weight(memory: Memory) -> float:
    if kinds.is_routine_commit(memory):
        return _ROUTINE_WEIGHT
    files = min(len(memory.files_modified), _MOST_FILES)
    if kinds.is_deliberate(memory) and not _is_change(memory):
        files = _FILES_OF_A_NOTE
    return 1 + _BREADTH_WEIGHT * math.log1p(files)


def _is_change(memory: Memory) -> bool:
    return memory.source in (COMMIT_SOURCE, "import") and bool(memory.files_modified)


def _focused_first(ordered: list[Memory], worth: Mapping[Ref, float], query: str) -> list[Memory]:
    """A change gains by the share of its title that was asked for, which BM25 does not count.

    Changes only trade places with each other. A note's title is often its whole text, and it
    would lose to any terse commit.
    """
    asked = _trigrams(query)

    def focused_worth(memory: Memory) -> float:
        title = _trigrams(memory.title)
        return worth[memory.ref] * (1 + _FOCUS_WEIGHT * len(title & asked) / (len(title) or 1))

    changes = iter(sorted(filter(_is_change, ordered), key=focused_worth, reverse=True))
    return [next(changes) if _is_change(memory) else memory for memory in ordered]


def _trigrams(text: str) -> set[str]:
    """Runs of three letters, which a word shares with its other forms and with longer names."""
    spelled = f" {' '.join(terms.plain_words(text))} "
    return {spelled[start : start + 3] for start in range(len(spelled) - 2)}


def _repeats(ordered: Sequence[Memory], asked: set[str]) -> dict[Ref, Ref]:
    """Memories with nearly the same words, numbers and ids apart, unless those were asked for."""
    originals: list[tuple[Ref, set[str]]] = []
    repeats = {}
    for memory in ordered:
        words = _wording(memory, asked)
        for ref, its_words in originals:
            shared = len(words & its_words)
            if shared and shared >= _ALIKE_SHARE * (len(words) + len(its_words) - shared):
                repeats[memory.ref] = ref
                break
        else:
            originals.append((memory.ref, words))
    return repeats


def _wording(memory: Memory, asked: set[str]) -> set[str]:
    text = f"{memory.title} {memory.body}"
    if len(text.split()) > _MOST_WORDS_OF_A_REPEAT:
        return {re.sub(r"\d", "", text)}
    words = [word for word in terms.plain_words(text) if word.isalpha() or word in asked]
    return set(map(_stem, words))


def _latest_word_first(leaders: list[Memory], asked: Sequence[str]) -> list[Memory]:
    """Each memory that reverses an earlier one goes just before it."""
    reversing = [m for m in leaders[1:] if m.type == "decision" or _reversing_words(m)]
    if not reversing:
        return leaders
    subjects = {memory.ref: _subject(memory) for memory in reversing}
    wanted = {*asked}.union(*subjects.values())
    found = word_matches.among([memory.title for memory in leaders], wanted)
    words = {memory.ref: set(its) for memory, its in zip(leaders, found, strict=True)}

    def reverses(later: Memory, earlier: Memory) -> bool:
        answered = words[earlier.ref].intersection(asked)
        if _age_order(later) < _age_order(earlier) or not answered or answered - words[later.ref]:
            return False
        if later.type == earlier.type == "decision":
            return True
        if _reversing_words(later) <= _reversing_words(earlier):
            return False
        subject = subjects[later.ref]
        return 2 * len(subject & words[earlier.ref]) > len(subject)

    ordered = list(leaders)
    for memory in sorted(reversing, key=_age_order):
        for place, other in enumerate(ordered[: ordered.index(memory)]):
            if reverses(memory, other):
                ordered.remove(memory)
                ordered.insert(place, memory)
                break
    return ordered


def _age_order(memory: Memory) -> tuple[str, Ref]:
    return memory.created_at, memory.ref


def _reversing_words(memory: Memory) -> frozenset[str]:
    return vocabulary.REVERSING.intersection(terms.split(memory.title))


def _subject(memory: Memory) -> set[str]:
    return {word for word in terms.specific(memory.title) if word.isalpha()} - vocabulary.REVERSING
