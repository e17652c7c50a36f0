"""Open branches that change a file under the name that it had before it was moved here."""

import os
from collections.abc import Sequence

from git_mem.git import objects
from git_mem.neighbours import changes
from git_mem.neighbours.changes import FileChange
from git_mem.neighbours.splices import Splice
from git_mem.store import open_work
from git_mem.workspace import Workspace

_MOST_PATHS = 5


def candidates(workspace: Workspace, path: str) -> list[FileChange]:
    """The changes to files of its type that this worktree lacks. It starts no git."""
    ending, name = os.path.splitext(path)[1], os.path.basename(path)
    edited = open_work.edited_paths(workspace.store, workspace.clone.id, changes.stale_before())
    missing = [
        other
        for other in edited
        if other.endswith(ending) and not os.path.lexists(os.path.join(workspace.repo.root, other))
    ]
    missing.sort(key=lambda other: os.path.basename(other) != name)
    found = [
        each for other in missing[:_MOST_PATHS] for each in changes.committed(workspace, other)
    ]
    return [each for each in found if each.before and each.after]


def is_alike(drift: Sequence[Splice], lines: int) -> bool:
    """As for git, a file of so many `lines` was moved if half of each version is in the other."""
    added = sum(each.new_end - each.new_start for each in drift)
    removed = sum(each.end - each.start for each in drift)
    return lines - added >= max(added, removed, 1)


def lacking(workspace: Workspace, found: Sequence[FileChange], path: str) -> list[FileChange]:
    """To a branch that has both names, they are two files."""
    present = objects.headers(workspace.repo, [f"{each.tip}:{path}" for each in found])
    return [each for each in found if f"{each.tip}:{path}" not in present]
