"""Handing slow work to the store's one worker, which exits when there is none left.

A request is a file that names a repository. Whoever writes one starts a worker unless one holds
the lock; a worker looks for requests once more after letting go, so none is left behind.
The lock is the operating system's, and so ends with its holder. Importing filelock, or even
subprocess, would cost an agent hook too much of its budget.
"""

import os
import sys
import zlib

_REQUESTS = "requests"


class WorkerLock:
    """Held by whichever process is doing the store's slow work."""

    def __init__(self, home: str) -> None:
        self._path = os.path.join(home, "worker.lock")
        self._descriptor = -1

    def acquire(self) -> bool:
        """Takes the lock if it is free."""
        self._descriptor = os.open(self._path, os.O_RDWR | os.O_CREAT, 0o600)
        try:
            if sys.platform == "win32":
                import msvcrt

                msvcrt.locking(self._descriptor, msvcrt.LK_NBLCK, 1)
            else:
                import fcntl

                fcntl.flock(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            self.release()
            return False
        return True

    def release(self) -> None:
        os.close(self._descriptor)


def wake(home: str, repository: str) -> None:
    """Have the slow work of the repository at this path done soon, without waiting for it."""
    ask(home, repository)
    resume(home)


def ask(home: str, repository: str) -> None:
    """Leave a request, for a worker that is running or the next to start."""
    path = os.fsencode(repository)
    request = os.path.join(home, _REQUESTS, f"{zlib.crc32(path):08x}")
    os.makedirs(os.path.dirname(request), exist_ok=True)
    with open(f"{request}.{os.getpid()}", "wb") as file:
        file.write(path)
    os.replace(file.name, request)


def resume(home: str) -> None:
    """Start a worker if requests are waiting and none is running."""
    lock = WorkerLock(home)
    if _waiting(home) and lock.acquire():
        lock.release()
        _start(home)


def has_requests(home: str) -> bool:
    return bool(_waiting(home))


def take_requests(home: str) -> list[str]:
    """The repositories that asked for work. Only the lock's holder calls this."""
    repositories = []
    for request in _waiting(home):
        with open(request, "rb") as file:
            repositories.append(os.fsdecode(file.read()))
        os.remove(request)
    return repositories


def _waiting(home: str) -> list[str]:
    folder = os.path.join(home, _REQUESTS)
    names = os.listdir(folder) if os.path.isdir(folder) else []
    return [os.path.join(folder, name) for name in names if "." not in name]


def _start(home: str) -> None:
    import subprocess

    from git_mem.git.process import scrubbed_environment

    # Its own session and no shared streams: it outlives the hook, and holds up no pipe.
    # -P keeps the working folder off the module path.
    subprocess.Popen(
        [sys.executable, "-P", "-m", "git_mem.worker"],
        cwd=home,
        env=scrubbed_environment() | {"GIT_MEM_HOME": home},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
    )
