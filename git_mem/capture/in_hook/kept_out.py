"""Notes of the conversations that were held under GIT_MEM_DISABLED, so that no import takes them.

Each has a file, which is never expired: a transcript may be kept for ever. Its first line is when
the conversation was first seen so, and the others are hashes of the client's ids for its messages.
"""

import os
import time
from collections.abc import Iterable
from contextlib import suppress

from git_mem import files
from git_mem.capture.in_hook.spool import tag

_FOLDER = "kept-out"


def note(home: str, session: str) -> float:
    """Returns when the conversation was first noted."""
    path = _path(home, session)
    os.makedirs(home, 0o700, exist_ok=True)
    os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
    with suppress(FileExistsError), open(path, "x", encoding="ascii") as file:
        file.write(f"{time.time()}\n")
    return _read(path)[0]


def add_messages(home: str, session: str, ids: Iterable[str]) -> None:
    """By these a fork of a conversation is known, even once the original has been deleted."""
    path = _path(home, session)
    new = set(map(tag, ids)) - _read(path)[1]
    with open(path, "ab") as file:
        file.write("".join(f"{each}\n" for each in new).encode())


def read(homes: Iterable[str]) -> tuple[dict[str, float], set[str]]:
    """When each conversation was first noted, by its tag; and the tags of all their messages."""
    conversations = {}
    messages: set[str] = set()
    for home in set(homes):
        folder = os.path.join(home, _FOLDER)
        for name in files.listing(folder):
            conversations[name], its_messages = _read(os.path.join(folder, name))
            messages |= its_messages
    return conversations, messages


def _read(path: str) -> tuple[float, set[str]]:
    since, _, messages = files.content(path).decode(errors="replace").partition("\n")
    try:
        return float(since), set(messages.split())
    except ValueError:  # a hook was killed before it wrote the time
        return 0.0, {since, *messages.split()}


def _path(home: str, session: str) -> str:
    return os.path.join(home, _FOLDER, tag(session))
