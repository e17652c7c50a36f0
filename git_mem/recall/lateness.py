"""How long a recall may take, and the count of those that ran out of time."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress

from git_mem.capture.in_hook.spool import tag
from git_mem.recall.conversation import FOLDER

_DAYS = 7
_TALLIES = "late"  # a file for each clone and day, with a byte for each recall
_MOST_STRETCHED_SECONDS = 3.0


class Pace:
    """How many times longer than usual this process's work takes, as when it shares a core.

    Make one before some work that waits for nothing, and ask it afterwards.
    """

    def __init__(self) -> None:
        self._began = time.monotonic()
        self._worked = time.process_time()

    def allow(self, seconds: float) -> float:
        elapsed = time.monotonic() - self._began
        return stretched(seconds, elapsed, time.process_time() - self._worked)


def stretched(seconds: float, elapsed: float, worked: float) -> float:
    """The time in which a process that `worked` for so much of `elapsed` does `seconds` of work."""
    if worked <= 0:  # too little for the clock to tell
        return seconds
    return max(seconds, min(seconds * elapsed / worked, _MOST_STRETCHED_SECONDS))


def note(home: str, clone_uid: str) -> None:
    """It takes no lock, since one may be why the recall was late."""
    folder = os.path.join(home, FOLDER, _TALLIES)
    with suppress(OSError):
        os.makedirs(folder, exist_ok=True)
        with open(os.path.join(folder, f"{_today()}-{tag(clone_uid)}"), "ab") as tally:
            tally.write(b".")
        for name in os.listdir(folder):
            if name.partition("-")[0] not in _last_days():
                os.remove(os.path.join(folder, name))


def last_week(home: str, clone_uids: Iterable[str]) -> int:
    total = 0
    for uid in clone_uids:
        for day in _last_days():
            with suppress(OSError):
                total += os.path.getsize(os.path.join(home, FOLDER, _TALLIES, f"{day}-{tag(uid)}"))
    return total


def _today() -> int:
    return int(time.time() // 86_400)


def _last_days() -> list[str]:
    return [str(_today() - back) for back in range(_DAYS)]
