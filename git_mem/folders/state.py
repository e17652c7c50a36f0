"""What a worktree's blocks were last made from, so that a refresh need look only at what changed.

It holds ids and file stamps, never a memory's text. Losing it costs one full refresh.
"""

from __future__ import annotations

import json
import os
from dataclasses import dataclass, field

from git_mem import files
from git_mem.git.repository import Repository
from git_mem.locks import Lock

FOLDER = "git-mem-folders"


@dataclass(frozen=True)
class FolderState:
    basis: str = ""  # all that, when it changes, calls for a full refresh
    observation: int = 0  # the newest that was seen
    ledger: int = 0
    lines: dict[str, int] = field(default_factory=dict)  # unmerged lines in view, and how far
    stamps: dict[str, str] = field(default_factory=dict)  # of every folder that has memories
    shown: dict[str, list[int]] = field(default_factory=dict)  # by folder
    fingerprints: dict[str, str] = field(default_factory=dict)  # by id; empty if now out of view
    waiting: list[str] = field(default_factory=list)

    @classmethod
    def load(cls, git_dir: str) -> FolderState:
        try:
            return cls(**json.loads(files.content(_path(git_dir)) or b"{}"))
        except (ValueError, TypeError):
            return cls()

    def save(self, git_dir: str) -> None:
        files.replace(_path(git_dir), json.dumps(vars(self)).encode())

    def folders_showing(self, ids: set[int]) -> set[str]:
        return {folder for folder, shown in self.shown.items() if ids.intersection(shown)}

    @property
    def ids(self) -> set[int]:
        return {each for shown in self.shown.values() for each in shown}


def stamp(repo: Repository, folder: str, name: str) -> str:
    """Changes when `folder` comes, goes, gains or loses an entry, or its file `name` is edited."""
    stamps = []
    for path in (f"{repo.root}/{folder}", f"{repo.root}/{folder}/{name}"):
        try:
            status = os.stat(path)
        except (OSError, ValueError):
            break
        stamps.append(f"{status.st_mtime_ns:x}.{status.st_size:x}")
    return " ".join(stamps)


def locked(repo: Repository) -> Lock:
    """One refresh at a time in a worktree, or the older reading could be written last."""
    return Lock(os.path.join(repo.git_dir, FOLDER, "lock"), "writing folder blocks", repo.timeout)


def _path(git_dir: str) -> str:
    return os.path.join(git_dir, FOLDER, "state.json")
