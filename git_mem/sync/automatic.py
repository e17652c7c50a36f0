"""Syncing after a pull or a push, under `mem.autoSync`. Hooks only wake the worker for it."""

import os
import time
from contextlib import suppress

from git_mem import files, logbook
from git_mem.errors import InputError, MemError
from git_mem.git.gitdir import GitDir
from git_mem.git.repository import REMOTES
from git_mem.store import reconcile_state
from git_mem.store.validation import digest
from git_mem.text import count
from git_mem.workspace import Workspace

NOTE = "git-mem-synced"
PUSHING = "git-mem-pushing"
_MOST_PUSH_SECONDS = 600


def expect_push(workspace: Workspace) -> None:
    """Git runs a hook before a push, and none after it. Each leaves a mark of its own."""
    files.replace(_path(workspace, PUSHING), os.urandom(8).hex().encode())


def is_due(workspace: Workspace) -> bool:
    """Whether a push has begun since the last sync, or a remote's branches have moved.

    It stays true until `run_if_due` syncs, so whoever must wait for a push can ask again.
    """
    return bool(_unsynced_state(workspace))


def awaits_push(workspace: Workspace) -> bool:
    """Whether a sync is to follow a push that is still under way."""
    return is_due(workspace) and _is_pushing(workspace)


def run_if_due(workspace: Workspace) -> None:
    # In this order, a push is either seen to be under way or makes the next sync due.
    state = _unsynced_state(workspace)
    if not state or _is_pushing(workspace):
        return
    # First, so that a remote which is out of reach is not asked again and again.
    files.replace(_path(workspace, NOTE), state)
    news = _sync(workspace)
    if news:
        reconcile_state.leave_news(workspace.store, workspace.clone.id, news)


def _unsynced_state(workspace: Workspace) -> bytes | None:
    """A digest of the last push and the remotes' branches, unless a sync has followed them."""
    if not workspace.settings.flag("autoSync"):
        return None
    push = files.content(_path(workspace, PUSHING))
    branches = sorted(ref for ref in workspace.repo.refs().items() if ref[0].startswith(REMOTES))
    state = digest(ascii((push, branches))).encode()
    return None if state == files.content(_path(workspace, NOTE)) else state


def _is_pushing(workspace: Workspace) -> bool:
    """From any worktree of this clone."""
    import psutil

    mark = _path(workspace, PUSHING)
    if not os.path.exists(mark) or time.time() - os.path.getmtime(mark) > _MOST_PUSH_SECONDS:
        return False
    for process in psutil.process_iter(["name"]):
        with suppress(psutil.Error):
            if process.info["name"] in ("git", "git.exe") and "push" in process.cmdline():
                worktree = GitDir.around(process.cwd())
                if worktree and worktree.common_dir == workspace.repo.common_dir:
                    return True
    return False


def _path(workspace: Workspace, name: str) -> str:
    return os.path.join(workspace.repo.common_dir, name)


def _sync(workspace: Workspace) -> str:
    """Returns what the next hook should tell the user."""
    from git_mem.sync import session
    from git_mem.sync.audience import Wishes

    try:
        result = session.sync(workspace, None, Wishes(in_background=True), _refuse)
    except MemError as error:
        logbook.write(workspace.store.home, f"sync, in {workspace.clone.folder}: {error}")
        return f"memories were not synced: {error}"
    news = list(result.archived_by)
    if result.held_back:
        amount = count(len(result.held_back), "memory")
        news.append(
            f"sync held back {amount} that may hold a credential; `git mem sync` names them"
        )
    if result.overshared:
        amount = count(len(result.overshared), "memory")
        news.append(f"{result.remote} has {amount} that would now stay here; run `git mem sync`")
    return ". ".join(news)


def _refuse(remote: str, outgoing: object) -> None:
    """A setting may hold for every repository, so it is no consent to any one remote."""
    raise InputError(f"the first push to {remote} needs your yes; run `git mem sync`")
