"""Removing worktrees, without losing work."""

import os
import time
from collections.abc import Iterator

from git_mem.errors import GitError, InputError, NotFoundError
from git_mem.frozen import Frozen, replace
from git_mem.git import worktrees
from git_mem.paths import real_path
from git_mem.text import count, one_line
from git_mem.worktrees import in_use
from git_mem.worktrees.creation import NewWorktree
from git_mem.worktrees.folder import WorktreeFolder, branch_for
from git_mem.worktrees.listing import NO_COMMITS, UNLANDED, WorktreeInspector, WorktreeStatus

_DAY = 86_400
_NOT_LANDED = "its commits have not landed"
_NOT_KNOWN = "its commits are not all known to be on the trunk"


class Decision(Frozen):
    worktree: WorktreeStatus
    kept: str | None = None  # why it stays; None if it is removed, or would be
    kept_branch: str | None = None  # its branch, if that stays for its unlanded commits
    has_failed: bool = False  # it should have gone, and git refused

    def as_json(self) -> dict[str, object]:
        return {
            **self.worktree.as_json(),
            "removed": not self.kept,
            "reason": self.kept,
            "kept_branch": self.kept_branch,
        }


def obstacle(tree: WorktreeStatus) -> str | None:
    """What speaks against removing a worktree, if anything."""
    if tree.locked:
        return "it is locked"
    if tree.in_use:
        return "it is in use"
    if tree.changes:
        return f"it has {count(tree.changes, 'uncommitted file')}"
    if tree.unfinished:
        return "a rebase, merge or bisection is under way in it"
    if tree.state == UNLANDED:
        return _NOT_LANDED if tree.standing == UNLANDED else _NOT_KNOWN
    return None


def remove(folder: WorktreeFolder, name: str, *, force: bool = False) -> Decision:
    """Remove a worktree by name or path. A branch with unlanded commits always stays."""
    with folder.lock:
        inspector = WorktreeInspector(folder)
        tree = _named(folder, inspector, name)
        if tree.locked:
            raise InputError(f"{tree.name} is locked; run `git worktree unlock {tree.path}` first")
        at_risk = replace(tree, state=NO_COMMITS) if tree.branch else tree
        reason = _reason_to_keep(inspector, at_risk)
        if reason and not force:
            raise InputError(f"{tree.name} stays, because {reason}; pass --force to discard it")
        return _delete(folder, inspector, tree, force=force)


def prune(folder: WorktreeFolder, days: float, *, dry_run: bool = False) -> Iterator[Decision]:
    """Decide on each temporary worktree, and remove the idle ones that hold nothing."""
    with folder.lock:
        inspector = WorktreeInspector(folder, thorough=True)
        busy = in_use.working_folders()
        for entry in inspector.entries:
            tree = inspector.inspect(entry, busy)
            if not tree.temporary:
                continue
            reason = _reason_to_keep(inspector, tree)
            if not (reason or tree.missing) and days * _DAY > _idle_seconds(tree):
                unit = "day" if days == 1 else "days"
                reason = f"it was used within {days:g} {unit}"
            if reason or dry_run:
                yield Decision(tree, reason)
                continue
            try:
                yield _delete(folder, inspector, tree)
            except GitError as error:
                yield Decision(tree, str(error), has_failed=True)
            # The branch that went may have been all that held another worktree's commits.
            inspector = WorktreeInspector(folder)


def give_back(folder: WorktreeFolder, made: NewWorktree) -> Decision | None:
    """Remove a lent worktree unless it holds work. None if it is gone already."""
    inspector = WorktreeInspector(folder)
    entry = inspector.entry_at(made.path)
    if not entry:
        return None
    tree = inspector.inspect(entry)
    if tree.head == made.start:
        tree = replace(tree, state=NO_COMMITS)
    reason = _reason_to_keep(inspector, tree)
    if reason:
        return Decision(tree, reason)
    # The borrower committed, then checked out something else: that is work all the same.
    has_moved = inspector.branch_tip(made.branch) not in (None, tree.head, made.start)
    if has_moved and inspector.branch_state(made.branch) == UNLANDED:
        return Decision(replace(tree, branch=made.branch), _NOT_LANDED)
    return _delete(folder, inspector, tree, start=made.start)


def _named(folder: WorktreeFolder, inspector: WorktreeInspector, name: str) -> WorktreeStatus:
    for path in (os.path.join(folder.root, name), real_path(name)):
        entry = inspector.entry_at(path)
        if entry:
            return inspector.inspect(entry)
    found = [entry for entry in inspector.entries if os.path.basename(entry.path) == name]
    if len(found) > 1:
        raise InputError(f"several worktrees are called {name!r}; give the path of one")
    if not found:
        raise NotFoundError(f"there is no worktree {name!r}; see `git mem worktree list`")
    return inspector.inspect(found[0])


def _reason_to_keep(inspector: WorktreeInspector, tree: WorktreeStatus) -> str | None:
    reason = obstacle(tree)
    if reason:
        return reason
    # An inner worktree is ignored, so git would delete it unasked.
    for entry in inspector.entries:
        if in_use.is_inside(os.path.dirname(entry.path), tree.path):
            return f"it contains the worktree {entry.path}"
    ignored = inspector.ignored_file(tree.path)
    return f"it has ignored files, such as {one_line(ignored)}" if ignored else None


def _idle_seconds(tree: WorktreeStatus) -> float:
    return max(time.time() - os.path.getmtime(tree.path), 0)


def _delete(
    folder: WorktreeFolder,
    inspector: WorktreeInspector,
    tree: WorktreeStatus,
    *,
    force: bool = False,
    start: str | None = None,
) -> Decision:
    """Only the branch that was made for it goes too, if landed or still at its `start`."""
    main = folder.workspace.repo
    branch = branch_for(tree.name)
    worktrees.remove(main, tree.path, force=force)
    folder.tidy()
    tip = inspector.branch_tip(branch)
    if not tip or any(e.branch == branch and e.path != tree.path for e in inspector.entries):
        return Decision(tree)
    if tip != start and inspector.branch_state(branch) == UNLANDED:
        return Decision(tree, kept_branch=branch)
    # This rewrites git's config, as hooks elsewhere do while they hold the store's lock.
    with folder.workspace.store.transaction():
        worktrees.delete_branch(main, branch)
    return Decision(tree)
