"""What a checkout lacks of a memory's ties. Mostly nothing, which takes no git to tell."""

from collections.abc import Sequence

from git_mem.frozen import Frozen
from git_mem.model import Memory
from git_mem.staleness import tying
from git_mem.staleness.checkout import Checkout
from git_mem.staleness.lines import ABSENT, OPAQUE, Text
from git_mem.store.ties import FILE, NAME, READ, REMOVED, WROTE, Mark, Tie

_FEWEST_LINES = 5  # any edit of a file that stays shorter would look like a rewrite


class Losses(Frozen):
    lines: tuple[Mark, ...]  # if they are most of its lines
    read: tuple[int, ...]  # these are positions of ties
    names: tuple[int, ...]
    files: tuple[bool, ...]  # if all are deleted or rewritten: whether each is deleted

    def __bool__(self) -> bool:
        return bool(self.lines or self.read or self.names or self.files)


def in_checkout(checkout: Checkout, memory: Memory, ties: Sequence[Tie]) -> Losses:
    read, names = [], []
    for at, tie in enumerate(ties):
        if tie.kind == READ:
            texts = checkout.files(tie.paths)
            if not any(text is OPAQUE or text.version == tie.version for text in texts):
                read.append(at)
    cited = tying.names_by_mark(memory) if any(tie.kind == NAME for tie in ties) else {}
    for at, tie in enumerate(ties):
        name = cited.get(tie.marks[0]) if tie.kind == NAME else None
        if name and lost(tie, checkout.files(tie.paths), name):
            names.append(at)
    return Losses(_lines(checkout, ties), tuple(read), tuple(names), _files(checkout, ties))


def lost(tie: Tie, texts: Sequence[Text], name: str = "") -> set[Mark]:
    if name and any(text.has_name(name) for text in texts):
        return set()
    return set(tie.marks) - tying.kept(tie, tie.marks, texts)


def are_most(some: int, total: int) -> bool:
    return some > 0 and 2 * some >= total


def is_rewritten(tie: Tie, texts: Sequence[Text]) -> bool:
    """Whether a file is gone, or has under a third of the lines that it had."""
    if set(texts) == {ABSENT}:
        return True
    longest = max(len(tie.marks), *(text.content.count(b"\n") for text in texts))
    if longest < _FEWEST_LINES or 3 * _plainly_kept(tie, texts) >= len(tie.marks):
        return False
    return 3 * len(tying.kept(tie, tie.marks, texts)) < len(tie.marks)


def _lines(checkout: Checkout, ties: Sequence[Tie]) -> tuple[Mark, ...]:
    own = [tie for tie in ties if tie.kind in (WROTE, REMOVED)]
    own.sort(key=lambda tie: -len(tie.marks))
    total = unproven = sum(len(tie.marks) for tie in own)
    for tie in own:
        unproven -= _plainly_kept(tie, checkout.files(tie.paths))
        if not are_most(unproven, total):
            return ()  # without reading the other files, or splitting any into words
    marks: list[Mark] = []
    for tie in own:
        marks += lost(tie, checkout.files(tie.paths))
    return tuple(sorted(marks)) if are_most(len(marks), total) else ()


def _files(checkout: Checkout, ties: Sequence[Tie]) -> tuple[bool, ...]:
    deleted = []
    for tie in ties:
        if tie.kind == FILE:
            texts = checkout.files(tie.paths)
            if not is_rewritten(tie, texts):
                return ()
            deleted.append(set(texts) == {ABSENT})
    return tuple(deleted)


def _plainly_kept(tie: Tie, texts: Sequence[Text]) -> int:
    """How many of its marks are still lines of their own."""
    if tie.kind == REMOVED:
        return 0
    return sum(any(text.has_line(mark) for text in texts) for mark in tie.marks)
