"""A reader's files and their history, each read once, and only until a deadline."""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from git_mem.git import history, objects
from git_mem.git.gitdir import is_object_id
from git_mem.git.history import Commit, oid_in
from git_mem.git.process import GitTimeoutError
from git_mem.git.repository import Repository
from git_mem.staleness.lines import ABSENT, OPAQUE, Text

_LARGEST_FILE = 500_000
_MOST_BYTES_KEPT = 8_000_000
_RECENT_SECONDS = 30 * 86_400
_MOST_PATHS_AT_ONCE = 100


class Checkout:
    """A worktree at the commit `head`, or with `committed`, that commit alone.

    Whatever needs git raises GitTimeoutError once `time.monotonic()` has passed the `deadline`.
    """

    def __init__(
        self, repo: Repository, head: str, deadline: float | None = None, *, committed: bool = False
    ) -> None:
        self.repo = repo
        self.head = head
        self.is_committed = committed or not repo.has_worktree
        self._deadline = deadline
        self._files: dict[str, Text] = {}
        self._blobs: dict[str, Text] = {"": ABSENT}
        self._headers: dict[str, tuple[str, int] | None] = {}
        self._bytes = 0
        self._commits: dict[str, Commit | None] = {}
        self._expected: dict[str, int] = {}
        self._steps: dict[str, tuple[int, list[Commit]]] = {}

    @property
    def git(self) -> Repository:
        if self._deadline is None:
            return self.repo
        left = self._deadline - time.monotonic()
        if left <= 0:
            raise GitTimeoutError("there was no time left to ask git")
        return self.repo.with_timeout(left)

    def files(self, paths: Iterable[str]) -> list[Text]:
        """As the reader has them."""
        if self.is_committed:
            return self.at(self.head, paths)
        texts = []
        for path in paths:
            if path not in self._files:
                self._files[path] = self._kept(read(self.repo.root, path))
            texts.append(self._files[path])
        return texts

    def at(self, commit: str, paths: Iterable[str]) -> list[Text]:
        return self.blobs([f"{commit}:{path}" for path in paths])

    def blobs(self, names: Sequence[str]) -> list[Text]:
        """Each is an id, or `<commit>:<path>`, or empty for a file that does not exist."""
        texts = {name: self._blobs.get(name) for name in names}
        unread = [name for name, text in texts.items() if text is None]
        self.describe(unread)
        readable = []
        for name in unread:
            kind, size = self._headers[name] or ("", 0)
            # A blob that is known by its id did exist, though this clone may not have it.
            texts[name] = OPAQUE if kind or ":" not in name else ABSENT
            if kind == "blob" and size <= _LARGEST_FILE:
                readable.append(name)
        if readable:
            for name, content in zip(readable, objects.contents(self.git, readable), strict=True):
                texts[name] = self._kept(_text(content))
        self._blobs |= {name: text or OPAQUE for name, text in texts.items()}
        return [self._blobs[name] for name in names]

    def describe(self, names: Iterable[str]) -> None:
        """Learn the sizes of many `blobs` at once, of which only a few may be read."""
        new = [name for name in names if name and name not in self._headers]
        if new:
            self._headers |= dict.fromkeys(new) | objects.headers(self.git, new)

    def commits(self, oids: Iterable[str | None]) -> dict[str, Commit]:
        """Those that the repository has."""
        wanted = [oid for oid in oids if oid and is_object_id(oid)]
        unread = [oid for oid in wanted if oid not in self._commits]
        if unread:
            found = history.in_range(self.git, unread, ["--no-walk", "--ignore-missing"])
            self._commits |= dict.fromkeys(unread) | {commit.oid: commit for commit in found}
        known = {oid: self._commits[oid] for oid in wanted}
        return {oid: commit for oid, commit in known.items() if commit}

    def expect(self, paths: Iterable[str], since: int) -> None:
        """Say that `steps` may be asked for, so that git can list those of many files at once."""
        for path in paths:
            self._expected[path] = min(since, self._expected.get(path, since))

    def steps(self, paths: Collection[str], since: int) -> list[Commit]:
        """The commits that changed any of the files, oldest first. A merge is one step."""
        if any(self._steps.get(path, (since + 1, []))[0] > since for path in paths):
            self._list_steps(paths, since)
        listings = {id(self._steps[path]): self._steps[path] for path in paths}
        if len(listings) > 1:  # only a single listing has them in order
            self._list_steps(paths, since)
        _, listed = self._steps[next(iter(paths))]
        touching = [each for each in listed if not each.changes.keys().isdisjoint(paths)]
        return [each for each in touching if each.committed >= since]

    def has_commit(self, oid: str) -> bool:
        return bool(self.commits([oid])) and history.is_ancestor(self.git, oid, [self.head])

    @cached_property
    def uncommitted(self) -> list[str]:
        """The paths that differ from `head`, or are untracked."""
        return [] if self.is_committed else self.git.status("--untracked-files=all")

    @cached_property
    def worktrees(self) -> list[Checkout]:
        """Every one of the clone's."""
        from git_mem.git import siblings

        return [Checkout(repo, "HEAD", self._deadline) for repo in siblings.of(self.repo)]

    def _list_steps(self, paths: Collection[str], since: int) -> None:
        # A recent memory must not wait for the long walk back to an old one.
        border = time.time() - _RECENT_SECONDS
        batch = dict.fromkeys(paths, since)
        for path, start in list(self._expected.items()):
            if (start > border) == (since > border) and len(batch) < _MOST_PATHS_AT_ONCE:
                batch[path] = min(self._expected.pop(path), since)
        start = min(batch.values())
        listed = history.touching(self.git, ["--first-parent", self.head], batch, start)
        self._steps |= dict.fromkeys(batch, (start, listed))

    def _kept(self, text: Text) -> Text:
        self._bytes += len(text.content)
        if self._bytes > _MOST_BYTES_KEPT:
            self._files, self._blobs, self._bytes = {}, {"": ABSENT}, 0
        return text


def is_inside(path: str) -> bool:
    """Whether it names something in a worktree, in a way that git can be given."""
    parts = path.split("/")
    is_plain = path.isprintable() and "\\" not in path and not os.path.isabs(path)
    return is_plain and {"", ".", "..", ".git"}.isdisjoint(parts)


def read(root: str, path: str) -> Text:
    file = os.path.join(root, path)
    try:
        status = os.lstat(file)
        if not stat.S_ISREG(status.st_mode) or status.st_size > _LARGEST_FILE:
            return OPAQUE
        with open(file, "rb") as opened:
            return _text(opened.read())
    except (FileNotFoundError, NotADirectoryError):
        return ABSENT
    except OSError:
        return OPAQUE


def stamp(root: str, path: str) -> tuple[int, int]:
    """When the file was last written, in nanoseconds, and its size; zeros if there is none."""
    try:
        status = os.lstat(os.path.join(root, path))
    except (OSError, ValueError):
        return 0, 0
    return status.st_mtime_ns, status.st_size


def sides(commit: Commit, path: str) -> list[str]:
    """For `Checkout.blobs`: the file before the commit, and after it."""
    return [oid_in(entry) for entry in commit.changes[path]]


def _text(content: bytes | None) -> Text:
    return OPAQUE if content is None or b"\0" in content else Text(content)
