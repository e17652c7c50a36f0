"""The lines that were left with no known landing. What was learned on them is worth telling."""

from git_mem.adoption import live_lines
from git_mem.adoption.snapshot import RefSnapshot, branch_of_remote_ref
from git_mem.git import gitbutler, siblings
from git_mem.git.repository import REMOTES
from git_mem.store import checkpoints, dead_end_lines, lines
from git_mem.workspace import Workspace


def find(workspace: Workspace, snapshot: RefSnapshot) -> tuple[int, ...]:
    """Those that were deleted, and those that changed no code and are no longer checked out.

    This is quick, and proves nothing. `fates` says which of them really went nowhere.
    """
    store = workspace.store
    # A deleted branch whose remote one lives on is waiting for review.
    pushed = {branch_of_remote_ref(ref) for ref in snapshot.refs if ref.startswith(REMOTES)}
    gone = dead_end_lines.gone(store, workspace.project)
    found = [line_id for line_id, name in gone.items() if name not in pushed]
    if found:
        # What a teammate shared of a branch is for that branch alone, until it lands.
        received = {line.id for line in lines.received(store, workspace.project)}
        shared = checkpoints.latest(store, received.intersection(found), remote=True)
        found = [line_id for line_id in found if line_id not in shared]
    idle = dead_end_lines.without_changes(store, workspace.clone.id)
    if idle:
        in_use = {worktree.branch() for worktree in siblings.of(workspace.repo)}
        for line_id, name in idle.items():
            if name not in in_use and not gitbutler.is_workspace(name):
                found.append(line_id)
    living_on = live_lines.with_live_offshoots(store, found)
    living_on.update(live_lines.holding(store, found, (workspace.repo, snapshot)))
    living_on |= live_lines.partly_held(store, set(found) - living_on, (workspace.repo, snapshot))
    # What is left of a branch that was merged, wholly or in part, is no dead end.
    return tuple(
        line_id
        for line_id in found
        if line_id not in living_on and not checkpoints.landings(store, line_id)
    )
