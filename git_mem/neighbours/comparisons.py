"""A cache of how a file's versions differ. It holds line numbers and checksums, and no text."""

import json
import os
import time
from collections.abc import Collection
from contextlib import suppress

from git_mem import files
from git_mem.capture.in_hook.spool import tag

_FOLDER = "comparisons"
_MOST_SPARE = 200  # every edit of the file reads and writes them all
_KEPT_SECONDS = 14 * 86_400

Known = dict[str, list[list[int]]]  # for each pair of versions, its splices


def file_for(home: str, clone_uid: str, path: str) -> str:
    return os.path.join(home, _FOLDER, tag(f"{clone_uid} {path}"))


def load(file: str) -> Known:
    """Nothing, if it is missing or damaged."""
    try:
        return {
            pair: [[int(a), int(b), int(c), int(d), int(e)] for a, b, c, d, e in rows]
            for pair, rows in json.loads(files.content(file)).items()
        }
    except (OSError, ValueError, TypeError, AttributeError, OverflowError, RecursionError):
        return {}


def save(file: str, known: Known, in_use: Collection[str]) -> None:
    spare = set([pair for pair in known if pair not in in_use][-_MOST_SPARE:])
    kept = {pair: rows for pair, rows in known.items() if pair in in_use or pair in spare}
    with suppress(OSError):  # a store that cannot be written can still be read
        os.makedirs(os.path.dirname(file), 0o700, exist_ok=True)
        files.replace(file, json.dumps(kept).encode(), 0o600)


def expire(home: str) -> None:
    folder = os.path.join(home, _FOLDER)
    for name in files.listing(folder):
        with suppress(FileNotFoundError):
            if time.time() - os.path.getmtime(os.path.join(folder, name)) > _KEPT_SECONDS:
                os.remove(os.path.join(folder, name))
