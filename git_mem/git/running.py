"""Whether the user has a git command at work in a worktree, where the system shows that in /proc.

index.lock does not tell: `merge` and `stash` read the index long before they lock it, and would
write their older reading over any change of ours.
"""

import os
import time

from git_mem.git import gitdir
from git_mem.git.gitdir import GitDir

_PROCESSES = "/proc"
_POLL_SECONDS = 0.01
_INDEX_USERS = (
    *("add", "am", "apply", "checkout", "cherry-pick", "clean", "commit", "merge", "mv"),
    *("read-tree", "rebase", "reset", "restore", "revert", "rm", "sparse-checkout", "stage"),
    *("stash", "status", "switch", "update-index", "write-tree"),
)
_OPTIONS_WITH_VALUES = ("-C", "-c", "--git-dir", "--work-tree", "--namespace")


def is_idle(root: str, seconds: float = 0) -> bool:
    """Whether no such command runs, now or within `seconds`. One that started us does not count."""
    deadline = time.monotonic() + seconds
    while _is_busy(root):
        if time.monotonic() >= deadline:
            return False
        time.sleep(_POLL_SECONDS)
    return True


def _is_busy(root: str) -> bool:
    ancestors = _ancestors()
    everyone = _process_ids()
    here = {pid for pid in everyone if _works_in(pid, root)}
    # That was the slow part. The rest is quick, so that the answer is still true when it is used.
    for pid in _process_ids() - everyone:
        if _works_in(pid, root):
            here.add(pid)
    return any(_subcommand(pid) in _INDEX_USERS for pid in here - ancestors)


def _process_ids() -> set[str]:
    if not os.path.isdir(_PROCESSES):
        return set()
    return set(filter(str.isdigit, os.listdir(_PROCESSES)))


def _ancestors() -> set[str]:
    found = set()
    pid = str(os.getpid())
    while pid not in found:
        found.add(pid)
        # After the program's name in brackets come its state and its parent.
        fields = gitdir.read(_PROCESSES, f"{pid}/stat").rpartition(")")[2].split()
        if fields:
            pid = fields[1]
    return found


def _works_in(pid: str, root: str) -> bool:
    try:
        folder = os.readlink(f"{_PROCESSES}/{pid}/cwd")
    except OSError:  # it has ended, or is another user's
        return False
    if not folder.startswith(root + os.sep):
        return folder == root
    worktree = GitDir.around(folder)
    return worktree is not None and worktree.root == root


def _subcommand(pid: str) -> str:
    program, *arguments = gitdir.read(_PROCESSES, f"{pid}/cmdline").split("\0")
    if os.path.basename(program) != "git":
        return ""
    for previous, word in zip(["", *arguments], arguments, strict=False):
        if not word.startswith("-") and previous not in _OPTIONS_WITH_VALUES:
            return word
    return ""
