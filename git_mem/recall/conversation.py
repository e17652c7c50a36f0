"""What one agent has been asked and told, kept in a small file so that no hook waits for the store.

A subagent has a file of its own. Losing a file only means that a memory may be told again.
"""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from git_mem import files
from git_mem.capture.in_hook.payloads import Json, mapping, mappings, string, strings
from git_mem.capture.in_hook.spool import tag
from git_mem.locks import PassingLock

FOLDER = "conversations"
_SUFFIX = ".json"
_MOST_PROMPTS = 3
_MOST_FILES = 300
_KEPT_SECONDS = 14 * 86_400
_LOCK_SUFFIX = ".lock"
# The lock is held only to read and write the file, but a busy machine may pause its holder.
_LOCK_SECONDS = 3.0
_FORGETTING_SECONDS = 10.0


class Telling:
    """One memory, recalled once."""

    def __init__(self, ref: str, moment: str, tokens: int, at: int) -> None:
        self.ref = ref
        self.moment = moment
        self.tokens = tokens
        self.at = at  # seconds since the epoch


class Conversation:
    def __init__(self, saved: Json | None = None) -> None:
        saved = saved or {}
        self.project = _number(saved.get("project"))  # its id
        self.prompts = strings(saved.get("prompts"))  # the latest, newest first
        self.told = set(strings(saved.get("told")))  # the keys of what is in the agent's context
        self.files_read = set(strings(saved.get("files_read")))  # answered in this turn
        self.tokens = _number(saved.get("tokens"))  # recalled in this turn
        self.is_briefed = saved.get("briefed") is True  # it has had the start-up context
        self.compacted_at = _number(saved.get("compacted_at"))
        # Where and when its client loaded instruction files. With no folder, it loaded none.
        self.started_in = string(saved, "started_in")
        self.started_at = _number(saved.get("started_at"))  # in milliseconds; 0 if unknown
        heard = saved.get("bulletin")
        self.bulletin = heard if isinstance(heard, str) else None  # the last; None until it begins
        # Each file that it has read or edited, with when it first did, and on which branches.
        used = mapping(saved.get("files"))
        self.files = {path: at for path, at in used.items() if isinstance(at, float)}
        self.branches = set(strings(saved.get("branches")))
        self.files_edited = set(strings(saved.get("files_edited")))
        # Those, and what this turn has read. A note of any other file can wait until it is opened.
        self.files_in_hand = set(strings(saved.get("files_in_hand")))
        self.history = [_telling(entry) for entry in mappings(saved.get("history"))]

    def has_missed(self, bulletin: str) -> bool:
        """Whether the store has news for it. Nothing from before it began is news."""
        return self.bulletin not in (None, bulletin)

    def begin_turn(self) -> None:
        self.tokens = 0
        self.files_read = set()
        self.files_in_hand = set(self.files_edited)

    def add_prompt(self, prompt: str) -> None:
        self.prompts = [prompt, *self.prompts][:_MOST_PROMPTS]

    def use_files(self, paths: Sequence[str], edited: Sequence[str], branch: str) -> None:
        for path in paths:
            self.files.setdefault(path, time.time())
        self.files = dict(list(self.files.items())[-_MOST_FILES:])
        self.files_edited = self.files_edited.union(edited).intersection(self.files)
        self.files_in_hand = self.files_in_hand.union(paths).intersection(self.files)
        self.branches.add(branch)

    def note(self, refs: Sequence[str], moment: str, tokens: int) -> None:
        """These memories have been recalled, in one text of so many tokens."""
        self.tokens += tokens
        for ref in refs:
            self.history.append(Telling(ref, moment, round(tokens / len(refs)), int(time.time())))

    def compact(self) -> None:
        """The agent has lost all that it was told."""
        self.begin_turn()
        self.told = set()
        self.files = dict.fromkeys(self.files, time.time())  # past landings are not news again
        self.is_briefed = False
        self.compacted_at = int(time.time())

    def as_json(self) -> dict[str, object]:
        return {
            "project": self.project,
            "prompts": self.prompts,
            "told": sorted(map(str, self.told)),  # a Ref sorts only among others
            "files_read": sorted(self.files_read),
            "tokens": self.tokens,
            "briefed": self.is_briefed,
            "compacted_at": self.compacted_at,
            "started_in": self.started_in,
            "started_at": self.started_at,
            "bulletin": self.bulletin,
            "files": dict(self.files),
            "branches": sorted(self.branches),
            "files_edited": sorted(self.files_edited),
            "files_in_hand": sorted(self.files_in_hand),
            "history": [
                {"ref": each.ref, "moment": each.moment, "tokens": each.tokens, "at": each.at}
                for each in self.history
            ],
        }


def path_of(home: str, clone_uid: str, session: str, agent: str = "") -> str:
    return os.path.join(home, FOLDER, tag(f"{clone_uid} {session} {agent}") + _SUFFIX)


def load(path: str) -> Conversation:
    try:
        return Conversation(mapping(json.loads(files.content(path))))
    except (ValueError, RecursionError):
        return Conversation()


@contextmanager
def editing(path: str, seconds: float = _LOCK_SECONDS) -> Iterator[Conversation]:
    """An agent's tools run in parallel, and so do their hooks. No other agent waits for this."""
    os.makedirs(os.path.dirname(os.path.dirname(path)), 0o700, exist_ok=True)
    with _lock(path, seconds):
        conversation = load(path)
        before = conversation.as_json()
        yield conversation
        if conversation.as_json() != before:
            files.replace(path, json.dumps(conversation.as_json()).encode(), 0o600)


def every_path(home: str) -> list[str]:
    return _ending_in(home, _SUFFIX)


def _ending_in(home: str, suffix: str) -> list[str]:
    folder = os.path.join(home, FOLDER)
    return [os.path.join(folder, name) for name in files.listing(folder) if name.endswith(suffix)]


def erase_prompts(home: str) -> None:
    """A prompt may hold the words of a memory that has been forgotten."""
    for path in every_path(home):
        if load(path).prompts:
            with editing(path, _FORGETTING_SECONDS) as conversation:
                conversation.prompts = []
    for draft in _ending_in(home, files.DRAFT_SUFFIX):  # a hook that was killed leaves one
        with _lock(draft, _FORGETTING_SECONDS):
            files.discard(draft)


def _lock(path: str, seconds: float) -> PassingLock:
    """The lock of the conversation whose file, draft or lock is at `path`."""
    folder, name = os.path.split(path)
    lock = os.path.join(folder, name.partition(".")[0] + _LOCK_SUFFIX)
    return PassingLock(lock, "noting what an agent was told", seconds)


def expire(home: str) -> None:
    for path in every_path(home):
        with suppress(FileNotFoundError):
            if time.time() - os.path.getmtime(path) > _KEPT_SECONDS:
                os.remove(path)
    for path in _ending_in(home, _LOCK_SUFFIX):  # a hook that was killed leaves one
        lock = _lock(path, 0)
        if lock.try_acquire():
            lock.release()


def _telling(entry: Json) -> Telling:
    tokens = _number(entry.get("tokens"))
    return Telling(string(entry, "ref"), string(entry, "moment"), tokens, _number(entry.get("at")))


def _number(value: object) -> int:
    return value if isinstance(value, int) else 0
