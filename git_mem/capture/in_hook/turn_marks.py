"""Marks on the files that a running turn has read or edited.

Rewriting a folder's block under an agent would break an edit that it has in hand, so blocks are
refreshed only around these.
"""

import os
import re
from collections.abc import Sequence
from contextlib import suppress

from git_mem.git.gitdir import GitDir

_FOLDER = "git-mem-turns"


def extend(worktree: GitDir, session: str, paths: Sequence[str]) -> None:
    os.makedirs(os.path.join(worktree.git_dir, _FOLDER), exist_ok=True)
    with open(_path(worktree.git_dir, session), "ab") as file:
        file.write(b"".join(os.fsencode(path) + b"\n" for path in paths))


def remove(worktree: GitDir, session: str) -> None:
    """From every worktree, since a turn and its subagents may have been in several."""
    linked = os.path.join(worktree.common_dir, "worktrees")
    names = os.listdir(linked) if os.path.isdir(linked) else []
    for git_dir in (worktree.common_dir, *(os.path.join(linked, name) for name in names)):
        with suppress(OSError):
            os.remove(_path(git_dir, session))
            os.rmdir(os.path.join(git_dir, _FOLDER))


def _path(git_dir: str, session: str) -> str:
    return os.path.join(git_dir, _FOLDER, re.sub(r"[^A-Za-z0-9_-]", "_", session)[:100] or "_")
