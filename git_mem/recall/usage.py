"""How much has been recalled lately, and how much of that was then read in full."""

import os
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import NamedTuple

from git_mem import files
from git_mem.model import Ref
from git_mem.recall import conversation

DAYS = 7
_OPENED = "opened"  # a folder with an empty file for each memory, touched when it is read in full


class RecallUsage(NamedTuple):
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
    since = time.time() - DAYS * 86_400
    tellings = []
    for path in conversation.every_path(home):
        talk = conversation.load(path)
        if talk.project in project_ids:
            tellings += [telling for telling in talk.history if telling.at >= since]
    opened = [telling for telling in tellings if _opened_at(home, telling.ref) >= telling.at]
    return RecallUsage(len(tellings), sum(telling.tokens for telling in tellings), len(opened))


def _opened_at(home: str, ref: str) -> float:
    try:
        return os.path.getmtime(_mark(home, ref))
    except (OSError, ValueError):
        return 0


def _mark(home: str, ref: str) -> str:
    return os.path.join(home, conversation.FOLDER, _OPENED, ref.removeprefix("#"))
