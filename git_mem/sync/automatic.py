"""Syncing after a pull or a push, under `mem.autoSync`. Hooks only wake the worker for it."""

import os
import time
from contextlib import suppress

from git_mem import files, logbook
from git_mem.errors import InputError, MemError
from git_mem.git.repository import REMOTES
from git_mem.store import reconcile_state
from git_mem.store.validation import digest
from git_mem.text import count
from git_mem.workspace import Workspace

NOTE = "git-mem-synced"
PUSHING = "git-mem-pushing"
_MOST_PUSH_SECONDS = 600


def expect_push(workspace: Workspace) -> None:
    """Git runs a hook before a push, and none after it."""
    files.replace(os.path.join(workspace.repo.common_dir, PUSHING), b"")


def awaits_push(workspace: Workspace) -> bool:
    """Whether a sync is to follow a push that is still under way."""
    try:
        since = os.path.getmtime(os.path.join(workspace.repo.common_dir, PUSHING))
    except FileNotFoundError:
        return False
    return workspace.settings.flag("autoSync") and _is_still_pushing(since)


def is_due(workspace: Workspace) -> bool:
    """After a push, or if a remote's branches have moved."""
    if not workspace.settings.flag("autoSync"):
        return False
    folder = workspace.repo.common_dir
    if os.path.exists(os.path.join(folder, PUSHING)):
        return not awaits_push(workspace)
    return _remote_branches(workspace) != files.content(os.path.join(folder, NOTE))


def run_if_due(workspace: Workspace) -> None:
    if not is_due(workspace):
        return
    # First, so that a remote which is out of reach is not asked again and again.
    files.discard(os.path.join(workspace.repo.common_dir, PUSHING))
    files.replace(os.path.join(workspace.repo.common_dir, NOTE), _remote_branches(workspace))
    news = _sync(workspace)
    if news:
        reconcile_state.leave_news(workspace.store, workspace.clone.id, news)


def _is_still_pushing(since: float) -> bool:
    import psutil

    if time.time() - since > _MOST_PUSH_SECONDS:
        return False
    for process in psutil.process_iter(["name"]):
        if process.info["name"] in ("git", "git.exe"):
            with suppress(psutil.Error):
                if "push" in process.cmdline() and process.create_time() < since + 1:
                    return True
    return False


def _remote_branches(workspace: Workspace) -> bytes:
    refs = sorted(workspace.repo.refs().items())
    return digest(ascii([ref for ref in refs if ref[0].startswith(REMOTES)])).encode()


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
