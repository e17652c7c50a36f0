"""Worktrees for agents, under `.claude/worktrees/` in the main checkout."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass

from git_mem.errors import GitError
from git_mem.workspace import Workspace
from git_mem.worktrees import making, removing, usage
from git_mem.worktrees.yard import Yard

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
    folder: str | None = None,
    base: str | None = None,
    sparse: Sequence[str] = (),
    pr: int | None = None,
) -> Iterator[Lease]:
    """A new worktree of the repository around `folder`, removed afterwards unless it holds work."""
    workspace = Workspace.open(folder)
    with closing(workspace.store):
        yard = Yard.of(workspace)
        # Held from its making until it is in use, so that no prune comes between.
        with yard.lock:
            made = making.add(workspace, yard, name, base=base, sparse=sparse, pr=pr)
            claim = usage.claim(made.path)
        lease = Lease(made.name, made.path, made.branch)
        try:
            yield lease
        finally:
            with yard.lock:
                claim.release()
                try:
                    if decision := removing.give_back(yard, made):
                        lease.kept, lease.memories = decision.kept, decision.worktree.memories
                        lease.branch = decision.worktree.branch or lease.branch
                except GitError as error:
                    lease.kept = str(error)
