"""One pass of the reconcile, from what was seen last time to what is there now."""

from git_mem.adoption import commit_memories, postponed_commits, squashes, uncommitted
from git_mem.adoption.apply import apply_landings
from git_mem.adoption.budget import Budget, Postponed
from git_mem.adoption.detect import LandingDetector
from git_mem.adoption.first_parent import History
from git_mem.adoption.outcome import Outcome
from git_mem.adoption.record_tips import TipRecorder
from git_mem.adoption.snapshot import RefSnapshot
from git_mem.adoption.track_lines import LineTracker
from git_mem.adoption.trunk import (
    MOST_COMMITS,
    Movement,
    follow_new_trunk,
    movement,
    take_in_history,
)
from git_mem.frozen import replace
from git_mem.git import history
from git_mem.git.history import Commit
from git_mem.git.process import GitTimeoutError
from git_mem.staleness import following
from git_mem.store import checkpoints, lines, projects, reconcile_state
from git_mem.workspace import Workspace

_COMMITS_A_SECOND = 1_000
_FEW_COMMITS = 100
# A busy machine can hold up even a small read, which is still worth the wait.
_PATIENCE = 4
_LEAST_PATIENCE_SECONDS = 0.4


def read_movement(
    workspace: Workspace,
    before: RefSnapshot | None,
    now: RefSnapshot,
    postponed: Postponed,
    seconds: float | None,
) -> Movement | None:
    """How the trunk has moved since it was last read; None if that is too much for `seconds`."""
    if seconds is None:
        return movement(workspace, RefSnapshot.load(postponed.trunk_since) or before, now)
    if postponed.trunk_since:
        return None
    patience = max(_PATIENCE * seconds, _LEAST_PATIENCE_SECONDS)
    hurried = replace(workspace, repo=workspace.repo.with_timeout(patience))
    try:
        moved = movement(hurried, before, now)
    except GitTimeoutError:
        return None
    if len(moved.history.commits) + len(moved.lost) > max(
        seconds * _COMMITS_A_SECOND, _FEW_COMMITS
    ):
        return None
    return moved


def update(
    workspace: Workspace,
    before: RefSnapshot | None,
    now: RefSnapshot,
    moved: Movement | None,
    *,
    wanted: str | None,
    budget: Budget,
    postponed: Postponed,
) -> tuple[RefSnapshot, Outcome]:
    """Returns `now` with the marks that were made, and revises `postponed`. Use a transaction.

    The steps go from facts to conclusions: what was rewritten, where each line stands, what has
    landed, whose memories follow, and last what is left to record of the trunk itself.
    """
    store = workspace.store
    project = workspace.project
    if now.remote and (not project.remote or (before and before.remote != now.remote)):
        projects.set_remote(store, project, now.remote)

    # With no time to read the trunk, it counts as unmoved, and the worker starts from `before`.
    is_trunk_read = moved is not None
    if moved is None:
        moved = Movement(History([], []))
        if before and not postponed.trunk_since:
            postponed.trunk_since = before.dump()
    else:
        postponed.trunk_since = ""

    # Rewrites come first, because every later step looks commits up by their present ids. A commit
    # that the trunk has lost must also be let go before a branch can claim it as its own.
    checkpoints.follow_rewrites(store, moved.successors)
    commit_memories.follow_trunks_losses(workspace, moved)
    # Before lines are followed: a squash into a branch is part of that branch's new checkpoint.
    squashed = squashes.finish(workspace)

    # The trunk takes its own edits first, or a branch that was cut afterwards could claim them.
    made_here = _made_here(moved.history, now)
    uncommitted.follow_onto_trunk(workspace, made_here)
    recorder = TipRecorder(workspace, before, now, budget, postponed)
    tracker = LineTracker(workspace, now, recorder)
    tracker.follow(wanted, moved)
    # After the local tips, since a remote one takes its place from the newest that it holds.
    if before and (before.remote_tips != now.remote_tips or recorder.overdue):
        from git_mem.adoption import remote_tips

        remote_tips.follow(workspace, before, now, recorder)

    # An edit that has left the worktree was either committed or thrown away. Only once every new
    # commit has taken its edits can the rest be called discarded.
    changes = uncommitted.adopt_committed_on_trunk(workspace, made_here)
    uncommitted.forget_discarded(workspace)
    # What is still being edited must await a later checkpoint, before any is found to have landed.
    uncommitted.hold_back(workspace)

    # Detection needs all the checkpoints: one fetch may bring a branch's last tip and its squash.
    detector = LandingDetector(workspace, now.trunk_tips, budget, tracker.current_line())
    to_recheck = [*recorder.to_recheck, *squashed, *take_in_history(workspace, before, now, moved)]
    if before is None:
        to_recheck += _left_by_other_clones(workspace)
        # `detect` leaves other clones' verdicts alone, and a new clone's trunk has not moved.
        detector.detect_reverts(_unseen_by_other_clones(workspace, now))
    changed = []
    if is_trunk_read:
        changed = detector.detect(moved, to_recheck)
    else:
        checkpoints.postpone(store, to_recheck, workspace.clone.id)

    # Commits that only the host had get their memories now, so as to be adopted with the others.
    commit_memories.complete_landed(workspace, changed)
    affected = checkpoints.with_merged(store, [found.id for found in changed])
    changes += apply_landings(workspace, {found.line_id for found in affected})
    changes += follow_new_trunk(workspace, before, now)

    # After adoption, or each merged commit would get a second memory beside its line's. This is
    # also the step that can best wait, so it has only the time that the others have left.
    postponed.commits = [oid for oid in postponed.commits if oid not in moved.lost]
    postponed.commits += postponed_commits.record_newest(
        workspace, now.trunk, moved.history.kept, budget
    )
    # Last, so that it covers the memories which have just joined the trunk.
    if moved.history.steps or moved.undone:
        following.follow(workspace, moved.history.steps, moved.undone)

    outcome = Outcome(changes, moved=True, unfinished=detector.unfinished or bool(postponed))
    return replace(now, markers=tracker.markers), outcome


def _made_here(gained: History, now: RefSnapshot) -> list[Commit]:
    """A commit that was fetched has none of this clone's uncommitted edits."""
    fetched = gained.ancestors(*now.remote_tips.values())
    return [step.commit for step in gained.steps if step.commit.oid not in fetched]


def _left_by_other_clones(workspace: Workspace) -> list[int]:
    """The undecided checkpoints, for a new clone to compare with what their own has not read."""
    store = workspace.store
    waiting = checkpoints.unjudged(store, workspace.project)
    for line in lines.with_ids(store, {found.line_id for found in waiting}):
        if line.clone_id in (None, workspace.clone.id):
            continue
        theirs = RefSnapshot.last_seen(store, line.clone_id or 0)
        if theirs and not reconcile_state.postponed(store, line.clone_id or 0):
            checkpoints.rule_out(store, line.id, theirs.trunk_tips)
    return [found.id for found in waiting]


def _unseen_by_other_clones(workspace: Workspace, now: RefSnapshot) -> History:
    known: list[str] = []
    for clone in projects.clones(workspace.store, workspace.project):
        theirs = RefSnapshot.last_seen(workspace.store, clone.id)
        if theirs:
            known += theirs.trunk_tips
    if not known:
        return History([], [])
    commits = history.commits(workspace.repo, now.trunk_tips, known, limit=MOST_COMMITS)
    return History(commits, now.trunk_tips)
