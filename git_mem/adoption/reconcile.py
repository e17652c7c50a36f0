"""Bringing the store up to date with a repository. Hooks and reads are only triggers for this."""

import time

from git_mem import background
from git_mem.adoption import markers
from git_mem.adoption.budget import Budget, Postponed
from git_mem.adoption.outcome import Outcome
from git_mem.adoption.snapshot import RefSnapshot
from git_mem.git.repository import HEADS
from git_mem.store import lines, reconcile_state
from git_mem.store.database import PATIENT_SECONDS
from git_mem.workspace import Workspace

# How long a reconcile goes on, and so holds the write lock, before the worker takes over.
SLICE_SECONDS = 0.5


def reconcile(
    workspace: Workspace,
    *,
    wanted: str | None = None,
    thorough: bool = False,
    seconds: float | None = None,
    for_reader: bool = False,
) -> tuple[RefSnapshot, Outcome]:
    """Follow every ref that has moved, and adopt or withdraw memories. Idempotent.

    `wanted` is a branch, or DETACHED for this worktree's detached one, that needs a line even if it
    has no commit yet. `thorough` also takes on all kinds of work that earlier runs postponed.

    A hook gives the `seconds` that it can spare. The current branch is followed whatever they are,
    and what does not fit is left to the worker. Without them, a pull of any size is read.

    `for_reader`, it does not wait for the write lock merely to record other branches' moves.
    """
    store = workspace.store
    repo = workspace.repo
    seen = reconcile_state.seen(store, workspace.clone.id)
    postponed = Postponed.load(workspace)
    refs = repo.refs()
    snapshot = RefSnapshot.of(repo, workspace.settings, refs)
    is_due = thorough or _must_resume(workspace, postponed, wanted, seconds)
    if seen == snapshot.dump() and not is_due and _is_settled_here(workspace, snapshot, wanted):
        return snapshot, Outcome()

    from git_mem.adoption import postponed_commits
    from git_mem.adoption.trunk import notice_renames
    from git_mem.adoption.update import read_movement, update

    # The trunk's new commits are read before the write lock is taken.
    started = time.monotonic()
    before = _previous(workspace, seen, snapshot)
    if notice_renames(workspace, before, refs):
        workspace = workspace.with_settings(repo.settings())
        snapshot = RefSnapshot.of(repo, workspace.settings, refs)
    moved = read_movement(workspace, before, snapshot, postponed, seconds)
    was_read_for = (seen, postponed.trunk_since, snapshot.trunk_tips)
    allowed = SLICE_SECONDS
    if seconds is not None:
        allowed = seconds - (time.monotonic() - started)
    is_elsewhere = for_reader and before is not None and _is_same_here(workspace, before, snapshot)
    with store.short_timeout(0 if is_elsewhere else PATIENT_SECONDS), store.transaction():
        budget = Budget(allowed, thorough=thorough)
        # Another process may have reconciled, and marked a branch, before the lock was ours.
        latest = reconcile_state.seen(store, workspace.clone.id)
        postponed = Postponed.load(workspace)
        if latest != seen:
            refs = repo.refs()
        if latest != seen or not (before and before.differs_only_in_tips(snapshot)):
            workspace = workspace.with_settings(repo.settings())
            snapshot = RefSnapshot.of(repo, workspace.settings, refs)
        if was_read_for != (latest, postponed.trunk_since, snapshot.trunk_tips):
            before = _previous(workspace, latest, snapshot)
            moved = read_movement(workspace, before, snapshot, postponed, seconds)
        went_back = _begin_recovery(workspace, snapshot)
        snapshot, outcome = update(
            workspace, before, snapshot, moved, wanted=wanted, budget=budget, postponed=postponed
        )
        postponed.save(workspace)
        reconcile_state.set_seen(store, workspace.clone.id, snapshot.dump())
    if went_back:
        outcome = _recover(workspace, snapshot, outcome, in_hook=seconds is not None)
    if thorough and postponed.commits:
        postponed_commits.record_slice(workspace, snapshot)
    if outcome.unfinished and not (thorough or store.is_dry_run):
        background.wake(store.home, workspace.clone.folder)
    return snapshot, outcome


def has_postponed_work(workspace: Workspace) -> bool:
    from git_mem.store import checkpoints

    if Postponed.load(workspace) or reconcile_state.went_back(workspace.store, workspace.clone.id):
        return True
    return bool(checkpoints.backlog(workspace.store, workspace.project, workspace.clone.id))


def reconcile_fully(workspace: Workspace) -> tuple[RefSnapshot, Outcome]:
    """`reconcile` until nothing is left, letting other writers in between slices."""
    from git_mem.store import slices

    snapshot, outcome = reconcile(workspace, thorough=True)
    changes = outcome.changes
    while outcome.unfinished:
        slices.give_way()
        snapshot, outcome = reconcile(workspace, thorough=True)
        changes += outcome.changes
    return snapshot, Outcome(changes, moved=True)


def _begin_recovery(workspace: Workspace, snapshot: RefSnapshot) -> bool:
    """Returns False, unless the store has gone back to an older copy."""
    if not reconcile_state.went_back(workspace.store, workspace.clone.id):
        return False

    from git_mem.adoption import recovery

    recovery.claim_lines(workspace, snapshot)
    return True


def _recover(
    workspace: Workspace, snapshot: RefSnapshot, so_far: Outcome, *, in_hook: bool
) -> Outcome:
    if in_hook:  # which has no time for it, and wakes the worker
        return Outcome(so_far.changes, moved=True, unfinished=True)

    from git_mem.adoption import recovery

    more = recovery.rework(workspace, snapshot, SLICE_SECONDS)
    unfinished = so_far.unfinished or more.unfinished
    return Outcome(so_far.changes + more.changes, moved=True, unfinished=unfinished)


def _must_resume(
    workspace: Workspace, postponed: Postponed, wanted: str | None, seconds: float | None
) -> bool:
    """A command does its share of what was postponed. A hook does only the branch in hand."""
    if seconds is None:
        went_back = reconcile_state.went_back(workspace.store, workspace.clone.id)
        return bool(postponed.refs or postponed.trunk_since or went_back)
    if not postponed.refs:
        return False
    return any(f"{HEADS}{name}" in postponed.refs for name in (wanted, workspace.repo.branch()))


def _previous(workspace: Workspace, seen: str | None, now: RefSnapshot) -> RefSnapshot | None:
    """The snapshot that the last reconcile left; None if this is the first."""
    if seen is None:
        return None
    snapshot = RefSnapshot.load(seen)
    if snapshot:
        return snapshot

    from git_mem.adoption import lost_snapshot

    return lost_snapshot.rebuild(workspace, now)


def _is_same_here(workspace: Workspace, before: RefSnapshot, now: RefSnapshot) -> bool:
    own = f"{HEADS}{workspace.repo.branch()}"
    return before.trunk_tips == now.trunk_tips and before.refs.get(own) == now.refs.get(own)


def _is_settled_here(workspace: Workspace, snapshot: RefSnapshot, wanted: str | None) -> bool:
    """Whether nothing that belongs to this worktree alone needs a look."""
    store = workspace.store
    repo = workspace.repo
    if reconcile_state.open_squash(store, repo.git_dir):
        return False
    uid = markers.of_worktree(repo.git_dir)
    if uid:
        line = lines.with_uid(store, uid)
        return line is not None and not repo.branch() and line.tip == repo.resolve()
    return wanted in (None, snapshot.trunk) or wanted in snapshot.markers
