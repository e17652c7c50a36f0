"""Learning in the worker, under `mem.learn`, from conversations that are over or have landed."""

import os
import time

from git_mem import dates, files, logbook
from git_mem.capture.in_hook import endings, spool
from git_mem.errors import MemError
from git_mem.learning import learn
from git_mem.model import Memory
from git_mem.store import reconcile_state
from git_mem.store.learning import CONFIRMED
from git_mem.text import count
from git_mem.workspace import Workspace

_FAILED = "learning-failed"
_PAUSE_SECONDS = 6 * 3600  # a model whose replies are of no use is still paid for them


def run_if_due(workspace: Workspace) -> None:
    home = workspace.store.home
    failed = os.path.join(home, _FAILED)
    is_pausing = (
        os.path.exists(failed) and abs(time.time() - os.path.getmtime(failed)) < _PAUSE_SECONDS
    )
    if is_pausing or not workspace.settings.flag("learn"):
        return
    try:
        with learn.lock(workspace):
            news = _learn(workspace)
    except MemError as error:
        files.replace(failed, b"")
        logbook.write(home, f"learn, in {workspace.clone.folder}: {error}")
        news = f"nothing more was learned: {error}"
    if news:
        reconcile_state.leave_news(workspace.store, workspace.clone.id, news)


def _learn(workspace: Workspace) -> str:
    home = workspace.store.home
    # Not every client says when a conversation ends.
    long_ago = dates.from_epoch(time.time() - spool.ABANDONED_SECONDS)
    latest: dict[str | None, str] = {}
    for batch in learn.plan(workspace, lambda memory: True).batches:
        latest |= {each.memory.session: each.memory.created_at for each in batch}

    def is_due(memory: Memory) -> bool:
        is_over = latest.get(memory.session, long_ago) < long_ago
        return bool(memory.adoption) or is_over or endings.has_ended(home, memory.session or "")

    planned = learn.plan(workspace, is_due)
    if not planned.batches:
        return ""
    learned = learn.learn(workspace, learn.model_of(workspace), planned)
    if learned.problem:
        raise MemError(learned.problem)
    new = [action for action, _ in learned.changes if action != CONFIRMED]
    return f"made {count(len(new), 'change')} to the lessons; see `git mem review`" if new else ""
