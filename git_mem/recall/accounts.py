"""The account of what each conversation was told: a small file for each event that told anything.

No hook waits to write one. An entry has the agent's event only as a time, by which the prompt or
error is found among capture's own events. So it keeps no word of them that capture does not.
"""

import json
import os
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress

from git_mem import files
from git_mem.capture.in_hook import spool
from git_mem.clients.contract import Told

DAYS = 7
_FOLDER = "told"
_SUFFIX = ".json"
_FORGETTING = "forgetting"  # has the time at which the latest one began
_MOST_ENTRIES = 4000  # each has at most what a client takes at one event


def record(home: str, about: Mapping[str, object], told: Sequence[Told], *, began: int) -> None:
    """`about` says who was told, where and when. The hook `began` before it read any memory."""
    name = f"{time.time_ns():020}-{os.getpid()}.{spool.tag(str(about['session']))}{_SUFFIX}"
    path = os.path.join(home, _FOLDER, name)
    os.makedirs(home, 0o700, exist_ok=True)
    os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
    write(path, about, told)
    # A forget that has already looked through the files would not come back for this one.
    forgetting = files.content(os.path.join(home, _FOLDER, _FORGETTING))
    if forgetting.isdigit() and began <= int(forgetting) <= time.time_ns():
        write(path, about, [Told("", each.kind) for each in told])


def write(path: str, about: Mapping[str, object], told: Sequence[Told]) -> None:
    parts = [{"kind": each.kind, "text": each.text, "reasons": each.reasons} for each in told]
    files.replace(path, json.dumps({**about, "told": parts}).encode(), 0o600)


def by_conversation(home: str) -> dict[str, list[str]]:
    """The paths of each conversation's entries, oldest first, by its tag."""
    found: dict[str, list[str]] = {}
    names = [name for name in _names(home) if name.endswith(_SUFFIX)]
    for name in names[-_MOST_ENTRIES:]:
        if not _is_old(name):
            found.setdefault(name.split(".")[1], []).append(os.path.join(home, _FOLDER, name))
    return found


def expire(home: str) -> None:
    names = _names(home)
    for place, name in enumerate(names):
        if not _is_old(name) and len(names) - place <= _MOST_ENTRIES:
            break
        files.discard(os.path.join(home, _FOLDER, name))


def begin_forgetting(home: str) -> list[str]:
    """The path of every entry. A hook that is at work meanwhile erases its own."""
    os.makedirs(os.path.join(home, _FOLDER), 0o700, exist_ok=True)
    files.replace(os.path.join(home, _FOLDER, _FORGETTING), str(time.time_ns()).encode(), 0o600)
    paths = [os.path.join(home, _FOLDER, name) for name in _names(home)]
    files.discard(*(path for path in paths if not path.endswith(_SUFFIX)))  # killed hooks' drafts
    return [path for path in paths if path.endswith(_SUFFIX)]


def stamp(home: str) -> int:
    """A number that changes when an entry does."""
    with suppress(OSError):
        return os.stat(os.path.join(home, _FOLDER)).st_mtime_ns
    return 0


def _names(home: str) -> list[str]:
    names = files.listing(os.path.join(home, _FOLDER))
    return [name for name in names if name[:20].isdecimal() and len(name) > 20]


def _is_old(name: str) -> bool:
    return time.time() - spool.seconds(name) > DAYS * 86_400
