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
    store, repo = workspace.store, workspace.repo
    seen = reconcile_state.seen(store, workspace.clone.id)
    refs = repo.refs()
    snapshot = RefSnapshot.of(repo, workspace.settings, refs)
    if seen == snapshot.dump() and not thorough and _is_settled_here(workspace, snapshot, wanted):
        return snapshot, Outcome()

    from git_mem.adoption.update import update

    with store.transaction():
        # Another process may have reconciled, and marked a branch, before the lock was ours.
        latest, settings = reconcile_state.seen(store, workspace.clone.id), repo.settings()
        snapshot = RefSnapshot.of(repo, settings, refs if latest == seen else repo.refs())
        snapshot, outcome = update(
            workspace.with_settings(settings),
            RefSnapshot.load(latest) if latest else None,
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


def _is_settled_here(workspace: Workspace, snapshot: RefSnapshot, wanted: str | None) -> bool:
    """Whether nothing that belongs to this worktree alone needs a look."""
    store, repo = workspace.store, workspace.repo
    if reconcile_state.open_squash(store, repo.git_dir):
        return False
    if uid := markers.of_worktree(repo.git_dir):
        line = lines.with_uid(store, uid)
        return line is not None and not repo.branch() and line.tip == repo.resolve()
    return wanted in (None, snapshot.trunk) or wanted in snapshot.markers
