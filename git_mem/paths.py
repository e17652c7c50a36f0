"""One spelling for each file, so that paths can be compared as text.

macOS and Windows open `~/shop/APP.py` when the disk has `~/Shop/app.py`, and users and agents do
type it so. Git reports the disk's spelling, and on macOS each accent joined to its letter.
"""

import os
import sys
from collections.abc import Collection
from contextlib import suppress

_IGNORES_CASE = sys.platform in ("darwin", "win32")
_JOINS_ACCENTS = sys.platform == "darwin"
_DRIVE = "{}:/" if sys.platform == "win32" else ""


def ignores_case() -> bool:
    return _IGNORES_CASE


def native(path: str) -> str:
    """On Windows, `C:/shop` for Git Bash's `/c/shop`, and for the `/C:/shop` of a URL."""
    if not (_DRIVE and path.startswith("/")):
        return path
    drive, _, rest = path.removeprefix("/cygdrive")[1:].partition("/")
    letter = drive.removesuffix(":")
    if len(letter) == 1 and letter.isascii() and letter.isalpha():
        return _DRIVE.format(letter.upper()) + rest
    return path


def real_path(path: str) -> str:
    """The absolute path, with links followed and in the disk's letter case."""
    return as_on_disk(os.path.realpath(path))


def as_on_disk(path: str) -> str:
    """An absolute path in the disk's letter case, as far as it exists."""
    if not _IGNORES_CASE:
        return path
    folder, name = os.path.split(path)
    if not name:
        return path
    folder = as_on_disk(folder)
    return os.path.join(folder, name_on_disk(folder, name))


def name_on_disk(folder: str, name: str) -> str:
    # Some volumes do tell cases apart, and there a near namesake is another file.
    if os.path.lexists(os.path.join(folder, name)):
        with suppress(OSError):
            name = spelled_as(name, os.listdir(folder))
    return _joined(name)


def spelled_as(name: str, known: Collection[str]) -> str:
    """The one of `known` that this system takes `name` for, or else `name`."""
    if _IGNORES_CASE and name not in known:
        folded = _joined(name).casefold()
        for other in known:
            if _joined(other).casefold() == folded:
                return other
    return name


def _joined(name: str) -> str:
    if name.isascii() or not _JOINS_ACCENTS:
        return name
    import unicodedata

    return unicodedata.normalize("NFC", name)
