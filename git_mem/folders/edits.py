"""Planned changes to context files, and carrying them out without git noticing."""

from __future__ import annotations

import os
import posixpath
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from functools import partial

from git_mem.errors import GitError
from git_mem.files import drafted, kept_open, rename
from git_mem.folders import blocks, files
from git_mem.frozen import Frozen, replace
from git_mem.git import index
from git_mem.git.repository import Repository

CREATE, UPDATE, CLEAN, DELETE = "create", "update", "clean", "delete"
KEEP, SKIP, WAIT, REFUSE = "keep", "skip", "wait", "refuse"
_WRITES = (CREATE, UPDATE, CLEAN, DELETE)
_BEING_EDITED = "it was being edited"


class Edit(Frozen):
    path: str  # relative to the root
    action: str
    reason: str = ""  # why it is skipped, waiting or refused
    old: bytes | None = None
    new: bytes | None = None
    entry: index.IndexEntry | None = None  # if the file is tracked
    shown: tuple[int, ...] = ()  # the memories in the new block

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.path)

    @property
    def writes(self) -> bool:
        return self.action in _WRITES

    @property
    def is_held_back(self) -> bool:
        return self.action in (SKIP, WAIT, REFUSE)

    @property
    def concerns_index(self) -> bool:
        is_tracked = self.entry is not None and self.entry.is_plain
        return is_tracked and self.action in (UPDATE, CLEAN, KEEP)

    def instead(self, action: str, reason: str) -> Edit:
        return replace(self, action=action, reason=reason)

    def as_json(self) -> dict[str, object]:
        shown = [] if self.is_held_back else list(self.shown)
        return {
            "path": self.path,
            "action": self.action,
            "reason": self.reason or None,
            "ids": shown,
        }

    def __str__(self) -> str:
        return f"{self.path}: {self.reason}" if self.reason else self.path


def removal(
    path: str, data: bytes | None, entry: index.IndexEntry | None, tag: str = blocks.TAG
) -> list[Edit]:
    """The edit that takes the block out of a file, if it has one."""
    if not data:
        return []
    try:
        cleaned = blocks.remove(data, tag)
    except blocks.BlockError as error:
        return [Edit(path, REFUSE, str(error))]
    if cleaned == data:
        return []
    if cleaned is None and entry and entry.is_empty:  # git has it as the filter showed it
        cleaned = b""
    action = DELETE if cleaned is None else CLEAN
    return [Edit(path, action, old=data, new=cleaned, entry=entry)]


def apply(repo: Repository, plan: Sequence[Edit], *, patient: bool = True) -> list[Edit]:
    """Carry out a plan in the worktree. Returns it, amended where a file could not be changed."""
    done = {}
    tracked = []
    for edit in plan:
        if edit.concerns_index:
            tracked.append(edit)
        else:
            done[edit.path] = _write(repo, edit)
    if tracked:
        done |= _write_tracked(repo, tracked, patient)
    return [done[edit.path] for edit in plan]


def _write(repo: Repository, edit: Edit) -> Edit:
    if not edit.writes:
        return edit
    try:
        if not files.swap(os.path.join(repo.root, edit.path), edit.old, edit.new):
            return edit.instead(WAIT, _BEING_EDITED)
    except OSError as error:
        return _unwritable(edit, error)
    if edit.action == DELETE:
        files.prune(repo.root, edit.folder)
    return edit


def _write_tracked(repo: Repository, plan: list[Edit], patient: bool) -> dict[str, Edit]:
    """The files change together with the index, so git never finds one modified by its block."""
    from git_mem.git import index_copy

    done = {edit.path: edit for edit in plan}
    paths = list(done)
    drafts: dict[str, str] = {}

    def forget_sizes(copy: str) -> None:
        index.forget_sizes(repo, paths, copy)

    def rename_drafts() -> None:
        for path, draft in drafts.items():
            done[path] = _rename(repo, done[path], draft)

    with ExitStack() as stack:
        for edit in plan:
            if edit.writes and edit.new is not None:
                real = os.path.join(repo.root, edit.path)
                try:
                    stack.enter_context(kept_open(real))
                    drafts[edit.path] = stack.enter_context(drafted(real, edit.new))
                    _backdate(drafts[edit.path])
                except FileNotFoundError:  # a checkout has just taken it
                    done[edit.path] = edit.instead(WAIT, _BEING_EDITED)
                except OSError as error:
                    done[edit.path] = _unwritable(edit, error)
        try:
            index_copy.change(repo, forget_sizes, rename_drafts, patient=patient)
        except GitError as error:
            return {edit.path: edit.instead(WAIT, str(error)) for edit in plan}
    with suppress(GitError):  # the next `git status` would do this too
        index_copy.change(repo, partial(index.record_sizes, repo, paths), patient=patient)
    return done


def _backdate(draft: str) -> None:
    """Git filters a file again at each command, while it is of the same second as the index."""
    earlier = time.time() - 1
    os.utime(draft, (earlier, earlier))


def _rename(repo: Repository, edit: Edit, draft: str) -> Edit:
    path = os.path.join(repo.root, edit.path)
    try:
        if files.read(path) != edit.old:
            return edit.instead(WAIT, _BEING_EDITED)
        rename(draft, path)
    except OSError as error:
        return _unwritable(edit, error)
    return edit


def _unwritable(edit: Edit, error: OSError) -> Edit:
    return edit.instead(REFUSE, f"it cannot be written ({error.strerror})")
