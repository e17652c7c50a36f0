"""The one lock between processes. It is the operating system's, and so ends with its holder.

Hooks take it too, and importing a library for it would cost them too much of their budget.
"""

import os
import sys
import time
from contextlib import suppress

from git_mem.errors import StoreBusyError

POLL_SECONDS = 0.02
_USUAL_SECONDS = 120.0


class Lock:
    """Use it in a `with` block, which waits up to `seconds`. Its holder may enter it again."""

    def __init__(self, path: str, activity: str, seconds: float = _USUAL_SECONDS) -> None:
        """`activity` completes the sentence "another process is still …"."""
        self._path = path
        self._activity = activity
        self._seconds = seconds
        self._descriptor = -1
        self._depth = 0

    def __enter__(self) -> None:
        self.acquire()

    def __exit__(self, *_: object) -> None:
        self.release()

    def acquire(self) -> None:
        deadline = time.monotonic() + self._seconds
        while not self.try_acquire():
            if time.monotonic() > deadline:
                raise StoreBusyError(
                    f"another process is still {self._activity}; try again when it ends"
                )
            time.sleep(POLL_SECONDS)

    def try_acquire(self) -> bool:
        """Take the lock if it is free."""
        if self._depth == 0 and not self._take():
            return False
        self._depth += 1
        return True

    def release(self) -> None:
        self._depth -= 1
        if self._depth == 0:
            self._let_go()

    def is_held(self) -> bool:
        """Whether someone else has it at this moment."""
        if not self.try_acquire():
            return True
        self.release()
        return False

    def _take(self) -> bool:
        os.makedirs(os.path.dirname(self._path), exist_ok=True)
        self._descriptor = os.open(self._path, os.O_RDWR | os.O_CREAT, 0o666)
        try:
            _lock_without_waiting(self._descriptor)
        except (BlockingIOError, PermissionError):
            os.close(self._descriptor)
            return False
        return True

    def _let_go(self) -> None:
        os.close(self._descriptor)


class PassingLock(Lock):
    """A lock on one of many things. Its file is there only while it is held, so none pile up."""

    def _take(self) -> bool:
        while super()._take():
            # The last holder may have removed the file between our opening it and locking it.
            with suppress(FileNotFoundError):
                if os.path.samestat(os.fstat(self._descriptor), os.stat(self._path)):
                    return True
            os.close(self._descriptor)
        return False

    def _let_go(self) -> None:
        # Windows removes no file that is open, and so leaves this one to whoever wants it next.
        if sys.platform == "win32":
            os.close(self._descriptor)
        with suppress(OSError):
            os.remove(self._path)
        if sys.platform != "win32":
            os.close(self._descriptor)


def _lock_without_waiting(descriptor: int) -> None:
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
