"""Marks on the files that a running turn has read or edited.

Rewriting a folder's block under an agent would break an edit that it has in hand, so blocks are
refreshed only around these. A mark is a file for each conversation, with a path on each line.
"""

import os
import re
import time
from collections.abc import Sequence
from contextlib import suppress

from git_mem.git.gitdir import GitDir

FOLDER = "git-mem-turns"
_ABANDONED_SECONDS = 30 * 60


def extend(worktree: GitDir, session: str, paths: Sequence[str]) -> None:
    os.makedirs(os.path.join(worktree.git_dir, FOLDER), exist_ok=True)
    with open(_path(worktree.git_dir, session), "ab") as file:
        file.write(b"".join(os.fsencode(path) + b"\n" for path in paths))


def remove(worktree: GitDir, session: str) -> None:
    """From every worktree, since a turn and its subagents may have been in several."""
    git_dirs = [worktree.common_dir, *_entries(os.path.join(worktree.common_dir, "worktrees"))]
    for git_dir in git_dirs:
        with suppress(OSError):
            os.remove(_path(git_dir, session))
            os.rmdir(os.path.join(git_dir, FOLDER))


def paths_in_use(git_dir: str) -> list[str]:
    """The files that the turns now running in a worktree have read or edited."""
    paths: list[str] = []
    for mark in _entries(os.path.join(git_dir, FOLDER)):
        with suppress(OSError), open(mark, "rb") as file:
            if time.time() - os.fstat(file.fileno()).st_mtime < _ABANDONED_SECONDS:
                paths += map(os.fsdecode, file.read().splitlines())
    return paths


def _entries(folder: str) -> list[str]:
    try:
        return [os.path.join(folder, name) for name in os.listdir(folder)]
    except OSError:
        return []


def _path(git_dir: str, session: str) -> str:
    return os.path.join(git_dir, FOLDER, re.sub(r"[^A-Za-z0-9_-]", "_", session)[:100] or "_")
