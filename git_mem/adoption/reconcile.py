"""Bringing the store up to date with a repository. Hooks and reads are only triggers for this."""

import time

from git_mem import background
from git_mem.adoption import markers
from git_mem.adoption.outcome import Outcome
from git_mem.adoption.sight import Sight
from git_mem.store import lines, watermarks
from git_mem.workspace import Workspace

# How long costly comparisons may go on before the rest is left to the worker.
_BUDGET_SECONDS = 0.5


def reconcile(
    workspace: Workspace, *, wanted: str | None = None, thorough: bool = False
) -> tuple[Sight, Outcome]:
    """Follow every ref that has moved, and adopt or withdraw memories. Idempotent.

    `wanted` is a branch, or DETACHED for this worktree's detached one, that needs a line even if it
    has no commit yet. `thorough` also takes on work that earlier runs postponed.
    """
    store, repo = workspace.store, workspace.repo
    seen = watermarks.seen(store, workspace.clone.id)
    refs = repo.refs()
    sight = Sight.of(repo, workspace.settings, refs)
    if seen == sight.dump() and not thorough and _is_settled_here(workspace, sight, wanted):
        return sight, Outcome()

    from git_mem.adoption.survey import survey

    with store.transaction():
        # Another process may have reconciled, and marked a branch, before the lock was ours.
        latest, settings = watermarks.seen(store, workspace.clone.id), repo.settings()
        sight = Sight.of(repo, settings, refs if latest == seen else repo.refs())
        sight, outcome = survey(
            workspace.with_settings(settings),
            Sight.load(latest) if latest else None,
            sight,
            wanted=wanted,
            thorough=thorough,
            deadline=time.monotonic() + _BUDGET_SECONDS,
        )
        watermarks.set_seen(store, workspace.clone.id, sight.dump())
    if outcome.unfinished and not (thorough or store.rehearsing):
        background.wake(store.home, workspace.clone.folder)
    return sight, outcome


def reconcile_fully(workspace: Workspace) -> tuple[Sight, Outcome]:
    """`reconcile` until nothing is left, letting other writers in between slices."""
    sight, outcome = reconcile(workspace, thorough=True)
    changes = outcome.changes
    while outcome.unfinished:
        time.sleep(0.1)
        sight, outcome = reconcile(workspace, thorough=True)
        changes += outcome.changes
    return sight, Outcome(changes, moved=True)


def _is_settled_here(workspace: Workspace, sight: Sight, wanted: str | None) -> bool:
    """Whether nothing that belongs to this worktree alone needs a look."""
    store, repo = workspace.store, workspace.repo
    if watermarks.open_squash(store, repo.git_dir):
        return False
    if uid := markers.of_worktree(repo.git_dir):
        line = lines.with_uid(store, uid)
        return line is not None and not repo.branch() and line.tip == repo.resolve()
    return wanted in (None, sight.trunk) or wanted in sight.markers
