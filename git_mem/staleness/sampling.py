"""Telling how much of a file is left, from a small sample of the lines that it had.

Samples are kept, so a commit reads each file that it changed, and not every older version.
"""

import zlib
from array import array
from collections.abc import Collection, Iterable

from git_mem.git import objects
from git_mem.store import file_states
from git_mem.workspace import Workspace

_SAMPLE_LINES = 64
_FEWEST_LINES = 5  # any edit of a file that stays shorter would look like a rewrite
_LEAST_SHARE_KEPT = 1 / 3
_LARGEST_FILE = 500_000


def rewritten(
    workspace: Workspace, pairs: Iterable[tuple[str, str]], budget: int
) -> set[tuple[str, str]]:
    """Those pairs of blobs where the second keeps little of the first. Reads `budget` bytes."""
    differing = [(old, new) for old, new in dict.fromkeys(pairs) if old != new]
    stored = file_states.samples(workspace.store, {old for old, _ in differing})
    samples = {blob: each for blob, each in stored.items() if _is_readable(each)}
    wanted = []
    for old, new in differing:
        wanted.append(new)
        if old not in samples:
            wanted.append(old)
    wanted = list(dict.fromkeys(wanted))
    contents = objects.small_blobs(workspace.repo, wanted, _LARGEST_FILE, budget)
    lines = {blob: line_marks(content) for blob, content in contents.items()}
    taken = {blob: sample(marks) for blob, marks in lines.items() if blob not in samples}
    file_states.save_samples(workspace.store, taken)
    samples |= taken
    found = set()
    for old, new in differing:
        if old in samples and new in lines and keeps_little(samples[old], lines[new]):
            found.add((old, new))
    return found


def _is_readable(stored: object) -> bool:
    return isinstance(stored, bytes) and len(stored) % array("I").itemsize == 0


def line_marks(content: bytes) -> set[int]:
    """A number for each line that says something. Spacing, order and line endings do not count."""
    if b"\0" in content:
        return set()
    lines = content.translate(None, b" \t\"'").splitlines()
    return {zlib.crc32(line) for line in lines if line.strip(b"()[]{};,")}


def sample(marks: Collection[int]) -> bytes:
    return array("I", sorted(marks)[:_SAMPLE_LINES]).tobytes()


def keeps_little(old_sample: bytes, marks: set[int]) -> bool:
    old = array("I", old_sample)
    is_telling = max(len(old), len(marks)) >= _FEWEST_LINES
    return is_telling and len(marks.intersection(old)) < _LEAST_SHARE_KEPT * len(old)
