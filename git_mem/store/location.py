"""Which store `init` takes, and how the repository's configuration records it.

A container and its host may share that configuration and nothing else. The first home to run
`init` has `mem.store`; any other has a key of its own, so that neither displaces the other.
"""

import os

from git_mem import config
from git_mem.config import OWN_STORE_SUFFIX, STORE_OWNER_KEY, Settings
from git_mem.git.repository import Repository

_KEY = "mem.store"


def choose(repo: Repository, settings: Settings) -> str:
    """The usual store, unless another home recorded it and it is out of reach from here."""
    home = config.store_home(settings)
    recorded = _recorded(repo)
    if home != recorded or _is_ours(settings, recorded) or os.access(home, os.W_OK):
        return home
    return config.store_home()


def record(repo: Repository, settings: Settings, home: str) -> None:
    recorded = _recorded(repo)
    own_key = config.own_store_key()
    if recorded and not _is_ours(settings, recorded):
        repo.configure(own_key, None if home == recorded else home)
        return
    if home != recorded:
        if recorded and not os.path.isdir(recorded):
            # It may be there for a host whose home has the same path as this one.
            repo.configure(own_key, recorded)
        repo.configure(_KEY, home)
    repo.configure(STORE_OWNER_KEY, config.user_home())


def is_shared_between_homes(settings: Settings) -> bool:
    if settings.get(STORE_OWNER_KEY) not in (None, config.user_home()):
        return True
    return any(key.startswith("mem.") and key.endswith(OWN_STORE_SUFFIX) for key in settings.git)


def forget(repo: Repository, settings: Settings) -> None:
    for key in settings.git:
        if key.startswith("mem.") and key.endswith(OWN_STORE_SUFFIX):
            repo.configure(key, None)
    repo.configure(STORE_OWNER_KEY, None)
    repo.configure(_KEY, None)


def _recorded(repo: Repository) -> str:
    """The repository's own `mem.store`, whatever the user's configuration says."""
    value = os.fsdecode(repo.raw("config", "--local", "-z", "--get", _KEY, allow=[1]))
    if not value.rstrip("\0"):
        return ""
    return os.path.abspath(os.path.expanduser(value.rstrip("\0")))


def _is_ours(settings: Settings, recorded: str) -> bool:
    home = config.user_home()
    if recorded.startswith(home + os.sep):
        return True
    owner = settings.get(STORE_OWNER_KEY)
    if owner is None:  # the first release did not record it
        return os.path.isdir(recorded)
    return owner == home
