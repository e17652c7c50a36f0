"""One spelling for each file, so that paths can be compared as text.

macOS and Windows open `~/shop/APP.py` when the disk has `~/Shop/app.py`, and users and agents do
type it so. Git reports the disk's spelling.
"""

import os
import sys

_IGNORES_CASE = sys.platform in ("darwin", "win32")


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
    return os.path.join(folder, _name_on_disk(folder, name))


def _name_on_disk(folder: str, name: str) -> str:
    # Some volumes do tell cases apart, and there a near namesake is another file.
    if not os.path.lexists(os.path.join(folder, name)):
        return name
    try:
        names = os.listdir(folder)
    except OSError:
        return name
    if name not in names:
        for other in names:
            if other.casefold() == name.casefold():
                return other
    return name
