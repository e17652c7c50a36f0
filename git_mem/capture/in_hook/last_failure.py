"""Capture's last failure, kept until capture works again so that it cannot die unnoticed.

The note is in the repository's git directory, because the trouble may be with the store.
"""

import os
from contextlib import suppress

from git_mem import logbook
from git_mem.redact import redact

NAME = "git-mem-failure"


def note(home: str, common_dir: str, message: str) -> None:
    logbook.write(home, f"capture: {message}")
    with suppress(OSError), open(os.path.join(common_dir, NAME), "wb") as file:
        file.write(redact(message).encode(errors="replace"))


def last(common_dir: str) -> tuple[str, float] | None:
    """The failure's message and time, if one stands."""
    try:
        with open(os.path.join(common_dir, NAME), "rb") as file:
            message = file.read().decode(errors="replace") or "the disk was full"
            return message, os.fstat(file.fileno()).st_mtime
    except OSError:
        return None


def clear(common_dir: str) -> None:
    with suppress(OSError):
        os.remove(os.path.join(common_dir, NAME))
