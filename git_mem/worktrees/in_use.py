"""Telling whether something is at work in a worktree."""

import os

from filelock import BaseFileLock, FileLock, Timeout

from git_mem.git.repository import Repository

_LOCK = "git-mem-in-use"


def claim(path: str) -> BaseFileLock:
    """Mark a worktree as in use, until the lock is released or this process ends."""
    lock = FileLock(os.path.join(Repository.discover(path).git_dir, _LOCK))
    lock.acquire()
    return lock


def is_claimed(repo: Repository) -> bool:
    path = os.path.join(repo.git_dir, _LOCK)
    if not os.path.exists(path):
        return False
    try:
        with FileLock(path, blocking=False):
            return False
    except Timeout:
        return True


def working_folders() -> set[str]:
    """Where processes are running, as far as this user may know."""
    import psutil

    return {folder for each in psutil.process_iter(["cwd"]) if (folder := each.info["cwd"])}


def is_inside(path: str, folder: str) -> bool:
    return (path + os.sep).startswith(folder + os.sep)
