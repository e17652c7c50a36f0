"""Holding back any record that seems to carry a credential, until its memory is allowed by id."""

import json
from collections.abc import Collection, Iterator

from git_mem.git.repository import Repository
from git_mem.model import Memory
from git_mem.redact import MARK
from git_mem.store.remote_state import RemoteState
from git_mem.store.validation import digest
from git_mem.sync import credentials, record_format
from git_mem.sync.record_format import WireRecord
from git_mem.sync.result import HeldBack

_MOST_SHOWN = 4  # characters of a string, and never more than a quarter of it


class Gate:
    def __init__(
        self, remote_state: RemoteState, allowed: Collection[str], repo: Repository
    ) -> None:
        """`allowed` are the uids of the memories that the user has just named."""
        self._state = remote_state
        self._allowed = allowed
        self._repo = repo
        self.held_back: dict[str, HeldBack] = {}
        # A string that was let through once passes again in that memory; a new one does not.
        self.allowances: set[tuple[str, str]] = set()

    def passes(self, memory: Memory, record: WireRecord) -> bool:
        found = _suspects_in(record)
        if not found:
            return True
        if memory.uid in self._allowed:
            self.allowances.update((memory.uid, digest(suspect)) for suspect in found)
            return True
        earlier = self._state.allowances(memory.uid)
        for suspect, field in found.items():
            if digest(suspect) not in earlier:
                self.held_back.setdefault(memory.uid, _described(memory, field, suspect, found))
                return False
        return True


def _suspects_in(record: WireRecord) -> dict[str, str]:
    """Each with its field. The encoded record is read, so no field that travels is passed over."""
    found: dict[str, str] = {}
    for field, text in texts_in("", json.loads(record_format.encode(record))):
        if not record_format.is_plainly_harmless(text):
            for suspect in credentials.suspects(text):
                found.setdefault(suspect, field)
    return found


def texts_in(field: str, value: object) -> Iterator[tuple[str, str]]:
    """Every string in a JSON value, with the name of the nearest field around it."""
    if isinstance(value, str):
        yield field, value
    elif isinstance(value, list):
        for item in value:
            yield from texts_in(field, item)
    elif isinstance(value, dict):
        for name, item in value.items():
            yield from texts_in(name, item)


def _described(memory: Memory, field: str, suspect: str, found: Collection[str]) -> HeldBack:
    """Without the string itself, since the output of a sync may go to a log or to an agent."""
    title = memory.title
    for each in sorted([*found, *credentials.suspects(title)], key=len, reverse=True):
        title = title.replace(each, MARK)
    start = suspect[: min(_MOST_SHOWN, len(suspect) // 4)]
    return HeldBack(ref=memory.ref, uid=memory.uid, title=title, field=field, start=start)
