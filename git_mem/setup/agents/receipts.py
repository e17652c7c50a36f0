"""The store's note of which repository wants which entry, and how each file was before."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from git_mem import clients, files
from git_mem.frozen import Frozen
from git_mem.locks import Lock
from git_mem.setup.agents.destinations import Target
from git_mem.setup.agents.entries import Keys

NAME = "agents.json"


class Before(Frozen):
    """What taking our entries out of a file would not bring back by itself."""

    existed: bool = False
    empty_text: str | None = None  # all that it said, if it had no settings
    vacant: tuple[Keys, ...] = ()  # the user's own, though they look like part of an entry
    folders: tuple[str, ...] = ()  # made for it, innermost first


@dataclass
class Receipts:
    wanted: dict[str, list[Target]] = field(default_factory=dict)  # by clone uid
    before: dict[str, Before] = field(default_factory=dict)  # by file


def read(home: str) -> Receipts:
    """With no readable note, entries are still recognised by their content."""
    try:
        return _from_json(json.loads(files.content(os.path.join(home, NAME))))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return Receipts()


@contextmanager
def editing(home: str) -> Iterator[Receipts]:
    """Also keeps two of our processes from editing one settings file at once."""
    path = os.path.join(home, NAME)
    with Lock(f"{path}.lock", "registering an agent"):
        receipts = read(home)
        try:
            yield receipts
        finally:
            if receipts.wanted or receipts.before:
                files.replace(path, json.dumps(_as_json(receipts), indent=2).encode())
            else:
                Path(path).unlink(missing_ok=True)


def _as_json(receipts: Receipts) -> dict[str, object]:
    wanted = {}
    for uid, targets in receipts.wanted.items():
        wanted[uid] = list(map(_target_as_json, targets))
    before = {}
    for file, was in receipts.before.items():
        before[file] = {
            "existed": was.existed,
            "empty_text": was.empty_text,
            "vacant": was.vacant,
            "folders": was.folders,
        }
    return {"wanted": wanted, "before": before}


def _target_as_json(target: Target) -> dict[str, object]:
    return {
        "client": target.client,
        "file": target.file,
        "checkout": target.checkout,
        "is_server": target.is_server,
    }


def _from_json(saved: Any) -> Receipts:
    receipts = Receipts()
    for uid, targets in saved["wanted"].items():
        receipts.wanted[uid] = list(map(_target_from_json, targets))
    for file, was in saved["before"].items():
        receipts.before[file] = Before(
            existed=_checked(was["existed"], bool),
            empty_text=_checked(was["empty_text"], str | None),
            vacant=tuple(map(_texts, was["vacant"])),
            folders=_texts(was["folders"]),
        )
    return receipts


def _target_from_json(saved: Any) -> Target:
    if saved["client"] not in clients.NAMES:
        raise ValueError("not a known client")
    return Target(
        client=saved["client"],
        file=_checked(saved["file"], str),
        checkout=_checked(saved["checkout"], str | None),
        is_server=_checked(saved["is_server"], bool),
    )


def _texts(values: object) -> tuple[str, ...]:
    return tuple(_checked(value, str) for value in _checked(values, list))


def _checked(value: object, kind: Any) -> Any:
    if not isinstance(value, kind):
        raise TypeError(f"not {kind}")
    return value
