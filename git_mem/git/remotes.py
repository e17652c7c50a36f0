"""Which remote a repository belongs to, and one spelling for its address."""

import os

from git_mem.config import Settings


def names(settings: Settings) -> list[str]:
    """The configured remotes, with origin first."""
    keys = [key for key in settings.git if key.startswith("remote.") and key.endswith(".url")]
    return sorted((key[len("remote.") : -len(".url")] for key in keys), key=lambda n: n != "origin")


def address(settings: Settings, root: str) -> str | None:
    """The main remote's normalised URL."""
    remotes = names(settings)
    return normalise(settings.git[f"remote.{remotes[0]}.url"][0], root) if remotes else None


def normalise(url: str, root: str) -> str:
    """`host/path` without scheme, login or port; or the real path of a repository on this disk."""
    scheme, found, rest = url.partition("://")
    host, colon, path = url.partition(":")
    if found and scheme != "file":
        host, _, path = rest.partition("/")
    elif found or not colon or "/" in host or len(host) == 1:
        folder = os.path.realpath(os.path.join(root, os.path.expanduser(rest or url)))
        return os.path.dirname(folder) if os.path.basename(folder) == ".git" else folder
    host = host.rpartition("@")[2].partition(":")[0]
    return f"{host}/{path.partition('?')[0].strip('/').removesuffix('.git')}".lower()
