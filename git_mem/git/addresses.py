"""Telling that two differently spelled addresses are one repository."""

import os
import re
from fnmatch import fnmatch
from pathlib import Path

from git_mem.config import Settings, user_home
from git_mem.git import remotes

# Hosts that serve one repository under several names: a pattern, and what it stands for.
_VARIANTS = (
    (r"^(?:www|ssh|altssh)\.", ""),
    (r"^dev\.azure\.com/v3/", "dev.azure.com/"),
    (r"^(dev\.azure\.com/.+)/_git/", r"\1/"),
    (r"^([^/]+)/scm/", r"\1/"),  # Bitbucket's own servers, over HTTP
)


def of_remote(settings: Settings, remote: str, root: str) -> set[str]:
    """What a remote's URL may stand for, as written and as git expands it, in `canonical` form."""
    urls = settings.git.get(f"remote.{remote}.url")
    if not urls:
        return set()
    spellings = (urls[0], remotes.expand(settings, urls[0]))
    return {canonical(remotes.normalise(url, root)) for url in spellings}


def canonical(address: str) -> str:
    """A normalised address, less ssh's aliases and hosts' variants. It is only for comparing."""
    if os.path.isabs(address):
        return address
    host, _, path = address.partition("/")
    address = f"{_ssh_host(host)}/{path}"
    for pattern, replacement in _VARIANTS:
        address = re.sub(pattern, replacement, address)
    return address


def _ssh_host(alias: str) -> str:
    """The HostName that ~/.ssh/config gives an alias. `ssh -G` could run the file's commands."""
    try:
        config = os.fsdecode(Path(user_home(), ".ssh", "config").read_bytes())
    except OSError:
        return alias
    applies = False
    for row in config.lower().splitlines():
        keyword, *values = row.replace("=", " ").replace('"', "").split() or [""]
        if keyword in ("host", "match"):
            applies = keyword == "host" and any(fnmatch(alias, each) for each in values)
        elif keyword == "hostname" and applies and values:
            return values[0].replace("%h", alias)
    return alias
