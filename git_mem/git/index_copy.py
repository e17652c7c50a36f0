"""The one way to change the user's index: change a copy, and swap it in if nothing else has moved.

Git fails at once when it finds index.lock, so that lock is held only for a few renames.
"""

import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from git_mem import files
from git_mem.errors import GitError
from git_mem.git import running
from git_mem.git.repository import Repository
from git_mem.locks import Lock

FOLDER = "git-mem-index"
BUSY = "another git command is running"
_OUR_MARK = b"git mem\n"
_OUR_LOCK = "lock"
_PATIENT_TRIES = 3
_WAIT_SECONDS = 0.1  # for each try. A hook of the command that we wait for may be waiting for us.
_LULL_SECONDS = 0.4


class IndexBusyError(GitError):
    """The user's git was at work, so the index was left alone."""


def change(
    repo: Repository,
    edit: Callable[[str], None],
    under_lock: Callable[[], None] = lambda: None,
    *,
    patient: bool = True,
    is_required: bool = False,
) -> None:
    """Have `edit` change a copy of the index, given by its path, and make that the index.

    `under_lock` runs right after the swap. It must be quick, and start no program. Unless the
    change `is_required`, it gives way to any git command that is running.
    """
    tries, seconds = (_PATIENT_TRIES, _WAIT_SECONDS) if patient else (1, 0.0)
    with _our_lock(repo):
        _clear_leftovers(repo)
        for _ in range(tries):
            if not (is_required or running.is_idle(repo.root, seconds)):
                continue
            with files.kept_open(_index(repo)), _copy(repo) as (copy, version):
                edit(copy)
                is_idle = is_required or running.is_idle(repo.root, seconds)
                if is_idle and _swap(_index(repo), copy, version, under_lock):
                    return
            time.sleep(seconds / 2)
    raise IndexBusyError(BUSY)


def is_locked(repo: Repository) -> bool:
    """Whether git has the index. A lock that a killed git mem left is removed."""
    lock = f"{_index(repo)}.lock"
    if _is_ours(lock):
        with _our_lock(repo):
            _clear_leftovers(repo)
    return os.path.exists(lock)


def wait_for_lull(repo: Repository) -> bool:
    """Whether the index has been left alone for a moment. If not, more commands are on the way."""
    index = _index(repo)
    version = _version(index)
    age = max(time.time() - os.path.getmtime(index), 0)
    deadline = time.monotonic() + _LULL_SECONDS - age
    while _version(index) == version and running.is_idle(repo.root):
        if time.monotonic() >= deadline:
            return True
        time.sleep(_LULL_SECONDS / 20)
    return False


@contextmanager
def _copy(repo: Repository) -> Iterator[tuple[str, tuple[int, ...]]]:
    index = _index(repo)
    # A git that outlived a killed git mem may still write to the name that it was given.
    copy = os.path.join(repo.git_dir, FOLDER, os.urandom(4).hex())
    version = _version(index)
    try:
        status = os.stat(index)
        with open(copy, "wb") as file:
            file.write(files.content(index))
        os.chmod(copy, status.st_mode)
        # By the index's own time, git knows which entries are too recent to be trusted.
        os.utime(copy, ns=(status.st_atime_ns, status.st_mtime_ns))
        yield copy, version
    finally:
        files.discard(copy)


def _swap(index: str, copy: str, version: tuple[int, ...], under_lock: Callable[[], None]) -> bool:
    lock = f"{index}.lock"
    if _version(index) != version:
        return False
    with _signals_held():
        try:
            mark = open(lock, "xb", buffering=0)  # noqa: SIM115
        except FileExistsError:
            return False
        try:
            mark.write(_OUR_MARK)
            if _version(index) != version:
                return False
            files.rename(copy, index)
            under_lock()
            return True
        finally:
            mark.close()
            files.remove(lock)


@contextmanager
def _signals_held() -> Iterator[None]:
    """A client's time-out or a Ctrl-C takes effect once the lock is gone."""
    if sys.platform == "win32":
        yield
        return
    usual = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGHUP, signal.SIGINT, signal.SIGTERM])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, usual)


def _clear_leftovers(repo: Repository) -> None:
    """We have our own lock, so whoever made these is dead."""
    folder = os.path.join(repo.git_dir, FOLDER)
    leftovers = [os.path.join(folder, name) for name in os.listdir(folder) if name != _OUR_LOCK]
    lock = f"{_index(repo)}.lock"
    if _is_ours(lock):
        leftovers.append(lock)
    files.discard(*leftovers)


def _is_ours(lock: str) -> bool:
    return files.content(lock) == _OUR_MARK


def _our_lock(repo: Repository) -> Lock:
    return Lock(os.path.join(repo.git_dir, FOLDER, _OUR_LOCK), "updating the index", repo.timeout)


def _index(repo: Repository) -> str:
    return os.path.realpath(os.path.join(repo.git_dir, "index"))


def _version(index: str) -> tuple[int, ...]:
    """Git never writes an index in place: each new one is another file."""
    status = os.stat(index)
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
