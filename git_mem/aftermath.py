"""What is derived from memories, brought up to date once they have changed."""

from git_mem import background
from git_mem.adoption.outcome import Outcome
from git_mem.adoption.sight import Sight
from git_mem.workspace import Workspace


def after_change(workspace: Workspace) -> None:
    """For a command that has added, removed, hidden or adopted memories. Not for the worker."""
    _embed_soon(workspace)


def after_git_hook(workspace: Workspace, hook: str, sight: Sight, outcome: Outcome) -> None:
    if outcome.moved and hook != "post-checkout":
        _embed_soon(workspace)


def _embed_soon(workspace: Workspace) -> None:
    if workspace.settings.flag("semantic"):
        background.wake(workspace.store.home, workspace.clone.folder)
