"""Planned changes to context files, and carrying them out without git noticing."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Sequence
from typing import NamedTuple

from git_mem.errors import GitError
from git_mem.folders import blocks, files
from git_mem.git import index
from git_mem.git.repository import Repository

CREATE, UPDATE, CLEAN, DELETE = "create", "update", "clean", "delete"
KEEP, SKIP, WAIT, REFUSE = "keep", "skip", "wait", "refuse"
_WRITES = (CREATE, UPDATE, CLEAN, DELETE)


class Edit(NamedTuple):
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

    def instead(self, action: str, reason: str) -> Edit:
        return self._replace(action=action, reason=reason)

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
) -> Edit | None:
    """The edit that takes the block out of a file, if it has one."""
    if not data:
        return None
    try:
        cleaned = blocks.remove(data, tag)
    except blocks.BlockError as error:
        return Edit(path, REFUSE, str(error))
    if cleaned == data:
        return None
    action = DELETE if cleaned is None else CLEAN
    return Edit(path, action, old=data, new=cleaned, entry=entry)


def apply(repo: Repository, plan: Sequence[Edit]) -> list[Edit]:
    """Carry out a plan in the worktree. Returns it, amended where a file could not be changed."""
    done = []
    tracked = {}
    for planned in plan:
        edit = _write(repo, planned)
        done.append(edit)
        if edit.entry and _needs_index_refresh(edit.entry, edit.action):
            tracked[edit.path] = edit.entry
    try:
        index.refresh_entries(repo, list(tracked.values()))
    except GitError as error:
        # Git would call these files modified, and refuse to merge. An older block does less harm.
        for position, edit in enumerate(done):
            if edit.path in tracked:
                done[position] = _undo(repo, edit, str(error))
    return done


def _needs_index_refresh(entry: index.IndexEntry, action: str) -> bool:
    is_plain = entry.is_file and not (entry.is_conflicted or entry.is_frozen)
    return is_plain and action in (UPDATE, CLEAN, KEEP)


def _write(repo: Repository, edit: Edit) -> Edit:
    if not edit.writes:
        return edit
    try:
        if not files.swap(os.path.join(repo.root, edit.path), edit.old, edit.new):
            return edit.instead(WAIT, "it was being edited")
    except OSError as error:
        return edit.instead(REFUSE, f"it cannot be written ({error.strerror})")
    if edit.action == DELETE:
        files.prune(repo.root, edit.folder)
    return edit


def _undo(repo: Repository, edit: Edit, reason: str) -> Edit:
    if edit.writes:
        files.swap(os.path.join(repo.root, edit.path), edit.new, edit.old)
    return edit.instead(WAIT, reason)
