"""Watching a local `git merge --squash` from its start to the commit that ends it.

This is the only evidence for a squash whose conflicts were resolved by hand.
"""

import json
from collections.abc import Sequence

from git_mem.git import history
from git_mem.git.history import Commit
from git_mem.git.repository import Repository
from git_mem.store import checkpoints, reconcile_state
from git_mem.workspace import Workspace


def begin(workspace: Workspace, tips: Sequence[str]) -> None:
    """Note that the work of `tips` has just been put in this worktree's index."""
    repo, store = workspace.repo, workspace.store
    if not (head := repo.resolve()):
        return
    earlier = reconcile_state.open_squash(store, repo.git_dir)
    details = {
        "tips": [*(json.loads(earlier[1])["tips"] if earlier else []), *tips],
        "paths": sorted(history.staged(repo)),
        "conflicts": sorted(history.unmerged_paths(repo)),
        "reflog": history.reflog(repo, "HEAD", 1),
    }
    reconcile_state.begin_squash(store, repo.git_dir, head, json.dumps(details))


def finish(workspace: Workspace) -> list[int]:
    """If a squash here has ended in a commit, record that on its checkpoints, and return them."""
    repo, store = workspace.repo, workspace.store
    if not (pending := reconcile_state.open_squash(store, repo.git_dir)):
        return []
    began_at, details, head = pending[0], json.loads(pending[1]), repo.resolve()
    paths = set(details["paths"])
    if head == began_at and paths & history.staged(repo).keys():
        return []
    reconcile_state.end_squash(store, repo.git_dir)
    made = history.commits(repo, filter(None, [head]), [began_at], limit=1)
    if not made or made[0].parents != (began_at,) or not paths & made[0].changes.keys():
        return []
    # `git reset` abandons a squash without running any hook, but leaves a reflog entry.
    if [list(entry) for entry in history.reflog(repo, "HEAD", 2)[1:]] != details["reflog"]:
        return []
    if _is_partial(repo, paths.difference(details["conflicts"]), made[0]):
        return []
    squashed = [found.id for found in checkpoints.at(store, workspace.project, details["tips"])]
    for number in squashed:
        checkpoints.set_squashed_as(store, number, made[0].oid)
    return squashed


def _is_partial(repo: Repository, merged_cleanly: set[str], made: Commit) -> bool:
    """A stray file may be taken out of a squash, but not half of it, and none kept for later."""
    left_out = merged_cleanly - made.changes.keys()
    return bool(left_out) and (
        2 * len(left_out) >= len(merged_cleanly) or not left_out.isdisjoint(history.staged(repo))
    )
