"""Telling whether something is at work in a worktree."""

import os

from git_mem.git.repository import Repository
from git_mem.locks import Lock
from git_mem.paths import as_on_disk

_LOCK = "git-mem-in-use"


def claim(path: str) -> Lock:
    """Mark a worktree as in use, until the lock is released or this process ends."""
    lock = _lock(Repository.discover(path))
    lock.acquire()
    return lock


def is_claimed(repo: Repository) -> bool:
    return os.path.exists(os.path.join(repo.git_dir, _LOCK)) and _lock(repo).is_held()


def working_folders() -> set[str]:
    """Where processes are running, as far as this user may know."""
    import psutil

    folders = {each.info["cwd"] for each in psutil.process_iter(["cwd"])}
    return {as_on_disk(folder) for folder in folders if folder}


def is_inside(path: str, folder: str) -> bool:
    return (path + os.sep).startswith(folder + os.sep)


def _lock(repo: Repository) -> Lock:
    return Lock(os.path.join(repo.git_dir, _LOCK), f"using {repo.root}")
