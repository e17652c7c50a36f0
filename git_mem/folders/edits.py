"""Planned changes to context files, and carrying them out without git noticing."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, replace

from git_mem.errors import GitError
from git_mem.folders import blocks, files
from git_mem.git import index
from git_mem.git.repository import Repository

CREATE, UPDATE, CLEAN, DELETE = "create", "update", "clean", "delete"
KEEP, SKIP, WAIT, REFUSE = "keep", "skip", "wait", "refuse"
_WRITES = (CREATE, UPDATE, CLEAN, DELETE)


@dataclass(frozen=True)
class Edit:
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

    def instead(self, action: str, reason: str) -> Edit:
        return replace(self, action=action, reason=reason)

    def as_json(self) -> dict[str, object]:
        shown = [] if self.reason else list(self.shown)
        return {
            "path": self.path,
            "action": self.action,
            "reason": self.reason or None,
            "ids": shown,
        }

    def __str__(self) -> str:
        return f"{self.path}: {self.reason}" if self.reason else self.path


def removal(
    path: str, data: bytes, entry: index.IndexEntry | None, tag: str = blocks.TAG
) -> Edit | None:
    """The edit that takes the block out of a file, if it has one."""
    try:
        cleaned = blocks.remove(data, tag)
    except blocks.BlockError as error:
        return Edit(path, REFUSE, str(error))
    action = DELETE if cleaned is None else CLEAN
    return None if cleaned == data else Edit(path, action, "", data, cleaned, entry)


def apply(repo: Repository, plan: Sequence[Edit]) -> list[Edit]:
    """Carry out a plan in the worktree. Returns it, amended where a file could not be changed."""
    done = [_write(repo, edit) if edit.writes else edit for edit in plan]
    tracked = {edit.path: edit.entry for edit in done if edit.entry and _needs_settling(edit)}
    try:
        index.refresh_entries(repo, list(tracked.values()))
    except GitError as error:
        # Git would call these files modified, and refuse to merge. An older block does less harm.
        return [_undo(repo, each, str(error)) if each.path in tracked else each for each in done]
    return done


def _needs_settling(edit: Edit) -> bool:
    entry = edit.entry
    is_plain = entry is not None and entry.is_file and not (entry.is_conflicted or entry.is_frozen)
    return is_plain and edit.action in (UPDATE, CLEAN, KEEP)


def _write(repo: Repository, edit: Edit) -> Edit:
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
