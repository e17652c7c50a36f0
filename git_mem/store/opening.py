"""Opening a repository's store, which must not be replaced in silence if it has vanished.

A clone notes each store that it has used, since `mem.store` may also name a new folder on purpose.
"""

import os
from contextlib import suppress

from git_mem import files
from git_mem.config import Settings, recorded_store, store_home
from git_mem.store import database
from git_mem.store.database import Store

NOTE = "git-mem-stores"


def open_store(git_dir: str, settings: Settings, timeout: float) -> Store:
    home = store_home(settings)
    if has_vanished(git_dir, settings):
        raise database.vanished(home)
    store = Store(home, timeout)
    note_use(git_dir, settings)
    return store


def has_vanished(git_dir: str, settings: Settings) -> bool:
    home = store_home(settings)
    if database.exists(home) or not _is_recorded(settings):
        return False
    used = _used(git_dir)
    # The first release kept no note.
    return not used or os.path.realpath(home) in used


def note_use(git_dir: str, settings: Settings) -> None:
    home = os.path.realpath(store_home(settings))
    if home in _used(git_dir) or not _is_recorded(settings):
        return
    # An agent's sandbox may read the store and not write here.
    with suppress(OSError), open(os.path.join(git_dir, NOTE), "ab") as note:
        note.write(os.fsencode(home) + b"\0")


def _used(git_dir: str) -> list[str]:
    return os.fsdecode(files.content(os.path.join(git_dir, NOTE))).split("\0")[:-1]


def _is_recorded(settings: Settings) -> bool:
    """Whether the store in use is the one that this repository's configuration names."""
    recorded = os.path.expanduser(recorded_store(settings))
    if not (recorded and settings.get("mem.cloneid")):
        return False
    return os.path.realpath(recorded) == os.path.realpath(store_home(settings))
