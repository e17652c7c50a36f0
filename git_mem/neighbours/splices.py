"""Which lines one version of a file changes in another, and whether two such changes meet. Pure."""

import zlib
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from itertools import compress, count
from operator import ne

from git_mem.frozen import Frozen

_MANY_LINES = 32
_LEAST_RUN = 8


class Splice(Frozen):
    """New lines in place of old ones. Lines count from 0, and an end is the line after the last."""

    start: int
    end: int
    new_start: int
    new_end: int
    checksum: int  # of the new lines

    @property
    def lines(self) -> tuple[int, int]:
        """The first and last new line, as an editor numbers them. For a deletion, the next."""
        return self.new_start + 1, max(self.new_end, self.new_start + 1)


def between(old: bytes, new: bytes) -> list[Splice]:
    """A patience diff, in order. Git cannot compare many blobs in one call, and difflib is slow."""
    if old == new:
        return []
    before, after = old.splitlines(), new.splitlines()
    found = []
    waiting = [(0, len(before), 0, len(after))]
    while waiting:
        start, end, new_start, new_end = waiting.pop()
        same = _shared_start(before[start:end], after[new_start:new_end])
        start, new_start = start + same, new_start + same
        same = _shared_start(before[start:end][::-1], after[new_start:new_end][::-1])
        end, new_end = end - same, new_end - same
        left = before[start:end], after[new_start:new_end]
        anchors = _middle_anchor(*left) or _anchors(*left)
        if anchors:
            at, new_at = start, new_start
            for index, new_index in [*anchors, (end - start, new_end - new_start)]:
                if (at, new_at) != (start + index, new_start + new_index):
                    waiting.append((at, start + index, new_at, new_start + new_index))
                at, new_at = start + index + 1, new_start + new_index + 1
        elif start < end or new_start < new_end:
            checksum = zlib.crc32(b"".join(line + b"\n" for line in after[new_start:new_end]))
            found.append(Splice(start, end, new_start, new_end, checksum))
    return sorted(found, key=lambda splice: splice.start)


def _shared_start(one: Sequence[bytes], other: Sequence[bytes]) -> int:
    """How many first lines they have in common. No Python runs for each line."""
    return next(compress(count(), map(ne, one, other)), min(len(one), len(other)))


def _middle_anchor(before: Sequence[bytes], after: Sequence[bytes]) -> list[tuple[int, int]]:
    """One line that parts two distant changes, so that `_anchors` need not go through all between.

    It begins a run that is longer than the way it has moved, and so is no part of a moved passage.
    """
    if len(before) < _MANY_LINES:
        return []
    for index in range(len(before) // 2, len(before) // 2 + _LEAST_RUN):
        if before.count(before[index]) == 1 == after.count(before[index]):
            place = after.index(before[index])
            run = max(abs(place - index), _LEAST_RUN)
            if before[index : index + run] == after[place : place + run]:
                return [(index, place)]
    return []


def _anchors(before: Sequence[bytes], after: Sequence[bytes]) -> list[tuple[int, int]]:
    """The places of the most lines that occur once on each side, and in the same order."""
    if len(before) * len(after) < 2:  # as for most changes, once the lines around are trimmed
        return []
    counts = Counter(before)
    counts.update(after)
    places = {line: index for index, line in enumerate(after) if counts[line] == 2}
    # `ends[n]` is where the best run of n + 1 lines ends, and `previous` leads back along it.
    ends: list[int] = []
    previous: dict[int, tuple[int, int]] = {}
    for index, line in enumerate(before):
        place = places.get(line)
        if place is not None:
            length = bisect_left(ends, place)
            previous[place] = (index, ends[length - 1] if length else -1)
            ends[length : length + 1] = [place]
    run = []
    place = ends[-1] if ends else -1
    while place >= 0:
        index, earlier = previous[place]
        run.append((index, place))
        place = earlier
    return run[::-1]


def meeting(
    ours: Sequence[Splice], theirs: Sequence[Splice], drift: Sequence[Splice]
) -> list[tuple[Splice, Splice]]:
    """The pairs with no unchanged line between them, which is when git reports a conflict.

    `drift` leads from the version that they started from to the one that we did. What it holds of
    theirs has been merged or picked already.
    """
    found = []
    for their in not_in(theirs, drift):
        start, end = _after_drift(their, drift)
        found += [(our, their) for our in ours if our.start <= end and start <= our.end]
    return found


def not_in(splices: Sequence[Splice], others: Sequence[Splice]) -> list[Splice]:
    """Both lists start from the same version."""
    taken_in = {(each.start, each.end, each.checksum) for each in others}
    return [each for each in splices if (each.start, each.end, each.checksum) not in taken_in]


def _after_drift(splice: Splice, drift: Sequence[Splice]) -> tuple[int, int]:
    """Where its old lines are now. If they were rewritten, all that took their place."""
    start, end = splice.start, splice.end
    for each in drift:
        if each.end <= splice.start:
            start = splice.start + each.new_end - each.end
        elif each.start <= splice.start:
            start = each.new_start
        if each.start < splice.end:
            end = each.new_end + max(splice.end - each.end, 0)
    return min(start, end), max(start, end)


def writing(splices: Sequence[Splice], content: bytes, texts: Sequence[str]) -> list[Splice]:
    """Those that an edit made, which put `texts` into `content`. All, if that cannot be told."""
    content = content.replace(b"\r\n", b"\n")
    spans = []
    for text in texts:
        written = text.encode(errors="replace").replace(b"\r\n", b"\n")
        at = content.find(written) if written.strip() else -1
        if at < 0:
            return list(splices)
        first, counted = 0, 0
        while at >= 0:
            first += content.count(b"\n", counted, at)
            spans.append((first, first + written.count(b"\n") + 1))
            counted, at = at, content.find(written, at + len(written))
    if not spans:
        return list(splices)
    return [s for s in splices if any(s.new_start <= b and a <= s.new_end for a, b in spans)]
