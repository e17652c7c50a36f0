"""Watching a local `git merge --squash` from its start to the commit that ends it.

This is the only evidence for a squash whose conflicts were resolved by hand.
"""

from __future__ import annotations

import json
from collections.abc import Sequence

from git_mem.git import history
from git_mem.git.history import Commit
from git_mem.git.repository import Repository
from git_mem.store import checkpoints, reconcile_state
from git_mem.workspace import Workspace


class _Squash:
    """What is noted when a squash begins."""

    def __init__(
        self, tips: list[str], paths: list[str], conflicts: list[str], reflog: list[list[str]]
    ) -> None:
        self.tips = tips
        self.paths = paths  # those that it staged
        self.conflicts = conflicts
        self.reflog = reflog  # HEAD's latest entry, if it keeps a log

    @classmethod
    def load(cls, text: str) -> _Squash | None:
        """What `dump` wrote; None if `text` is anything else."""
        try:
            stored = json.loads(text)
            squash = cls(stored["tips"], stored["paths"], stored["conflicts"], stored["reflog"])
        except (ValueError, KeyError, TypeError):
            return None
        for names in (squash.tips, squash.paths, squash.conflicts):
            if not (isinstance(names, list) and all(isinstance(name, str) for name in names)):
                return None
        return squash

    def dump(self) -> str:
        stored = {
            "tips": self.tips,
            "paths": self.paths,
            "conflicts": self.conflicts,
            "reflog": self.reflog,
        }
        return json.dumps(stored)


def begin(workspace: Workspace, tips: Sequence[str]) -> None:
    """Note that the work of `tips` has just been put in this worktree's index."""
    repo = workspace.repo
    head = repo.resolve()
    if not head:
        return
    pending = reconcile_state.open_squash(workspace.store, repo.git_dir)
    earlier = _Squash.load(pending[1]) if pending else None
    earlier_tips = earlier.tips if earlier else []
    squash = _Squash(
        tips=[*earlier_tips, *tips],
        paths=sorted(history.staged(repo)),
        conflicts=sorted(history.unmerged_paths(repo)),
        reflog=_head_reflog(repo, 1),
    )
    reconcile_state.begin_squash(workspace.store, repo.git_dir, head, squash.dump())


def finish(workspace: Workspace) -> list[int]:
    """If a squash here has ended in a commit, record that on its checkpoints, and return them."""
    repo = workspace.repo
    store = workspace.store
    pending = reconcile_state.open_squash(store, repo.git_dir)
    if not pending:
        return []
    began_at, details = pending
    squash = _Squash.load(details)
    head = repo.resolve()
    if squash and head == began_at and history.staged(repo).keys() & squash.paths:
        return []
    reconcile_state.end_squash(store, repo.git_dir)
    # Without its details, a squash is still found by its content, as one made elsewhere is.
    if not (squash and head and _ended_in(repo, squash, began_at, head)):
        return []
    squashed = [found.id for found in checkpoints.at(store, workspace.project, squash.tips)]
    for number in squashed:
        checkpoints.set_squashed_as(store, number, head)
    return squashed


def _ended_in(repo: Repository, squash: _Squash, began_at: str, head: str) -> bool:
    found = history.commits(repo, [head], [began_at], limit=1)
    if not found:
        return False
    made = found[0]
    if made.parents != (began_at,) or made.changes.keys().isdisjoint(squash.paths):
        return False
    # `git reset` abandons a squash without running any hook, but leaves a reflog entry.
    if _head_reflog(repo, 2)[1:] != squash.reflog:
        return False
    return not _is_partial(repo, set(squash.paths) - set(squash.conflicts), made)


def _head_reflog(repo: Repository, limit: int) -> list[list[str]]:
    """As lists, which is how JSON gives the entries back."""
    return [list(entry) for entry in history.reflog(repo, "HEAD", limit)]


def _is_partial(repo: Repository, merged_cleanly: set[str], made: Commit) -> bool:
    """A stray file may be taken out of a squash, but not half of it, and none kept for later."""
    left_out = merged_cleanly - made.changes.keys()
    if not left_out:
        return False
    return 2 * len(left_out) >= len(merged_cleanly) or not left_out.isdisjoint(history.staged(repo))
