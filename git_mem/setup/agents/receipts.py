"""The store's note of which repository wants which entry, and how each file was before."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path

from git_mem import files
from git_mem.locks import Lock
from git_mem.setup.agents.clients import Target
from git_mem.setup.agents.entries import Keys

NAME = "agents.json"


@dataclass(frozen=True)
class Before:
    """What taking our entries out of a file would not bring back by itself."""

    existed: bool = False
    empty_text: str | None = None  # all that it said, if it had no settings
    vacant: tuple[Keys, ...] = ()
    folders: tuple[str, ...] = ()  # made for it, innermost first


@dataclass
class Receipts:
    wanted: dict[str, list[Target]] = field(default_factory=dict)  # by clone uid
    before: dict[str, Before] = field(default_factory=dict)  # by file


def read(home: str) -> Receipts:
    """With no readable note, entries are still recognised by their content."""
    try:
        noted = json.loads(Path(home, NAME).read_bytes())
        return Receipts(
            {uid: [Target(**each) for each in all_] for uid, all_ in noted["wanted"].items()},
            {
                file: Before(
                    was["existed"],
                    was["empty_text"],
                    tuple(map(tuple, was["vacant"])),
                    tuple(was["folders"]),
                )
                for file, was in noted["before"].items()
            },
        )
    except (FileNotFoundError, ValueError, LookupError, TypeError, AttributeError):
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
                files.replace(path, json.dumps(asdict(receipts), indent=2).encode())
            else:
                Path(path).unlink(missing_ok=True)
