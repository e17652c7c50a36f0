"""The queue of agent events: one small file each, so that no lock can hold up a hook.

A file's name is `<time>-<process>.<conversation>.<kind>`, so the state of the queue can be told
from a listing. Processed events are kept for a while, a turn to a file.
"""

import json
import os
import time
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from git_mem import files

PROMPT = "prompt"
REMARK = "remark"  # a message that came while a turn ran
STEP = "step"
SUBAGENT = "subagent"
REPORT = "report"
RESPONSE = "response"  # words of the agent, from a client whose Stop has none
OUTCOME = "outcome"  # a command that was left running has ended
CAUTION = "caution"  # a step met private text or another repository, and is perhaps not kept
STOP = "stop"
END = "end"
MESSAGES = (PROMPT, REMARK)
# A turn that has been silent for this long will get no Stop: its client was killed.
ABANDONED_SECONDS = 3600
# In place of a clone's tag, for events that wait to learn which clone they belong to.
UNPLACED = "unplaced"

_QUEUED = "spool"
_PROCESSED = "events"
_FILED = ".filed"
_DAY = 86_400


class Spool:
    """One clone's events, in the store at `home`."""

    def __init__(self, home: str, clone_uid: str = "", *, clone_tag: str = "") -> None:
        self.home = home
        self.clone_tag = clone_tag or tag(clone_uid)
        self._folder = os.path.join(home, _QUEUED, self.clone_tag)

    def put(self, event: Mapping[str, object]) -> None:
        name = f"{time.time_ns():020}-{os.getpid()}.{tag(str(event['session']))}.{event['kind']}"
        self.put_as(name, event)

    def put_as(self, name: str, event: Mapping[str, object]) -> None:
        os.makedirs(self.home, 0o700, exist_ok=True)
        _write(os.path.join(self._folder, name), json.dumps(event).encode())

    def since_last_ending(self, session: str) -> list[str]:
        """The names of a conversation's events that no Stop or end has followed, oldest first."""
        names: list[str] = []
        for name in self.conversations().get(tag(session), []):
            if kind(name) in (STOP, END):
                names.clear()
            else:
                names.append(name)
        return names

    def conversations(self) -> dict[str, list[str]]:
        """The names of each conversation's events, oldest first, by its tag."""
        found: dict[str, list[str]] = {}
        for name in files.listing(self._folder):
            # A file that is still being written has more parts to its name.
            if name[:20].isdigit() and identity(name).count(".") == 2:
                found.setdefault(name.split(".")[1], []).append(name)
        return found

    def read(self, name: str) -> bytes:
        with open(os.path.join(self._folder, name), "rb") as file:
            return file.read()

    def hold(self, names: Sequence[str]) -> None:
        """Mark the events of an unfinished turn as filed, and keep them for the rest of it."""
        for name in names:
            if not is_filed(name):
                path = os.path.join(self._folder, name)
                files.rename(path, path + _FILED)

    def retire(self, names: Sequence[str]) -> None:
        """Move a turn's events out of the queue."""
        kept = os.path.join(self.home, _PROCESSED, f"{identity(names[0])}.jsonl")
        _write(kept, b"".join(self.read(name) + b"\n" for name in names))
        self.discard(names)

    def discard(self, names: Sequence[str]) -> None:
        # Last first: what a crash leaves is then still known by the turn's first event.
        for name in reversed(names):
            with suppress(FileNotFoundError):
                files.remove(os.path.join(self._folder, name))


def of_every_clone(home: str) -> list[Spool]:
    return [Spool(home, clone_tag=name) for name in files.listing(os.path.join(home, _QUEUED))]


def tag(text: str) -> str:
    """A short name for an identifier, safe in any file system."""
    data = text.encode(errors="replace")
    return f"{zlib.crc32(data):08x}{zlib.crc32(data[::-1]):08x}"


def identity(name: str) -> str:
    return name.removesuffix(_FILED)


def kind(name: str) -> str:
    return name.split(".")[2]


def seconds(name: str) -> float:
    return int(name[:20]) / 1e9


def is_filed(name: str) -> bool:
    return name.endswith(_FILED)


def expire(home: str, days: int) -> None:
    """Drop the events that were processed more than `days` ago."""
    for path in processed_files(home):
        with suppress(FileNotFoundError):
            if time.time() - os.path.getmtime(path) >= days * _DAY:
                os.remove(path)


def processed_files(home: str) -> Iterator[str]:
    return _files(os.path.join(home, _PROCESSED))


def queued_files(home: str) -> Iterator[str]:
    return _files(os.path.join(home, _QUEUED))


def _write(path: str, content: bytes) -> None:
    os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
    files.replace(path, content, 0o600)


def _files(top: str) -> Iterator[str]:
    for folder, _, names in os.walk(top):
        for name in names:
            yield os.path.join(folder, name)
