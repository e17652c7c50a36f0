"""Doing now, and waiting for, the work that hooks and the worker otherwise do by themselves."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from git_mem import background, errands, logbook, traces, worker
from git_mem.adoption.reconcile import has_postponed_work, reconcile_fully
from git_mem.after_change import after_change
from git_mem.capture import claude_memory, process_queue, queue
from git_mem.clients import claude_code
from git_mem.errors import ModelError, StoreDamagedError, StoreError
from git_mem.learning import learn, unasked
from git_mem.learning.learn import Backlog, Learned
from git_mem.recall import accounts
from git_mem.store import backups, maintenance
from git_mem.vectors import indexing
from git_mem.vectors.indexing import Health
from git_mem.vectors.models import EmbeddingModel
from git_mem.view import View
from git_mem.workspace import Workspace


def flush(workspace: Workspace) -> None:
    """Do all that is queued for this repository. A long embedding is left to the worker."""
    # A bad setting must stop the work before it begins, not half-way.
    workspace.settings.number("eventDays")
    workspace.settings.flag("semantic")
    home = workspace.store.home
    with _in_the_workers_place(workspace):
        traces.scrub(workspace.store)  # before queued words can become a memory
        _adopt(workspace)
        process_queue.drain(workspace, unfinished=True)
        accounts.expire(workspace.store.home)
        while not worker.judge_postponed(workspace):
            pass
        claude_memory.mirror(workspace, claude_code.CLIENT.folder())
    with background.errand_lock(home, workspace.clone.folder):
        errands.run(workspace)
    with _in_the_workers_place(workspace):
        errands.pass_on(workspace)
        if has_postponed_work(workspace):
            _adopt(workspace)
        if EmbeddingModel.of(workspace.settings).downloaded:
            with suppress(ModelError):  # it is recorded, for `status` and `doctor`
                indexing.catch_up(workspace.store, workspace.settings, seconds=worker.SLICE_SECONDS)
        try:
            backups.take_if_due(workspace.store)
        except StoreDamagedError:
            raise
        except (StoreError, OSError) as error:
            logbook.say(f"no backup was made: {logbook.explain(home, error)}")
    unasked.run_if_due(workspace)
    warning = queue.pending(workspace).warning
    if warning:
        logbook.say(warning)
    after_change(workspace)


@contextmanager
def _in_the_workers_place(workspace: Workspace) -> Iterator[None]:
    with worker.holding_worker_lock(workspace.store.home):
        # Or a worker would start as this ends, in a store that the caller takes to be idle.
        for asked in (workspace.clone.folder, workspace.store.home):
            background.withdraw(workspace.store.home, asked)
        yield


def _adopt(workspace: Workspace) -> None:
    _, outcome = reconcile_fully(workspace)
    if outcome.changes:
        logbook.say(str(outcome))


def learn_now(
    workspace: Workspace, agree: Callable[[Backlog], None], advance: Callable[[int, int], None]
) -> Learned:
    """Learn from every unread conversation. `agree` may raise, and then nothing is sent."""
    model = learn.model_of(workspace)
    with learn.lock(workspace):
        planned = learn.plan(workspace)
        agree(planned)
        learned = learn.learn(workspace, model, planned, advance)
    after_change(workspace)
    return learned


def unlearn(workspace: Workspace, *, dry_run: bool) -> Learned:
    undone = learn.undo(workspace, dry_run=dry_run)
    after_change(workspace)
    return undone


def index(view: View, *, rebuild: bool, advance: Callable[[int, int], None]) -> Health:
    """Embed the store's new memories or, with `rebuild`, all of them."""
    with worker.holding_worker_lock(view.store.home):
        if rebuild:
            indexing.rebuild(view.store, view.settings, advance=advance)
        else:
            indexing.catch_up(view.store, view.settings, advance=advance)
    return indexing.health(view.store, view.settings)


def compact(workspace: Workspace) -> tuple[int, int]:
    """Returns the store's size in bytes before and after."""
    traces.scrub(workspace.store)
    return maintenance.compact(workspace.store)
