"""Worktrees for agents, under `.claude/worktrees/` in the main checkout."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from git_mem.api import values
from git_mem.errors import GitError
from git_mem.workspace import Workspace
from git_mem.worktrees import creation, in_use, removal
from git_mem.worktrees.folder import WorktreeFolder

__all__ = ["Lease", "temporary"]


@dataclass
class Lease:
    """A worktree that is lent for the length of a `with` block."""

    name: str
    path: str
    branch: str  # after the block: the one that has its work
    kept: str | None = None  # after the block: why it was not removed
    memories: int = 0  # after the block: how many were made there


@contextmanager
def temporary(
    name: str | None = None,
    *,
    folder: str | os.PathLike[str] | None = None,
    base: str | None = None,
    sparse: values.Texts = (),
    pr: int | None = None,
) -> Iterator[Lease]:
    """A new worktree of the repository around `folder`, removed afterwards unless it holds work."""
    sparse = values.strings("sparse", sparse)
    with closing(Workspace.open(os.fspath(folder) if folder else None)) as workspace:
        worktree_folder = WorktreeFolder.of(workspace)
        # Held from its making until it is in use, so that no prune comes between.
        with worktree_folder.lock:
            made = creation.add(workspace, worktree_folder, name, base=base, sparse=sparse, pr=pr)
            claim = in_use.claim(made.path)
        lease = Lease(made.name, made.path, made.branch)
        try:
            yield lease
        finally:
            with worktree_folder.lock:
                claim.release()
                try:
                    decision = removal.give_back(worktree_folder, made)
                    if decision:
                        lease.kept = decision.kept
                        lease.memories = decision.worktree.memories
                        lease.branch = decision.worktree.branch or lease.branch
                except GitError as error:
                    lease.kept = str(error)
