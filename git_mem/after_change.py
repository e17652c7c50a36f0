"""What is derived from memories, brought up to date once they have changed."""

from collections.abc import Iterator
from contextlib import contextmanager

from git_mem import background, logbook
from git_mem.adoption.outcome import Outcome
from git_mem.adoption.snapshot import RefSnapshot
from git_mem.errors import MemError
from git_mem.workspace import Workspace


def after_change(workspace: Workspace) -> None:
    """For a command that has added, removed, hidden or adopted memories. Not for the worker."""
    with only_a_warning(workspace.store.home, "repeated requests were not counted"):
        _count_requests(workspace)
    with only_a_warning(workspace.store.home, "nothing was embedded"):
        _leave_work_for_the_worker(workspace)
    with only_a_warning(workspace.store.home, "folder blocks were not refreshed"):
        if _keeps_blocks_fresh(workspace):
            from git_mem.folders import triggers

            triggers.after_change(workspace)
    workspace.store.empty_journal()


@contextmanager
def only_a_warning(home: str, outcome: str) -> Iterator[None]:
    """For a step that follows a stored change, which must not look as if it had failed."""
    try:
        yield
    except (MemError, OSError) as error:
        logbook.say(f"{outcome}: {logbook.explain(home, error)}")


def _count_requests(workspace: Workspace) -> None:
    from git_mem.store import requests

    if requests.are_uncounted(workspace.store):
        from git_mem.capture import save_requests

        save_requests.recount(workspace.store)


def _leave_work_for_the_worker(workspace: Workspace) -> None:
    from git_mem.store import unfinished

    background.wake_hourly(workspace.store.home)
    if unfinished.are_urgent(workspace.store):
        background.wake(workspace.store.home, workspace.store.home)
    if workspace.settings.flag("semantic"):
        from git_mem.vectors import indexing

        indexing.announce(workspace.store, workspace.settings)
        health = indexing.health(workspace.store, workspace.settings)
        if health.waiting or health.problem or not health.downloaded:
            background.wake(workspace.store.home, workspace.clone.folder)


def after_git_hook(
    workspace: Workspace, hook: str, snapshot: RefSnapshot, outcome: Outcome
) -> None:
    if outcome.moved and hook != "post-checkout":
        background.wake_hourly(workspace.store.home)
        if any(map(workspace.settings.flag, ("semantic", "autoSync", "learn"))):
            background.wake(workspace.store.home, workspace.clone.folder)
    if _keeps_blocks_fresh(workspace):
        from git_mem.folders import triggers

        triggers.after_git_hook(workspace, hook, snapshot)


def _keeps_blocks_fresh(workspace: Workspace) -> bool:
    return workspace.settings.word("folders") in ("on", "local")
