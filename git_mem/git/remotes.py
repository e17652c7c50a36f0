"""Which remote a repository belongs to, and one spelling for its address."""

import os

from git_mem.config import Settings


def names(settings: Settings) -> list[str]:
    """The configured remotes, with origin first."""
    found = []
    for key in settings.git:
        if key.startswith("remote.") and key.endswith(".url"):
            found.append(key[len("remote.") : -len(".url")])
    return sorted(found, key=lambda name: name != "origin")


def is_single_branch(settings: Settings) -> bool:
    """Whether the main remote is fetched from only by named branches or tags."""
    for remote in names(settings)[:1]:
        refspecs = settings.git.get(f"remote.{remote}.fetch", [])
        return bool(refspecs) and not any("*" in refspec for refspec in refspecs)
    return False


def address(settings: Settings, root: str) -> str | None:
    """The main remote's normalised URL."""
    remotes = names(settings)
    if not remotes:
        return None
    url = settings.git[f"remote.{remotes[0]}.url"][0]
    written = normalise(url, root)
    # A full URL is the same for everyone, while this machine may rewrite it to a mirror.
    if "." in written.partition("/")[0]:
        return written
    expanded = expand(settings, url)
    return written if expanded == url else normalise(expanded, root)


def expand(settings: Settings, url: str) -> str:
    """A URL after git's `url.<base>.insteadOf`, of which the longest match applies."""
    expanded = url
    longest = 0
    for key, shorthands in settings.git.items():
        if not (key.startswith("url.") and key.endswith(".insteadof")):
            continue
        for shorthand in shorthands:
            if url.startswith(shorthand) and len(shorthand) > longest:
                longest = len(shorthand)
                expanded = key[len("url.") : -len(".insteadof")] + url[longest:]
    return expanded


def normalise(url: str, root: str) -> str:
    """`host/path` without scheme, login or port; or the real path of a repository on this disk."""
    scheme, found, rest = url.partition("://")
    host, colon, path = url.partition(":")
    if found and scheme != "file":
        host, _, path = rest.partition("/")
    elif found or not colon or "/" in host or len(host) == 1:
        folder = os.path.realpath(os.path.join(root, os.path.expanduser(rest or url)))
        return folder.removesuffix(os.sep + ".git")
    host = host.rpartition("@")[2].partition(":")[0]
    return f"{host}/{path.partition('?')[0].strip('/').removesuffix('.git')}".lower()
