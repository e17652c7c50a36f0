"""Finding in HEAD's version of a file the lines that an edit changed. Pure.

By now the file holds this edit and any earlier ones, so only the old text says where it was.
"""

from collections.abc import Iterable
from difflib import SequenceMatcher

from git_mem.capture.in_hook.replacements import Replacement

_CONTEXT_CHARACTERS = 200
_MOST_PLACES = 50
_MOST_COMPARED_LINES = 400
_LEAST_TELLING_CHARACTERS = 8


def places(committed: str, current: str, replacements: Iterable[Replacement]) -> list[float]:
    """The numbers of the changed lines. Text put between lines 4 and 5 is at 4.5."""
    committed = _unix(committed)
    current = _unix(current)
    found: set[float] = set()
    for replacement in replacements:
        old = committed if replacement.old is None else _unix(replacement.old)
        new = _unix(replacement.new)
        numbers = _line_numbers(committed, current, old, new)
        for place in _changed(old.split("\n"), new.split("\n")):
            found.update(_in_committed(place, numbers))
    return sorted(found)


def _line_numbers(committed: str, current: str, old: str, new: str) -> dict[int, int]:
    """For each line of the old text that is committed, its number there."""
    start = _start_of(committed, current, old, new)
    if start is not None:
        first = committed.count("\n", 0, start) + 1
        return {index: first + index for index in range(old.count("\n") + 1)}
    # It holds an earlier edit, so its lines are looked for one by one.
    old_lines = _stripped(old)[:_MOST_COMPARED_LINES]
    numbers = {}
    for index, at, size in SequenceMatcher(
        None, old_lines, _stripped(committed)
    ).get_matching_blocks():
        # A lone brace or blank line is the same everywhere.
        if len("".join(old_lines[index : index + size])) >= _LEAST_TELLING_CHARACTERS:
            numbers.update({index + step: at + step + 1 for step in range(size)})
    return numbers


def _start_of(committed: str, current: str, old: str, new: str) -> int | None:
    """Of several places with the old text, the one whose surroundings now hold the new."""
    starts: list[int] = []
    start = committed.find(old) if old.strip() else -1
    while start >= 0 and len(starts) < _MOST_PLACES:
        starts.append(start)
        start = committed.find(old, start + 1)
    if len(starts) == 1:
        return starts[0]
    width = _CONTEXT_CHARACTERS
    while starts and width:
        for start in starts:
            end = start + len(old)
            if (
                committed[max(start - width, 0) : start] + new + committed[end : end + width]
                in current
            ):
                return start
        width //= 4
    return starts[0] if starts else None


def _changed(old: list[str], new: list[str]) -> list[float]:
    """Places among the old lines, counted from 0."""
    start = 0
    while start < min(len(old), len(new)) and old[start] == new[start]:
        start += 1
    old = old[start:]
    new = new[start:]
    while old and new and old[-1] == new[-1]:
        old.pop()
        new.pop()
    found: list[float] = []
    matcher = SequenceMatcher(None, old[:_MOST_COMPARED_LINES], new[:_MOST_COMPARED_LINES])
    for action, first, end, _, _ in matcher.get_opcodes():
        if action == "insert":
            found.append(start + first - 0.5)
        elif action != "equal":
            found += range(start + first, start + end)
    return found


def _in_committed(place: float, numbers: dict[int, int]) -> list[float]:
    """Nothing if neither the line nor, for an insertion, a neighbour is committed."""
    for index in (int(place + 0.5), int(place - 0.5)):
        if index in numbers and abs(place - index) < 1:
            return [numbers[index] + place - index]
    return []


def _stripped(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n")]


def _unix(text: str) -> str:
    return text.replace("\r\n", "\n")
