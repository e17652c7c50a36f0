"""Which conversations have ended, for the hour until their silence would tell as much."""

import os
import time
from contextlib import suppress

from git_mem import files
from git_mem.capture.in_hook import spool

_FOLDER = "endings"


def note(home: str, session: str) -> None:
    folder = os.path.join(home, _FOLDER)
    os.makedirs(folder, 0o700, exist_ok=True)
    for entry in os.scandir(folder):
        with suppress(FileNotFoundError):
            if time.time() - entry.stat().st_mtime > spool.ABANDONED_SECONDS:
                os.remove(entry)
    files.replace(os.path.join(folder, spool.tag(session)), b"")


def has_ended(home: str, session: str) -> bool:
    return os.path.exists(os.path.join(home, _FOLDER, spool.tag(session)))
