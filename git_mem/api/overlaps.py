"""The lines that several open branches or worktrees change."""

from functools import partial

from git_mem.neighbours.overlaps import Overlap, in_clone, sides
from git_mem.neighbours.purposes import Purposes
from git_mem.view import View


def overlaps(view: View) -> list[Overlap]:
    """Those of the view's clone, by path. It runs `git status` in each worktree."""
    workspace, snapshot = view.workspace, view.snapshot
    if workspace is None or snapshot is None or view.project not in (None, workspace.project):
        return []
    purposes = Purposes(workspace, snapshot)
    found = []
    for path, groups in in_clone(workspace, snapshot).items():
        for meetings in groups:
            its = sides(meetings, partial(purposes.of_change, path))
            found.append(Overlap(path, tuple(sorted(its, key=lambda side: side.branch))))
    return found
