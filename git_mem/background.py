"""Handing slow work to the store's one worker, which exits when there is none left.

A request is a file that names a repository. Whoever writes one starts a worker unless one holds
the lock; a worker looks for requests once more after letting go, so none is left behind.
"""

import os
import sys
import time
import zlib

from git_mem import files, isolation
from git_mem.locks import Lock, PassingLock

TYPE_CHECKING = False  # importing `typing` for this would slow every hook
if TYPE_CHECKING:
    import subprocess

_REQUESTS = "requests"
_ERRANDS = "errands"
_HOUR = 3600
# CREATE_NO_WINDOW and CREATE_NEW_PROCESS_GROUP. The worker's console is hidden, and out of reach of
# Ctrl-C. If it had none, each git that it starts would open a window.
_WINDOWS_FLAGS = 0x08000000 | 0x00000200
_LOCK_SECONDS = 3600  # `git mem index` holds it until a whole store is embedded


def worker_lock(home: str) -> Lock:
    """Held by whichever process is doing the store's slow work."""
    return Lock(os.path.join(home, "worker.lock"), "doing the store's slow work", _LOCK_SECONDS)


def errand_lock(home: str, repository: str) -> Lock:
    """Held by whichever process is reaching a repository's remotes unasked."""
    path = os.path.join(home, _ERRANDS, _name(repository))
    return PassingLock(path, "waiting for a remote", _LOCK_SECONDS)


def is_idle(home: str) -> bool:
    """Whether no work is waiting or under way."""
    errands = os.path.join(home, _ERRANDS)
    # Twice, since work passes from any of the three to the others.
    for _ in range(2):
        if has_requests(home) or worker_lock(home).is_held():
            return False
        for name in files.listing(errands):
            if PassingLock(os.path.join(errands, name), "waiting for a remote").is_held():
                return False
    return True


def wake(home: str, repository: str) -> None:
    """Have the slow work of the repository at this path done soon, without waiting for it."""
    ask(home, repository)
    resume(home)


def wake_hourly(home: str) -> None:
    """Have the worker see to the store's backups, even if nothing else ever needs it."""
    stamp = os.path.join(home, "last-upkeep")
    if not os.path.exists(stamp):
        files.replace(stamp, b"")
    elif abs(time.time() - os.path.getmtime(stamp)) > _HOUR:
        os.utime(stamp)
        wake(home, home)


def ask(home: str, repository: str) -> None:
    """Leave a request, for a worker that is running or the next to start."""
    request = _request(home, repository)
    os.makedirs(os.path.dirname(request), exist_ok=True)
    files.replace(request, os.fsencode(repository))


def withdraw(home: str, repository: str) -> None:
    """For the lock's holder, who is about to do that work."""
    request = _request(home, repository)
    if os.path.exists(request):
        files.remove(request)


def resume(home: str) -> None:
    """Start a worker if requests are waiting and none is running."""
    if _waiting(home) and not worker_lock(home).is_held():
        _start(home)


def has_requests(home: str) -> bool:
    return bool(_waiting(home))


def take_requests(home: str) -> list[str]:
    """The repositories that asked for work. Only the lock's holder calls this."""
    repositories = []
    for request in _waiting(home):
        with open(request, "rb") as file:
            repositories.append(os.fsdecode(file.read()))
        files.remove(request)
    return repositories


def _request(home: str, repository: str) -> str:
    return os.path.join(home, _REQUESTS, _name(repository))


def _name(repository: str) -> str:
    return f"{zlib.crc32(os.fsencode(repository)):08x}"


def _waiting(home: str) -> list[str]:
    folder = os.path.join(home, _REQUESTS)
    return [os.path.join(folder, name) for name in files.listing(folder) if "." not in name]


def _start(home: str) -> None:
    import subprocess  # too slow to import in every hook

    start_python(home, "git_mem.worker", subprocess.DEVNULL)


def start_python(home: str, module: str, streams: int) -> "subprocess.Popen[bytes]":
    """Run one of our modules for a store. Its input and output are `streams`: pipes, or none."""
    import subprocess

    from git_mem.git.process import scrubbed_environment

    environment = scrubbed_environment() | {"GIT_MEM_HOME": home}
    # `git -c mem.provider=…` is for one command. The worker serves every repository of the store.
    environment.pop("GIT_CONFIG_PARAMETERS", None)
    flags = isolation.flags()
    if not flags:
        environment["PYTHONPATH"] = os.pathsep.join(isolation.installed_folders())
    # Its own session and no shared streams: a worker outlives the hook, and holds up no pipe.
    return subprocess.Popen(
        [sys.executable, *isolation.arguments(flags, module)],
        cwd=home,
        env=environment,
        stdin=streams,
        stdout=streams,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=_WINDOWS_FLAGS if sys.platform == "win32" else 0,
    )
