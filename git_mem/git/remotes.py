"""Which remote a repository belongs to, and one spelling for its address."""

import os

from git_mem.config import Settings
from git_mem.git import gitdir


def names(settings: Settings) -> list[str]:
    """The configured remotes, with origin first."""
    found = []
    for key in settings.git:
        if key.startswith("remote.") and key.endswith(".url"):
            found.append(key[len("remote.") : -len(".url")])
    return sorted(found, key=lambda name: name != "origin")


def address(settings: Settings, root: str) -> str | None:
    """The main remote's normalised URL."""
    remotes = names(settings)
    if not remotes:
        return None
    return normalise(settings.git[f"remote.{remotes[0]}.url"][0], root)


def normalise(url: str, root: str) -> str:
    """`host/path` without scheme, login or port; or the real path of a repository on this disk."""
    scheme, found, rest = url.partition("://")
    host, colon, path = url.partition(":")
    if found and scheme != "file":
        host, _, path = rest.partition("/")
    elif found or not colon or "/" in host or len(host) == 1:
        folder = os.path.realpath(os.path.join(root, os.path.expanduser(rest or url)))
        return gitdir.main_folder(folder)
    host = host.rpartition("@")[2].partition(":")[0]
    return f"{host}/{path.partition('?')[0].strip('/').removesuffix('.git')}".lower()
