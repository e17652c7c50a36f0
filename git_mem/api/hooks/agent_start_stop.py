"""The agent events that need the store: a start, a hand-over, and a turn's end with blocks."""

from collections.abc import Callable, Collection
from contextlib import suppress

from git_mem import background, frames, logbook
from git_mem.api.context import folder_in, start_up_context
from git_mem.capture import claude_memory, queue
from git_mem.clients import claude_code
from git_mem.config import Settings, store_home
from git_mem.context import handing_over
from git_mem.context.briefing import Briefing
from git_mem.context.handing_over import Handing, Reader
from git_mem.errors import MemError, StoreError
from git_mem.git.gitdir import GitDir
from git_mem.git.repository import Repository
from git_mem.model import Memory
from git_mem.text import one_line
from git_mem.view import View
from git_mem.workspace import HOOK_GIT_SECONDS, Workspace

_CATCH_UP_SECONDS = 1.5
_PATH_WIDTH = 200


def start(
    worktree: GitDir,
    settings: Settings,
    cwd: str,
    *,
    is_loaded: Callable[[Memory], bool],
    reader: Reader,
) -> Briefing:
    workspace = _open(worktree, settings)
    if not reader.is_subagent:
        _catch_up(workspace)
        with suppress(StoreError), workspace.store.short_timeout(0):  # the worker does it later
            claude_memory.mirror(workspace, claude_code.CLIENT.folder())
    view = View.of(workspace)
    warn = not reader.is_subagent
    return start_up_context(
        view, folder=folder_in(view, cwd), warn=warn, is_loaded=is_loaded, reader=reader
    )


def hand_over(
    worktree: GitDir,
    settings: Settings,
    session: str,
    prompt: str,
    room: int,
    told: Collection[str],
) -> Handing:
    """For a `prompt` that asks to go on with earlier work. What has been `told` is left out."""
    view = View.of(_open(worktree, settings))
    return handing_over.to(view, Reader(session=session), room, prompt=prompt, told=told)


def heading(worktree: GitDir) -> str:
    """For the context of a repository that the agent did not start in."""
    root = one_line(worktree.root, _PATH_WIDTH)
    said = f"What follows holds for the repository in {root} alone. Give git mem's tools that cwd."
    return frames.frame("git-mem-context", said)


def refresh_blocks(worktree: GitDir, settings: Settings) -> None:
    from git_mem.folders.refresh import refresh

    try:
        workspace = _open(worktree, settings)
        _catch_up(workspace)
        refresh(workspace, unattended=True)
    except Exception as error:  # noqa: BLE001 - the turn is queued, and the next one tries again
        home = store_home(settings)
        logbook.write(home, f"folder blocks were not refreshed: {logbook.explain(home, error)}")


def _open(worktree: GitDir, settings: Settings) -> Workspace:
    repo = Repository(worktree.root, worktree.git_dir, worktree.common_dir, HOOK_GIT_SECONDS)
    return Workspace.at(repo, settings, in_hook=True)


def _catch_up(workspace: Workspace) -> None:
    """Have the turns that just ended in what comes next, unless that means waiting for a model."""
    if not queue.has_finished_turns(workspace):
        return
    from git_mem import worker
    from git_mem.capture.observer import wants_a_model

    home = workspace.store.home
    try:
        background.ask(home, workspace.clone.folder)
        if not wants_a_model(workspace):
            worker.drain_briefly(workspace, _CATCH_UP_SECONDS)
        background.resume(home)
    except (MemError, OSError) as error:
        logbook.write(home, f"queued turns are left to the worker: {error}")
