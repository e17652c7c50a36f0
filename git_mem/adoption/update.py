"""One pass of the reconcile, from what was seen last time to what is there now."""

from git_mem import staleness
from git_mem.adoption import commit_memories, squashes
from git_mem.adoption.apply import apply_landings
from git_mem.adoption.detect import LandingDetector
from git_mem.adoption.outcome import Outcome
from git_mem.adoption.record_tips import TipRecorder
from git_mem.adoption.snapshot import RefSnapshot
from git_mem.adoption.track_lines import LineTracker
from git_mem.adoption.trunk import movement
from git_mem.store import checkpoints, projects
from git_mem.workspace import Workspace


def update(
    workspace: Workspace,
    before: RefSnapshot | None,
    now: RefSnapshot,
    *,
    wanted: str | None,
    thorough: bool,
    deadline: float,
) -> tuple[RefSnapshot, Outcome]:
    """Returns `now` with the marks that were made. Call it in a transaction."""
    store = workspace.store
    project = workspace.project
    if now.remote and (not project.remote or (before and before.remote != now.remote)):
        projects.set_remote(store, project, now.remote)

    moved = movement(workspace, before, now)
    checkpoints.follow_rewrites(store, moved.successors)
    commit_memories.follow_trunks_losses(workspace, moved)
    squashed = squashes.finish(workspace)

    recorder = TipRecorder(workspace, before, now)
    tracker = LineTracker(workspace, before, now, recorder)
    tracker.follow(wanted, moved)

    detector = LandingDetector(workspace, now.trunk_tips, deadline, thorough=thorough)
    to_recheck = [*recorder.to_recheck, *squashed]
    if before is None:
        to_recheck += [found.id for found in checkpoints.unjudged(store, project)]
    changed = detector.detect(moved, to_recheck)

    commit_memories.complete_landed(workspace, changed)
    affected = checkpoints.with_merged(store, [found.id for found in changed])
    changes = apply_landings(workspace, {found.line_id for found in affected})
    commit_memories.record_on_trunk(workspace, now.trunk, moved.history.kept)
    if before and before.trunk_tips != now.trunk_tips:
        staleness.follow(workspace, moved.history.steps, moved.undone)

    outcome = Outcome(changes, moved=True, unfinished=detector.unfinished)
    return now._replace(markers=tracker.markers), outcome
