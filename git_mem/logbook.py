"""The store's rotating log, and problems that the user should hear of once.

Nothing here raises: a full disk must not turn a report of one problem into another.
"""

import os
import sys
import time

from git_mem.errors import MemError
from git_mem.redact import redact
from git_mem.text import one_line

NAME = "git-mem.log"
_ROTATE_BYTES = 1_000_000
_REPEAT_SECONDS = 86_400


def write(home: str, message: str) -> None:
    path = os.path.join(home, NAME)
    stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    try:
        with open(path, "a", encoding="utf-8", errors="backslashreplace") as log:
            log.write(f"{stamp} [{os.getpid()}] {redact(message)}\n")
            full = log.tell() > _ROTATE_BYTES
        if full:
            os.replace(path, path + ".1")
    except OSError:
        return


def explain(home: str, error: Exception) -> str:
    """One line about `error` for the user. A bug's traceback goes to the log."""
    from git_mem.sandboxes import with_advice

    if isinstance(error, MemError):
        return with_advice(one_line(str(error)), error)
    if isinstance(error, OSError) and error.strerror:
        return with_advice(describe(error), error)
    import traceback

    write(home, "".join(traceback.format_exception(error)))
    cause = one_line(f"{type(error).__name__}: {error}", 200)
    return f"unexpected error ({cause}); the details are in {os.path.join(home, NAME)}"


def describe(error: OSError) -> str:
    cause = error.strerror or str(error)
    return one_line(f"{error.filename}: {cause}" if error.filename else cause)


def is_news(home: str, message: str) -> bool:
    """True the first time in a day that `message` is offered."""
    import tempfile
    import zlib

    name = f"{zlib.crc32(f'{home} {message}'.encode(errors='replace')):08x}"
    # The problem may be that the store cannot be written.
    marks = [
        os.path.join(home, f"told-{name}"),
        os.path.join(tempfile.gettempdir(), f"git-mem-told-{name}"),
    ]
    for mark in marks:
        try:
            if os.path.exists(mark):
                if time.time() - os.path.getmtime(mark) < _REPEAT_SECONDS:
                    return False
                os.remove(mark)
            with open(mark, "x"):
                return True
        except OSError:
            continue
    return True


def say(message: str) -> None:
    """Tell the user something on stderr, apart from a command's output."""
    print(f"git mem: {one_line(message)}", file=sys.stderr)
