"""How much has been recalled lately, and how much of that was then read in full."""

import os
import time
from collections.abc import Collection, Iterable
from contextlib import suppress

from git_mem import files
from git_mem.frozen import Frozen
from git_mem.model import Ref
from git_mem.recall import conversation

DAYS = 7
_OPENED = "opened"  # a folder with an empty file for each memory, touched when it is read in full


class RecallUsage(Frozen):
    recalls: int
    tokens: int
    opened: int

    def as_json(self) -> dict[str, object]:
        return {"days": DAYS, "recalls": self.recalls, "tokens": self.tokens, "opened": self.opened}


def note_opened(home: str, refs: Iterable[Ref]) -> None:
    if not os.path.isdir(os.path.join(home, conversation.FOLDER)):
        return
    with suppress(OSError):  # a store that cannot be written can still be read
        os.makedirs(os.path.join(home, conversation.FOLDER, _OPENED), exist_ok=True)
        for ref in refs:
            files.replace(_mark(home, ref), b"")


def last_week(home: str, project_ids: Collection[int]) -> RecallUsage:
    told = tellings(home, project_ids)
    opened = [telling for telling in told if was_opened(home, telling)]
    return RecallUsage(len(told), sum(telling.tokens for telling in told), len(opened))


def tellings(home: str, project_ids: Collection[int] | None) -> list[conversation.Telling]:
    """The last week's, newest first, to the agents of these projects or of all."""
    since = time.time() - DAYS * 86_400
    found = []
    for path in conversation.every_path(home):
        talk = conversation.load(path)
        if project_ids is None or talk.project in project_ids:
            found += [telling for telling in reversed(talk.history) if telling.at >= since]
    return sorted(found, key=lambda telling: telling.at, reverse=True)


def was_opened(home: str, telling: conversation.Telling) -> bool:
    return _opened_at(home, telling.ref) >= telling.at


def stamp(home: str) -> int:
    """A number that changes when a conversation does."""
    try:
        return os.stat(os.path.join(home, conversation.FOLDER)).st_mtime_ns
    except OSError:
        return 0


def _opened_at(home: str, ref: str) -> float:
    try:
        return os.path.getmtime(_mark(home, ref))
    except (OSError, ValueError):
        return 0


def _mark(home: str, ref: str) -> str:
    return os.path.join(home, conversation.FOLDER, _OPENED, ref.removeprefix("#"))
