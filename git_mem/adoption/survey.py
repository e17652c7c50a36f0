"""One pass of the reconcile, from what was seen last time to what is there now."""

from dataclasses import replace

from git_mem import staleness
from git_mem.adoption import commit_memories, squashes
from git_mem.adoption.checkpointing import Checkpointer
from git_mem.adoption.following import Follower
from git_mem.adoption.judging import Judge
from git_mem.adoption.outcome import Outcome
from git_mem.adoption.settling import settle
from git_mem.adoption.sight import Sight
from git_mem.adoption.trunk import movement
from git_mem.store import checkpoints, projects
from git_mem.workspace import Workspace


def survey(
    workspace: Workspace,
    before: Sight | None,
    now: Sight,
    *,
    wanted: str | None,
    thorough: bool,
    deadline: float,
) -> tuple[Sight, Outcome]:
    """Returns `now` with the marks that were made. Call it in a transaction."""
    store, project = workspace.store, workspace.project
    if now.remote and (not project.remote or (before and before.remote != now.remote)):
        projects.set_remote(store, project, now.remote)

    moved = movement(workspace, before, now)
    checkpoints.follow_rewrites(store, moved.successors)
    commit_memories.follow_trunks_losses(workspace, moved)
    squashed = squashes.finish(workspace)

    checkpointer = Checkpointer(workspace, before, now)
    follower = Follower(workspace, before, now, checkpointer)
    follower.follow(wanted, moved)

    judge = Judge(workspace, now.trunk_tips, deadline, thorough=thorough)
    doubtful = [*checkpointer.late, *squashed]
    if before is None:
        doubtful += [found.id for found in checkpoints.unjudged(store, project)]
    changed = judge.judge(moved, doubtful)

    commit_memories.complete_landed(workspace, changed)
    affected = checkpoints.with_cargo(store, [found.id for found in changed])
    changes = settle(workspace, {found.line_id for found in affected})
    commit_memories.record_on_trunk(workspace, now.trunk, moved.history.kept)
    if before and before.trunk_tips != now.trunk_tips:
        staleness.follow(workspace, moved.history.steps, moved.undone)

    outcome = Outcome(changes, moved=True, unfinished=judge.unfinished)
    return replace(now, markers=follower.markers), outcome
