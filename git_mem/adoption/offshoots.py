"""The memories of a branch with no commits go with a branch that is made from it."""

from git_mem.git import history
from git_mem.git.repository import HEADS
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
        # An earlier life of the name began at another commit, or longer ago.
        for oid, move in history.reflog(workspace.repo, "HEAD", _RECENT_MOVES):
            if oid == first_tip and move.endswith(f" to {branch}"):
                start = move.removeprefix("checkout: moving from ").removesuffix(f" to {branch}")
                break
    return by_name.get(start)


def attach(workspace: Workspace, line: Line, made_from: Line) -> Line:
    """Only the memories made so far go with it."""
    store = workspace.store
    waiting = [each.ref for each in ledger.adoption_states(store, made_from.id) if each.awaits == 1]
    writing.mark(store, waiting, awaits=WITH_OFFSHOOTS)
    return lines.change(store, line, made_from=made_from.id)
