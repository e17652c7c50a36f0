"""Checks of what turns agents' work into memories: the queue, and the language model."""

from collections.abc import Iterator
from functools import partial

from git_mem import aftermath, worker
from git_mem.capture import modes, trouble
from git_mem.capture import queue as events
from git_mem.doctor.findings import FAILURE, FIX, OK, Finding, explained
from git_mem.doctor.subject import Subject
from git_mem.llm import client
from git_mem.text import count
from git_mem.workspace import Workspace


def queue(subject: Subject) -> Iterator[Finding]:
    pending, repair = events.pending(subject.workspace), partial(_flush, subject.workspace)
    waiting = f"{count(pending.events, 'event')} waiting, the oldest since {pending.oldest}"
    if pending.failure:
        message = f"capture failed at {pending.failed_at}: {pending.failure}"
        yield Finding(FAILURE, message, f"remove the cause, then {FIX}", repair)
    elif pending.overdue:
        yield Finding(FAILURE, f"capture is behind: {waiting}", "run `git mem flush`", repair)
    else:
        yield Finding(OK, waiting if pending.events else "empty")


def mode(subject: Subject) -> Iterator[Finding]:
    modes.chosen(subject.workspace)
    yield Finding(OK, subject.settings.text("mode"))


def provider(subject: Subject) -> Iterator[Finding]:
    """It sends nothing, so it costs nothing."""
    name = subject.settings.text("provider").strip().lower() or "none"
    if name == "none":
        yield Finding(OK, "none; memories are written without a language model")
    elif problem := client.problem(subject.settings, subject.store):
        yield explained(FAILURE, problem)
    else:
        yield Finding(OK, f"{name} is configured; no request was sent")


def _flush(workspace: Workspace) -> None:
    trouble.clear(workspace.repo.common_dir)  # noted again if it still stands
    worker.flush(workspace)
    aftermath.after_change(workspace)
