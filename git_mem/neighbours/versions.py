"""Comparing versions of one file. Each pair is read from git, and compared, only once."""

import time
import zlib
from collections.abc import Iterable

from git_mem.git import objects
from git_mem.neighbours import comparisons, splices
from git_mem.neighbours.splices import Splice
from git_mem.workspace import Workspace

NO_FILE = ""
MOST_BYTES = 2_000_000
_PAIRS_AT_ONCE = 40

Pair = tuple[str, str]


class FileVersions:
    """A version is a blob's id, `<commit>:<path>`, NO_FILE, or what `on_disk` returned."""

    def __init__(self, workspace: Workspace, path: str) -> None:
        self._repo = workspace.repo
        self._file = comparisons.file_for(workspace.store.home, workspace.clone.uid, path)
        self._contents: dict[str, bytes | None] = {NO_FILE: b""}
        self._known = comparisons.load(self._file)
        self._asked: set[str] = set()
        self._splices: dict[Pair, list[Splice]] = {}

    def on_disk(self, content: bytes) -> str:
        version = f"{len(content)}-{zlib.crc32(content)}"
        self._contents[version] = content
        return version

    def compare(self, pairs: Iterable[Pair], deadline: float = float("inf")) -> None:
        """In order. Those for which there is no time are left for the next call."""
        asked = {_key(pair): pair for pair in dict.fromkeys(pairs) if pair[0] != pair[1]}
        self._asked.update(asked)
        waiting = [pair for key, pair in asked.items() if key not in self._known]
        for start in range(0, len(waiting), _PAIRS_AT_ONCE):
            batch = waiting[start : start + _PAIRS_AT_ONCE]
            self._read({version for pair in batch for version in pair})
            for pair in batch:
                old, new = self._contents[pair[0]], self._contents[pair[1]]
                if old is not None and new is not None:
                    found = splices.between(old, new)
                    self._known[_key(pair)] = [
                        [s.start, s.end, s.new_start, s.new_end, s.checksum] for s in found
                    ]
            if time.monotonic() > deadline:
                break
        if waiting:
            comparisons.save(self._file, self._known, self._asked)

    def between(self, old: str, new: str) -> list[Splice] | None:
        """None unless `compare` has compared them."""
        if (old, new) not in self._splices:
            rows = [] if old == new else self._known.get(_key((old, new)))
            if rows is None:
                return None
            self._splices[old, new] = [Splice(*row) for row in rows]
        return self._splices[old, new]

    def _read(self, versions: set[str]) -> None:
        """A version that is huge, or that a partial clone lacks, has no content."""
        names = [name for name in versions if name not in self._contents]
        # An older git stops at a blob that it lacks, and a path must not then pass for absent.
        names.sort(key=lambda name: ":" not in name)
        headers = objects.headers(self._repo, names)
        for name in names:
            self._contents[name] = b"" if ":" in name and name not in headers else None
        small = [n for n, (kind, size) in headers.items() if kind == "blob" and size <= MOST_BYTES]
        self._contents.update(zip(small, objects.contents(self._repo, small), strict=True))


def _key(pair: Pair) -> str:
    """Each file has its own record, so a commit's id says enough."""
    old, new = pair
    return f"{old.partition(':')[0]} {new.partition(':')[0]}"
