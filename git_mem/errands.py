"""The background work that waits for a remote: syncing, and asking about pull requests.

It is done without the worker's lock, so that a slow remote holds up no agent's turn. A lock for
each repository keeps more processes from waiting beside the first.
"""

from git_mem import background
from git_mem.adoption import requests
from git_mem.sync import automatic
from git_mem.workspace import Workspace


def are_due(workspace: Workspace) -> bool:
    return requests.are_due(workspace) or automatic.is_due(workspace)


def run(workspace: Workspace) -> None:
    """Call it with `background.errand_lock` held, and then `pass_on` without."""
    requests.fetch_if_allowed(workspace)
    automatic.run_if_due(workspace)


def pass_on(workspace: Workspace) -> None:
    """Leave to the worker what fell due while the lock was taken, or has to wait for a push."""
    if are_due(workspace):
        background.wake(workspace.store.home, workspace.clone.folder)
