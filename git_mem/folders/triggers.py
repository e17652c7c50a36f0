"""When blocks are refreshed without being asked for. Only the foreground does it.

Most commits need no refresh, so its code is imported only on the way to one.
"""

import os

from git_mem.adoption.snapshot import RefSnapshot
from git_mem.folders import files
from git_mem.folders.state import FolderState
from git_mem.frozen import replace
from git_mem.git import index, siblings
from git_mem.store import folder_queries as queries
from git_mem.workspace import Workspace


def after_git_hook(workspace: Workspace, hook: str, snapshot: RefSnapshot) -> None:
    is_replaying = index.is_replaying(workspace.repo)
    if not is_replaying and (hook != "post-commit" or _commit_matters(workspace)):
        from git_mem.folders.refresh import refresh, warn

        warn(workspace, refresh(workspace, snapshot, hook=hook))


def after_change(workspace: Workspace) -> None:
    """Refresh this worktree, and any other that shows a memory which has been forgotten."""
    from git_mem.folders.refresh import refresh, warn

    warn(workspace, refresh(workspace))
    for repo in siblings.of(workspace.repo):
        if repo == workspace.repo:
            continue
        if queries.erased(workspace.store, FolderState.load(repo.git_dir).ids):
            warn(workspace, refresh(replace(workspace, repo=repo)))


def _commit_matters(workspace: Workspace) -> bool:
    """Whether an adoption has changed, a block is overdue, or one is all that a folder has left."""
    repo = workspace.repo
    saved = FolderState.load(repo.git_dir)
    if saved.waiting or saved.ledger != queries.newest(workspace.store)[1]:
        return True
    return any(_has_only_context_files(os.path.join(repo.root, folder)) for folder in saved.shown)


def _has_only_context_files(folder: str) -> bool:
    return all(set(names) <= set(files.NAMES) for _, _, names in os.walk(folder))
