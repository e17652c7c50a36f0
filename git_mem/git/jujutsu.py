"""Changes of jj, in a colocated repository. To git, the one being edited is uncommitted work."""

import os
from collections.abc import Sequence

from git_mem.git import objects, process, spawn
from git_mem.git.repository import Repository

_SECONDS = 3.0
_HEADER = "change-id "


def working_change(repo: Repository) -> str:
    """The id of the change being edited; empty if jj is not in use, or does not answer."""
    if not os.path.isdir(os.path.join(repo.root, ".jj")):
        return ""
    command = ["jj", "-R", repo.root, "--ignore-working-copy", "--color=never", "--no-pager"]
    command += ["log", "--no-graph", "-r", "@", "-T", "change_id"]
    try:
        done = spawn.run(command, b"", process.scrubbed_environment(), _SECONDS)
    except (FileNotFoundError, TimeoutError):
        return ""
    return "" if done.returncode else process.decode(done.stdout).strip()


def changes_of(repo: Repository, oids: Sequence[str]) -> set[str]:
    """The changes of which these commits are versions."""
    changes = set()
    for content in objects.contents(repo, oids):
        headers = process.decode(content or b"").partition("\n\n")[0]
        for row in headers.split("\n"):
            if row.startswith(_HEADER):
                changes.add(row.removeprefix(_HEADER))
    return changes
