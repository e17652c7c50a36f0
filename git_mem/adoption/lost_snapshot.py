"""Working out where a clone's refs stood at the last reconcile, when that record cannot be read.

Starting afresh would miss whatever the trunk has reverted or lost since. It would also compare old
checkpoints with the trunk's whole past, and take a branch of backports for one that has landed.
"""

from git_mem import dates
from git_mem.adoption.snapshot import RefSnapshot
from git_mem.adoption.trunk import MOST_COMMITS, recorded_commits
from git_mem.frozen import replace
from git_mem.git import history
from git_mem.git.repository import HEADS
from git_mem.store import lines
from git_mem.workspace import Workspace


def rebuild(workspace: Workspace, now: RefSnapshot) -> RefSnapshot | None:
    """None if the store holds no trace of an earlier reconcile."""
    tips = _earlier_trunk_tips(workspace, now)
    if not tips:
        return None
    # Which ref had which tip is unknown, and does not matter.
    refs = {f"trunk/{tip}": tip for tip in sorted(tips)}
    trunk_refs = list(refs)
    for line in lines.alive(workspace.store, workspace.clone.id):
        if line.tip and not line.worktree:
            refs[HEADS + line.name] = line.tip
    return replace(now, refs=refs, trunk_refs=trunk_refs)


def _earlier_trunk_tips(workspace: Workspace, now: RefSnapshot) -> set[str]:
    """The newest commits that the trunk is known to have had, whether or not it has them still."""
    repo = workspace.repo
    on_trunk = history.reachable(repo, now.trunk_tips, [])
    recorded = recorded_commits(workspace, dropped_too=False)
    tips: set[str] = set()

    kept = (recorded | _tips_from_reflog(workspace, now)) & on_trunk
    if kept:
        gained = history.commits(repo, now.trunk_tips, kept, limit=MOST_COMMITS)
        tips.update(now.trunk_tips)
        for commit in gained:
            tips.update(commit.parents)
        tips -= {commit.oid for commit in gained}

    # Beyond a shallow clone's boundary, "not an ancestor" only means unknown.
    if not repo.is_shallow:
        lost = recorded - on_trunk
        for commit in history.commits(repo, lost, now.trunk_tips, limit=MOST_COMMITS):
            lost.difference_update(commit.parents)
        tips |= lost
    return tips


def _tips_from_reflog(workspace: Workspace, now: RefSnapshot) -> set[str]:
    """Where the trunk stood when a reconcile last made a line.

    After `init --no-history`, the commits that the trunk had by then have left no other trace.
    """
    every = lines.of_project(workspace.store, workspace.project)
    times = [line.created_at for line in every if line.clone_id == workspace.clone.id]
    if not times:
        return set()
    # A reflog counts whole seconds, so a move in that same second may have come afterwards.
    moment = int(dates.local(max(times)).timestamp()) - 1
    tips = set()
    for ref in now.trunk_refs:
        tip = workspace.repo.resolve(f"{ref}@{{{moment}}}")
        if tip:
            tips.add(tip)
    return tips
