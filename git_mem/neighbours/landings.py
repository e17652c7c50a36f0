"""The neighbours that have landed, and changed files that a conversation had already met."""

from collections.abc import Mapping

from git_mem.capture.in_hook import shell
from git_mem.frozen import Frozen
from git_mem.git import history
from git_mem.git.process import GitExitError
from git_mem.store import open_work
from git_mem.store.open_work import LandedChange
from git_mem.workspace import Workspace


class NeighboursLanding(Frozen):
    line_id: int
    branch: str
    seq: int  # of its last checkpoint that landed
    commit: str
    paths: tuple[str, ...]


def changing(workspace: Workspace, files: Mapping[str, float]) -> list[NeighboursLanding]:
    """Takes each file with the time at which it was first read or edited."""
    if not files:
        return []
    by_line: dict[int, list[LandedChange]] = {}
    since = min(files.values())
    for change in open_work.landed_since(workspace.store, workspace.project, since, files):
        if change.at > files[change.path]:
            by_line.setdefault(change.line_id, []).append(change)
    found = []
    for line_id, its in by_line.items():
        paths = tuple(dict.fromkeys(change.path for change in its))
        found.append(NeighboursLanding(line_id, its[-1].name, its[-1].seq, its[-1].commit, paths))
    return found


def is_work_of(workspace: Workspace, landed: NeighboursLanding, session: str, call: str) -> bool:
    """Whether a conversation worked on the branch, or has merged it in this very tool `call`."""
    if any({"merge", landed.branch} <= set(stage) for stage in shell.stages(call)):
        return True
    return open_work.has_turn_of(workspace.store, landed.line_id, session)


def is_here(workspace: Workspace, landed: NeighboursLanding) -> bool:
    """Whether this worktree's HEAD has it. Another clone may have seen a commit that this lacks."""
    try:
        return history.is_ancestor(workspace.repo, landed.commit, ["HEAD"])
    except GitExitError:
        return False
