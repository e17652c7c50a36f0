"""Adding a key to a repository's configuration without getting in the way of the user's git.

`git config` takes config.lock, and a git that finds it taken fails at once. So this appends
instead. Whoever holds the lock may then replace the file, and the entry is added to the new one.
"""

import os
import time

from git_mem.errors import GitError

_PAUSES = (0.01, 0.03, 0.1, 0.3)


def append(common_dir: str, section: str, subsection: str, name: str, value: str) -> None:
    """Git reads the last of a key's values, and renames or removes every section of one name."""
    path = os.path.join(common_dir, "config")
    entry = os.fsencode(f"[{section} {_quoted(subsection)}]\n\t{name} = {_quoted(value)}\n")
    for _ in _PAUSES:
        _add(path, entry)
        _wait_for_writer(path)
        with open(path, "rb") as file:
            if entry in file.read():
                return
    raise GitError(f"{path} keeps being replaced, so {section}.{subsection}.{name} was not set")


def _add(path: str, entry: bytes) -> None:
    with open(path, "a+b", buffering=0) as file:
        file.seek(0)
        content = file.readall()
        if not content.endswith(b"\n"):
            entry = b"\n" + entry
        if file.write(entry) != len(entry):
            # Half an entry would stop every git command.
            file.truncate(len(content))
            raise GitError(f"there is no room to add to {path}")


def _wait_for_writer(path: str) -> None:
    lock = f"{os.path.realpath(path)}.lock"
    for pause in _PAUSES:
        if not os.path.exists(lock):
            return
        time.sleep(pause)


def _quoted(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return f'"{escaped}"'
