"""Removing worktrees, without losing work."""

import os
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

from git_mem.errors import GitError, InputError, NotFoundError
from git_mem.git import worktrees
from git_mem.text import count
from git_mem.worktrees import usage
from git_mem.worktrees.inspecting import NO_COMMITS, UNLANDED, Inspector, Worktree
from git_mem.worktrees.making import Made
from git_mem.worktrees.yard import Yard, branch_for

_DAY = 86_400
_NOT_LANDED = "its commits have not landed"


@dataclass(frozen=True)
class Decision:
    worktree: Worktree
    kept: str | None = None  # why it stays; None if it is removed, or would be
    kept_branch: str | None = None  # its branch, if that stays for its unlanded commits

    def as_json(self) -> dict[str, object]:
        verdict = {"removed": not self.kept, "reason": self.kept, "kept_branch": self.kept_branch}
        return self.worktree.as_json() | verdict


def obstacle(tree: Worktree) -> str | None:
    """What speaks against removing a worktree, if anything."""
    reasons = (
        tree.locked and "it is locked",
        tree.in_use and "it is in use",
        tree.changes and f"it has {count(tree.changes, 'uncommitted file')}",
        tree.unfinished and "a rebase, merge or bisection is under way in it",
        tree.state == UNLANDED and _NOT_LANDED,
    )
    return next((reason for reason in reasons if isinstance(reason, str)), None)


def remove(yard: Yard, name: str, *, force: bool = False) -> Decision:
    """Remove a worktree by name or path. A branch with unlanded commits always stays."""
    with yard.lock:
        inspector = Inspector(yard)
        tree = _named(yard, inspector, name)
        if tree.locked:
            raise InputError(f"{tree.name} is locked; run `git worktree unlock {tree.path}` first")
        at_risk = replace(tree, state=NO_COMMITS) if tree.branch else tree
        if not force and (reason := _obstacle(inspector, at_risk)):
            raise InputError(f"{tree.name} stays, because {reason}; pass --force to discard it")
        return _take_down(yard, inspector, tree, force=force)


def prune(yard: Yard, days: float, *, dry_run: bool = False) -> Iterator[Decision]:
    """Decide on each temporary worktree, and remove the idle ones that hold nothing."""
    with yard.lock:
        inspector, busy = Inspector(yard, thorough=True), usage.working_folders()
        for entry in inspector.entries:
            if not (tree := inspector.inspect(entry, busy)).temporary:
                continue
            reason = _obstacle(inspector, tree)
            if not (reason or tree.missing) and days * _DAY > _idle_seconds(tree):
                reason = f"it was used within {days:g} day{'s' * (days != 1)}"
            if reason or dry_run:
                yield Decision(tree, reason)
                continue
            try:
                yield _take_down(yard, inspector, tree)
            except GitError as error:
                yield Decision(tree, str(error))
            # The branch that went may have been all that held another worktree's commits.
            inspector = Inspector(yard)


def give_back(yard: Yard, made: Made) -> Decision | None:
    """Remove a lent worktree unless it holds work. None if it is gone already."""
    inspector = Inspector(yard)
    if not (entry := next((e for e in inspector.entries if e.path == made.path), None)):
        return None
    tree = inspector.inspect(entry)
    if tree.head == made.start:
        tree = replace(tree, state=NO_COMMITS)
    if reason := _obstacle(inspector, tree):
        return Decision(tree, reason)
    # The borrower committed, then checked out something else: that is work all the same.
    has_moved = inspector.branch_tip(made.branch) not in (None, tree.head, made.start)
    if has_moved and inspector.branch_state(made.branch) == UNLANDED:
        return Decision(replace(tree, branch=made.branch), _NOT_LANDED)
    return _take_down(yard, inspector, tree, start=made.start)


def _named(yard: Yard, inspector: Inspector, name: str) -> Worktree:
    paths = (os.path.join(yard.folder, name), os.path.realpath(name))
    found = [entry for path in paths for entry in inspector.entries if entry.path == path][:1]
    found = found or [entry for entry in inspector.entries if os.path.basename(entry.path) == name]
    if len(found) > 1:
        raise InputError(f"several worktrees are called {name!r}; give the path of one")
    if not found:
        raise NotFoundError(f"there is no worktree {name!r}; see `git mem worktree list`")
    return inspector.inspect(found[0])


def _obstacle(inspector: Inspector, tree: Worktree) -> str | None:
    # An inner worktree is ignored, so git would delete it unasked.
    inner = [e for e in inspector.entries if usage.is_inside(os.path.dirname(e.path), tree.path)]
    return obstacle(tree) or (f"it contains the worktree {inner[0].path}" if inner else None)


def _idle_seconds(tree: Worktree) -> float:
    return max(time.time() - os.path.getmtime(tree.path), 0)


def _take_down(
    yard: Yard,
    inspector: Inspector,
    tree: Worktree,
    *,
    force: bool = False,
    start: str | None = None,
) -> Decision:
    """Only the branch that was made for it goes too, if landed or still at its `start`."""
    main, branch = yard.workspace.repo, branch_for(tree.name)
    worktrees.remove(main, tree.path, force=force)
    yard.tidy()
    tip = inspector.branch_tip(branch)
    if not tip or any(e.branch == branch and e.path != tree.path for e in inspector.entries):
        return Decision(tree)
    if tip != start and inspector.branch_state(branch) == UNLANDED:
        return Decision(tree, kept_branch=branch)
    # This rewrites git's config, as hooks elsewhere do while they hold the store's lock.
    with yard.workspace.store.transaction():
        worktrees.delete_branch(main, branch)
    return Decision(tree)
