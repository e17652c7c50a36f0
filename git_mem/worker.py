"""The one detached process that does a store's slow work, and exits when there is none left."""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress

from git_mem import background, logbook
from git_mem.adoption.reconcile import has_postponed_work, reconcile
from git_mem.adoption.snapshot import RefSnapshot
from git_mem.capture import claude_memory, process_queue, queue, save_requests
from git_mem.clients import claude_code
from git_mem.config import store_home
from git_mem.errors import GitError, StoreError
from git_mem.locks import POLL_SECONDS, Lock
from git_mem.recall import accounts
from git_mem.store import backups, reconcile_state, unfinished
from git_mem.store.database import Store, exists
from git_mem.workspace import Workspace

SLICE_SECONDS = 3.0
_LOW_PRIORITY = 15
_SECONDS_BETWEEN_LOOKS = 0.5  # at a push that is under way


@contextmanager
def holding_worker_lock(home: str) -> Iterator[None]:
    """Wait for the worker's next pause, and keep it away while work is done in the foreground."""
    try:
        with background.worker_lock(home):
            yield
    finally:
        background.resume(home)


def drain_briefly(workspace: Workspace, seconds: float) -> None:
    """Spend about this long, at most, on seeing that the turns which have ended are filed."""
    lock = background.worker_lock(workspace.store.home)
    deadline = time.monotonic() + seconds
    while queue.has_finished_turns(workspace) and time.monotonic() < deadline:
        if lock.try_acquire():
            try:
                process_queue.drain(workspace, seconds=deadline - time.monotonic())
            finally:
                lock.release()
        else:
            time.sleep(POLL_SECONDS)


def main() -> None:
    if hasattr(os, "nice"):
        os.nice(_LOW_PRIORITY)
    home = store_home()
    lock = background.worker_lock(home)
    learning: set[str] = set()
    while background.has_requests(home) and lock.try_acquire():
        claimed: dict[str, Lock] = {}
        try:
            for folder in background.take_requests(home):
                _serve(home, folder, claimed, learning)
            if not background.has_requests(home):
                _empty_journal(home)
        finally:
            lock.release()
        for folder, claim in claimed.items():
            background.resume(home)  # what is waiting must not wait for a remote
            _run_errands(home, folder, claim)
        if background.has_requests(home):
            time.sleep(3 * POLL_SECONDS)  # a foreground command may be waiting for the lock
    for folder in learning:
        _learn(home, folder)


def _serve(home: str, folder: str, claimed: dict[str, Lock], learning: set[str]) -> None:
    """Adds the repository to those whose errands are `claimed`, or that are to be learned from.

    A request that names the store itself is for its migration and its backup.
    """
    from git_mem import errands  # a hook imports this module, and has no time for these
    from git_mem.sync import automatic

    try:
        if folder != home:
            with closing(Workspace.open(folder)) as workspace:
                is_done = _work_one_slice(workspace)
                claim = background.errand_lock(home, folder)
                if automatic.awaits_push(workspace):
                    if is_done:
                        time.sleep(_SECONDS_BETWEEN_LOOKS)
                    is_done = False
                elif errands.are_due(workspace) and claim.try_acquire():
                    claimed[folder] = claim
                if not is_done:
                    background.ask(home, folder)
                    return
                if workspace.settings.flag("learn"):
                    learning.add(folder)
        accounts.expire(home)
        if exists(home):
            with closing(Store(home)) as store:
                _finish_forgetting(store)
                backups.take_if_due(store)
    except Exception as error:  # noqa: BLE001 - one repository's trouble must not stop the rest
        logbook.write(home, f"worker, in {folder}: {logbook.explain(home, error)}")


def _run_errands(home: str, folder: str, claim: Lock) -> None:
    from git_mem import errands

    try:
        with ExitStack() as opened:
            try:
                workspace = opened.enter_context(closing(Workspace.open(folder)))
                errands.run(workspace)
                background.ask(home, folder)  # to adopt and embed what has come
            finally:
                claim.release()
            errands.pass_on(workspace)
    except Exception as error:  # noqa: BLE001 - one repository's trouble must not stop the rest
        logbook.write(home, f"worker, in {folder}: {logbook.explain(home, error)}")


def _learn(home: str, folder: str) -> None:
    """Without the worker's lock, so that no agent's turn waits for a model."""
    from git_mem.learning import unasked

    try:
        with closing(Workspace.open(folder)) as workspace:
            unasked.run_if_due(workspace)
    except Exception as error:  # noqa: BLE001 - one repository's trouble must not stop the rest
        logbook.write(home, f"learn, in {folder}: {logbook.explain(home, error)}")


def _empty_journal(home: str) -> None:
    """Closing does this only for the last process, and an agent's MCP server stays for hours."""
    # Whatever is wrong with the store has been logged by now.
    with suppress(StoreError):
        if exists(home):
            with closing(Store(home)) as store:
                store.empty_journal()


def _finish_forgetting(store: Store) -> None:
    if unfinished.exist(store):
        from git_mem import traces  # a hook imports this module, and has no time for that one

        traces.scrub_unattended(store)


def _work_one_slice(workspace: Workspace) -> bool:
    """Returns whether all is done."""
    from git_mem.neighbours import overlaps
    from git_mem.vectors import indexing

    store = workspace.store
    is_behind = False
    _finish_forgetting(store)  # before queued words can become a memory
    if has_postponed_work(workspace):
        _, outcome = reconcile(workspace, thorough=True)
        is_behind = outcome.unfinished
        if outcome.changes:
            reconcile_state.leave_news(store, workspace.clone.id, str(outcome))
    # Memories are found by keyword as soon as they are filed, so embedding waits for the queue.
    if not process_queue.drain(workspace, seconds=SLICE_SECONDS):
        return False
    is_judged = judge_postponed(workspace)
    save_requests.recount(store)
    claude_memory.mirror(workspace, claude_code.CLIENT.folder())
    embedded = indexing.catch_up(store, workspace.settings, seconds=SLICE_SECONDS)
    overlaps.prepare(workspace, SLICE_SECONDS)
    is_done = embedded and is_judged and not is_behind
    if is_done and not background.has_requests(store.home):
        _prepare_the_next_start(workspace)
    return is_done


def judge_postponed(workspace: Workspace) -> bool:
    """Compare a few memories that a hook had no time for. Returns whether none was left."""
    from git_mem.staleness import judging

    seen = RefSnapshot.last_seen(workspace.store, workspace.clone.id)
    return judging.finish_postponed(workspace, next(iter(seen.trunk_tips if seen else ()), ""))


def _prepare_the_next_start(workspace: Workspace) -> None:
    from git_mem.context import briefing
    from git_mem.view import View

    seen = RefSnapshot.last_seen(workspace.store, workspace.clone.id)
    if seen:
        with suppress(GitError):  # the start will try for itself
            briefing.judge_ahead(View.of(workspace, seen))


if __name__ == "__main__":
    main()
