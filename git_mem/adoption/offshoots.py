"""The memories of a branch with no commits go with a branch that is made from it."""

from git_mem.git import history
from git_mem.git.repository import HEADS, Repository
from git_mem.paths import spelled_as
from git_mem.store import ledger, lines, writing
from git_mem.store.lines import Line
from git_mem.workspace import Workspace

# A line's checkpoints count from 1. Memories that await 0 also land with the line's offshoots.
WITH_OFFSHOOTS = 0
_RECENT_MOVES = 200
_CREATED = "branch: Created from "


def origin(workspace: Workspace, branch: str) -> Line | None:
    """The line without commits that a branch was made from, if git's logs name one."""
    idle = lines.without_checkpoints(workspace.store, workspace.clone.id)
    by_name = {line.name: line for line in idle if line.name != branch}
    if not by_name:
        return None
    moves = history.reflog(workspace.repo, HEADS + branch, _RECENT_MOVES)
    if not moves or not moves[-1][1].startswith(_CREATED):
        return None
    first_tip, reason = moves[-1]
    start = reason.removeprefix(_CREATED).removeprefix(HEADS)
    if start == "HEAD":
        start = _head_before(workspace.repo, branch, first_tip)
    return by_name.get(spelled_as(start, by_name))


def attach(workspace: Workspace, line: Line, made_from: Line) -> Line:
    """Only the memories made so far go with it."""
    store = workspace.store
    waiting = [each.ref for each in ledger.adoption_states(store, made_from.id) if each.awaits == 1]
    writing.mark(store, waiting, awaits=WITH_OFFSHOOTS)
    return lines.change(store, line, made_from=made_from.id)


def _head_before(repo: Repository, branch: str, first_tip: str) -> str:
    """The branch that was checked out where this one was made; empty if there is no telling."""
    moves = history.reflog(repo, "HEAD", _RECENT_MOVES)
    for oid, reason in moves:
        # An earlier life of the name began at another commit, or longer ago.
        if oid == first_tip and reason.endswith(f" to {branch}"):
            return reason.removeprefix("checkout: moving from ").removesuffix(f" to {branch}")
    is_new_worktree = not repo.is_main_worktree and all(oid == first_tip for oid, _ in moves)
    if not (is_new_worktree and repo.branch() == branch):
        return ""

    from git_mem.git import siblings

    # `worktree add -b` does not log where it was run, but only one worktree may be at that commit.
    others = [tree for tree in siblings.of(repo) if tree != repo and tree.resolve() == first_tip]
    if len(others) != 1:
        return ""
    return others[0].branch() or ""
