"""Noticing that refs have moved, cheaply enough to ask several times a second."""

import os
from contextlib import suppress


def of(common_dir: str) -> int:
    """Changes when a ref of the repository does. It starts no git.

    Git replaces a ref, or a list of them, by renaming a lock file, which touches the folder.
    """
    paths = [os.path.join(common_dir, name) for name in ("packed-refs", "reftable")]
    for kind in ("heads", "remotes"):
        paths += [folder for folder, _, _ in os.walk(os.path.join(common_dir, "refs", kind))]
    times = []
    for path in paths:
        with suppress(OSError):
            times.append((path, os.stat(path).st_mtime_ns))
    return hash(frozenset(times))
