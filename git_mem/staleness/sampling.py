"""Telling how much of a file is left, from a small sample of the lines that it had.

Samples are kept, so a commit reads each file that it changed, and not every older version.
"""

import zlib
from array import array
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import compress, repeat

from git_mem.git import objects
from git_mem.store import file_states
from git_mem.workspace import Workspace

_SAMPLE_LINES = 64
_FEWEST_LINES = 5  # any edit of a file that stays shorter would look like a rewrite
_LEAST_SHARE_KEPT = 1 / 3
_LARGEST_FILE = 500_000
_BYTES_AT_ONCE = 16_000_000

# The blob that a memory knew, and a later one. The later one is empty if the file was deleted.
Pair = tuple[str, str]


class Sampler:
    """Compares versions of files, and reads no more than `budget` bytes in all."""

    def __init__(self, workspace: Workspace, budget: int) -> None:
        self._workspace = workspace
        self._budget = budget
        self._sizes: dict[str, int] = {}
        self._prepared = {""}
        self._samples: dict[str, bytes] = {}
        self._taken: dict[str, bytes] = {}
        self._marks: dict[str, set[int]] = {"": set()}

    def prepare(self, blobs: set[str]) -> None:
        """Look up these blobs' sizes and stored samples."""
        new = blobs - self._prepared
        if not new:
            return
        self._prepared |= new
        self._sizes |= objects.blob_sizes(self._workspace.repo, new)
        for blob, stored in file_states.samples(self._workspace.store, new).items():
            if _is_readable(stored):
                self._samples[blob] = stored

    def size(self, blob: str) -> int:
        return self._sizes.get(blob, 0)

    def unread_bytes(self, pairs: Iterable[Pair]) -> int:
        return sum(self.size(blob) for blob in self._unread(pairs))

    @contextmanager
    def reading_at_most(self, budget: int) -> Iterator[None]:
        held_back = max(self._budget - budget, 0)
        self._budget -= held_back
        yield
        self._budget += held_back

    def compare(self, pairs: Iterable[Pair]) -> dict[Pair, bool]:
        """Whether each later blob keeps little. A pair that cannot be read gets no answer."""
        answers = {}
        differing = []
        for old, new in dict.fromkeys(pairs):
            if old == new:
                answers[old, new] = False
            else:
                differing.append((old, new))
        later = {new for _, new in differing}
        self.prepare(later | {old for old, _ in differing})
        for batch in self._batches(self._unread(differing)):
            self._read(batch, later)
        for old, new in differing:
            if old in self._samples and new in self._marks:
                answers[old, new] = keeps_little(self._samples[old], self._marks[new])
        return answers

    def save(self) -> None:
        file_states.save_samples(self._workspace.store, self._taken)

    def _unread(self, pairs: Iterable[Pair]) -> list[str]:
        wanted = []
        for old, new in pairs:
            if new not in self._marks:
                wanted.append(new)
            if old not in self._samples:
                wanted.append(old)
        return list(dict.fromkeys(wanted))

    def _batches(self, blobs: list[str]) -> Iterator[list[str]]:
        """Those that the budget covers, a few megabytes at a time."""
        batch = []
        total = 0
        for blob in blobs:
            size = self._sizes.get(blob)
            if size is None or size > min(_LARGEST_FILE, self._budget):
                continue
            self._budget -= size
            total += size
            batch.append(blob)
            if total > _BYTES_AT_ONCE:
                yield batch
                batch = []
                total = 0
        if batch:
            yield batch

    def _read(self, blobs: list[str], later: set[str]) -> None:
        contents = objects.contents(self._workspace.repo, blobs)
        for blob, content in zip(blobs, contents, strict=True):
            marks = line_marks(content or b"")
            if blob in later:
                self._marks[blob] = marks
            if blob not in self._samples:
                self._samples[blob] = self._taken[blob] = sample(marks)


def _is_readable(stored: object) -> bool:
    return isinstance(stored, bytes) and len(stored) % array("I").itemsize == 0


def line_marks(content: bytes) -> set[int]:
    """A number for each line that says something. Spacing, order and line endings do not count."""
    if b"\0" in content:
        return set()
    lines = content.translate(None, b" \t\"'").splitlines()
    # No Python runs for each line, since init reads some millions of them.
    telling = compress(lines, map(bytes.strip, lines, repeat(b"()[]{};,")))
    return set(map(zlib.crc32, telling))


def sample(marks: Collection[int]) -> bytes:
    return array("I", sorted(marks)[:_SAMPLE_LINES]).tobytes()


def keeps_little(old_sample: bytes, marks: set[int]) -> bool:
    old = array("I", old_sample)
    is_telling = max(len(old), len(marks)) >= _FEWEST_LINES
    return is_telling and len(marks.intersection(old)) < _LEAST_SHARE_KEPT * len(old)
