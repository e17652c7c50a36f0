"""Marking a branch or detached worktree with its line, where git itself looks after the mark.

A key in the branch's config section follows `branch -m` and goes with `branch -D`; a file in a
worktree's git directory goes with the worktree. So a reused name comes back unmarked.
"""

from __future__ import annotations

import os

from git_mem.config import Settings
from git_mem.text import storable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from git_mem.git.repository import Repository

_NAME = "gitmemline"
_KEY = f".{_NAME}"
_FILE = "git-mem-line"


def of_branches(settings: Settings) -> dict[str, str]:
    uids = {}
    for key, values in settings.git.items():
        if key.endswith(_KEY):
            branch = key.removeprefix("branch.").removesuffix(_KEY)
            uids[storable(branch)] = values[-1]
    return uids


def mark_branch(repo: Repository, branch: str, uid: str) -> None:
    """The worker does this too, at moments when the user's own git may want the file."""
    from git_mem.git import config_file

    config_file.append(repo.common_dir, "branch", branch, _NAME, uid)


def replace_mark(repo: Repository, branch: str, uid: str) -> None:
    repo.configure(f"branch.{branch}{_KEY}", uid)


def of_worktree(git_dir: str) -> str | None:
    try:
        with open(os.path.join(git_dir, _FILE), encoding="ascii", errors="replace") as file:
            return file.read().strip()
    except (FileNotFoundError, NotADirectoryError):
        return None


def mark_worktree(git_dir: str, uid: str | None) -> None:
    path = os.path.join(git_dir, _FILE)
    if uid:
        with open(path, "w", encoding="ascii") as file:
            file.write(f"{uid}\n")
    elif os.path.exists(path):
        os.remove(path)
