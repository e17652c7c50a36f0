"""Making a worktree for an agent."""

import os
from collections.abc import Sequence
from contextlib import suppress

from git_mem.adoption import requests
from git_mem.errors import GitError, InputError
from git_mem.frozen import Frozen
from git_mem.git import info_files, remotes, worktrees
from git_mem.git.repository import HEADS
from git_mem.workspace import Workspace
from git_mem.worktrees.folder import FOLDER, WorktreeFolder, branch_for, new_slug

_EXCLUDED = f"/{FOLDER}/"


class NewWorktree(Frozen):
    name: str
    path: str
    branch: str
    start: str | None  # None if it takes up a branch that was there


def add(
    here: Workspace,
    folder: WorktreeFolder,
    slug: str | None = None,
    *,
    base: str | None = None,
    sparse: Sequence[str] = (),
    pr: int | None = None,
) -> NewWorktree:
    """A worktree on a new branch from `base`, a pull request, or else the HEAD of `here`."""
    if slug is None:
        slug = new_slug()
    main = folder.workspace.repo
    path = folder.path(slug)
    branch = branch_for(slug)
    sparse_folders = [here.repo.relative(each, here.repo.root) for each in sparse]
    with folder.lock:
        # Windows keeps the empty folder of a worktree that was removed from inside.
        is_empty = os.path.isdir(path) and not (os.path.islink(path) or os.listdir(path))
        if os.path.lexists(path) and not is_empty:
            raise InputError(f"{path} exists already; work there, or choose another name")
        if any(entry.path == path for entry in worktrees.listed(main)):
            raise InputError(
                f"{path} was deleted, but git still lists it; run `git mem worktree remove {slug}`"
            )
        start = None if main.resolve(HEADS + branch) else _start(here, base, pr)
        if start is None and (base or pr):
            raise InputError(f"the branch {branch} exists already; choose another name")
        made = NewWorktree(slug, path, branch, start)
        info_files.add(main, "exclude", [_EXCLUDED])
        if start:
            worktrees.create_branch(main, branch, start)
        try:
            worktrees.add(main, path, branch, sparse_folders)
        except GitError:
            _undo(folder, made)
            raise
        if pr and start:
            requests.follow_checked_out(
                folder.workspace.with_settings(main.settings()), branch, start
            )
    return made


def _start(here: Workspace, base: str | None, pr: int | None) -> str:
    if pr is None:
        commit = here.repo.resolve(base or "HEAD")
        if commit:
            return commit
        if base:
            raise InputError(f"{base!r} is not a commit here; name a branch, tag or commit")
        raise InputError("there is no commit to start from; make one first")
    if base:
        raise InputError("a worktree starts from a base or from a pull request; give one of them")
    names = remotes.names(here.settings)
    if not names:
        raise InputError("there is no remote to fetch the pull request from; add one")
    # In a fork, pull requests are the upstream's.
    remote = "upstream" if "upstream" in names else names[0]
    return worktrees.fetch_pull_request(here.repo, remote, pr)


def _undo(folder: WorktreeFolder, made: NewWorktree) -> None:
    with suppress(GitError):
        worktrees.remove(folder.workspace.repo, made.path, force=True)
    if made.start:
        worktrees.delete_branch(folder.workspace.repo, made.branch)
    folder.tidy()
    if not os.path.exists(folder.root):
        info_files.remove(folder.workspace.repo, "exclude", [_EXCLUDED])
