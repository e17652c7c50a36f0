"""What a worktree's blocks were last made from, so that a refresh need look only at what changed.

It holds ids and file stamps, never a memory's text. Losing it costs one full refresh.
"""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence

from git_mem import files
from git_mem.frozen import Frozen
from git_mem.git.repository import Repository
from git_mem.locks import Lock

FOLDER = "git-mem-folders"
_LARGEST_ID = 2**63 - 1


class FolderState(Frozen):
    basis: str = ""  # all that, when it changes, calls for a full refresh
    observation: int = 0  # the newest that was seen
    ledger: int = 0
    lines: Mapping[int, int] = {}  # unmerged lines in view, and how far
    stamps: Mapping[str, str] = {}  # of every folder that has memories
    shown: Mapping[str, list[int]] = {}  # by folder
    fingerprints: Mapping[int, str] = {}  # by id; empty if now out of view
    waiting: Sequence[str] = []

    @classmethod
    def load(cls, git_dir: str) -> FolderState:
        try:
            saved = json.loads(files.content(_path(git_dir)))
            return cls(
                basis=_text(saved["basis"]),
                observation=_number(saved["observation"]),
                ledger=_number(saved["ledger"]),
                lines={_number(int(n)): _number(reach) for n, reach in saved["lines"].items()},
                stamps={_text(folder): _text(text) for folder, text in saved["stamps"].items()},
                shown={_text(at): list(map(_number, ids)) for at, ids in saved["shown"].items()},
                fingerprints={_number(int(n)): _text(v) for n, v in saved["fingerprints"].items()},
                waiting=list(map(_text, saved["waiting"])),
            )
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            return cls()

    def save(self, git_dir: str) -> None:
        saved = {
            "basis": self.basis,
            "observation": self.observation,
            "ledger": self.ledger,
            "lines": self.lines,
            "stamps": self.stamps,
            "shown": self.shown,
            "fingerprints": self.fingerprints,
            "waiting": self.waiting,
        }
        files.replace(_path(git_dir), json.dumps(saved).encode())

    def folders_showing(self, ids: set[int]) -> set[str]:
        return {folder for folder, shown in self.shown.items() if ids.intersection(shown)}

    @property
    def ids(self) -> set[int]:
        return set().union(*self.shown.values())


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


def _text(value: object) -> str:
    if not isinstance(value, str) or "\0" in value:
        raise ValueError("not text")
    return value


def _number(value: object) -> int:
    if not isinstance(value, int) or abs(value) > _LARGEST_ID:
        raise ValueError("not a number that SQLite can hold")
    return value
