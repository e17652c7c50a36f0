"""Holding back any record that seems to carry a credential, until its memory is allowed by id."""

from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache

from git_mem.git.repository import Repository
from git_mem.model import Memory
from git_mem.redact import MARK, credentials, passwords
from git_mem.screening import KnownObjects
from git_mem.store.remote_state import RemoteState
from git_mem.store.validation import digest
from git_mem.sync import record_format
from git_mem.sync.record_format import MemoryRecord, WireRecord
from git_mem.sync.result import HeldBack

_MOST_SHOWN = 4  # characters of a string, and never more than a quarter of it
# Hex that makes up one of these, or a part of it, is an id and no credential.
_ID_FIELDS = ("uid", "key", "commit", "value", "supersedes")
# Authors, branches and paths recur in most records.
_suspects = lru_cache(maxsize=4096)(credentials.suspects)


class Gate:
    def __init__(
        self, remote_state: RemoteState, allowed: Collection[str], repo: Repository
    ) -> None:
        """`allowed` are the uids of the memories that the user has just named."""
        self._state = remote_state
        self._allowed = allowed
        self._known = KnownObjects(repo)
        self.held_back: dict[str, HeldBack] = {}
        # A string that was let through once passes again in that memory; a new one does not.
        self.allowances: set[tuple[str, str]] = set()

    def look_up(self, memories: Iterable[Memory]) -> None:
        """Ask git about the hex in all of these at once, to spare a call for each."""
        self._known.look_up(f"{memory.title}\n{memory.body}" for memory in memories)

    def is_harmless(self, text: str) -> bool:
        """For a name that belongs to no one memory, and so cannot be allowed."""
        return not self._known.without(_suspects(text))

    def passes(self, memory: Memory, record: WireRecord) -> bool:
        found = _suspects_in(record)
        if found:
            found = {suspect: found[suspect] for suspect in self._known.without(found)}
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
    """Each with its field. The whole record is read, so no field that travels is passed over."""
    found: dict[str, str] = {}
    for field, text in texts_in("", record_format.fields_of(record)):
        if _is_plainly_harmless(field, text):
            continue
        for suspect in _suspects(text):
            if field not in _ID_FIELDS or suspect not in credentials.long_hex(text):
                found.setdefault(suspect, field)
    if isinstance(record, MemoryRecord):
        # The title may name what the text below it only gives: "Admin password".
        opening = record.draft.narrative.partition("\n")[0]
        for suspect in passwords.stated(f"{record.draft.title}\n{opening}"):
            found.setdefault(suspect, "narrative")
    return found


def _is_plainly_harmless(field: str, text: str) -> bool:
    """True of the ids, times and single words that make up most of a record."""
    if field in _ID_FIELDS and record_format.COMMIT.fullmatch(text):
        return True
    return field in ("created_at", "at") or (len(text) < 12 and text.isalpha())


def texts_in(field: str, value: object) -> Iterator[tuple[str, str]]:
    """Every string in a JSON value, with the name of the nearest field around it."""
    if isinstance(value, str):
        yield field, value
    elif isinstance(value, (list, tuple)):
        for item in value:
            yield from texts_in(field, item)
    elif isinstance(value, dict):
        for name, item in value.items():
            if isinstance(item, str):  # as most are, and a generator for each is slow
                yield name, item
            else:
                yield from texts_in(name, item)


def _described(memory: Memory, field: str, suspect: str, found: Collection[str]) -> HeldBack:
    """Without the string itself, since the output of a sync may go to a log or to an agent."""
    title = memory.title
    for each in sorted([*found, *credentials.suspects(title)], key=len, reverse=True):
        title = title.replace(each, MARK)
    start = suspect[: min(_MOST_SHOWN, len(suspect) // 4)]
    return HeldBack(ref=memory.ref, uid=memory.uid, title=title, field=field, start=start)
