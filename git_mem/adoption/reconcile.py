"""Bringing the store up to date with a repository. Hooks and reads are only triggers for this."""

import time

from git_mem import background
from git_mem.adoption import markers
from git_mem.adoption.outcome import Outcome
from git_mem.adoption.snapshot import RefSnapshot
from git_mem.store import lines, reconcile_state
from git_mem.workspace import Workspace

# How long costly comparisons may go on before the rest is left to the worker.
_BUDGET_SECONDS = 0.5


def reconcile(
    workspace: Workspace, *, wanted: str | None = None, thorough: bool = False
) -> tuple[RefSnapshot, Outcome]:
    """Follow every ref that has moved, and adopt or withdraw memories. Idempotent.

    `wanted` is a branch, or DETACHED for this worktree's detached one, that needs a line even if it
    has no commit yet. `thorough` also takes on work that earlier runs postponed.
    """
    store = workspace.store
    repo = workspace.repo
    seen = reconcile_state.seen(store, workspace.clone.id)
    refs = repo.refs()
    snapshot = RefSnapshot.of(repo, workspace.settings, refs)
    if seen == snapshot.dump() and not thorough and _is_settled_here(workspace, snapshot, wanted):
        return snapshot, Outcome()

    from git_mem.adoption.update import update

    with store.transaction():
        # Another process may have reconciled, and marked a branch, before the lock was ours.
        latest = reconcile_state.seen(store, workspace.clone.id)
        settings = repo.settings()
        if latest != seen:
            refs = repo.refs()
        snapshot = RefSnapshot.of(repo, settings, refs)
        snapshot, outcome = update(
            workspace.with_settings(settings),
            _previous(workspace, latest, snapshot),
            snapshot,
            wanted=wanted,
            thorough=thorough,
            deadline=time.monotonic() + _BUDGET_SECONDS,
        )
        reconcile_state.set_seen(store, workspace.clone.id, snapshot.dump())
    if outcome.unfinished and not (thorough or store.is_dry_run):
        background.wake(store.home, workspace.clone.folder)
    return snapshot, outcome


def reconcile_fully(workspace: Workspace) -> tuple[RefSnapshot, Outcome]:
    """`reconcile` until nothing is left, letting other writers in between slices."""
    snapshot, outcome = reconcile(workspace, thorough=True)
    changes = outcome.changes
    while outcome.unfinished:
        time.sleep(0.1)
        snapshot, outcome = reconcile(workspace, thorough=True)
        changes += outcome.changes
    return snapshot, Outcome(changes, moved=True)


def _previous(workspace: Workspace, seen: str | None, now: RefSnapshot) -> RefSnapshot | None:
    """The snapshot that the last reconcile left; None if this is the first."""
    if seen is None:
        return None
    snapshot = RefSnapshot.load(seen)
    if snapshot:
        return snapshot

    from git_mem.adoption import lost_snapshot

    return lost_snapshot.rebuild(workspace, now)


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
