"""Checks of what turns agents' work into memories: the queue, and the language model."""

from collections.abc import Iterator
from functools import partial

from git_mem.api import maintain
from git_mem.capture import modes
from git_mem.capture import queue as events
from git_mem.capture.in_hook import last_failure
from git_mem.doctor.environment import Environment
from git_mem.doctor.findings import FAILURE, FIX, OK, Finding, explained
from git_mem.llm import client
from git_mem.text import count
from git_mem.workspace import Workspace


def queue(environment: Environment) -> Iterator[Finding]:
    pending = events.pending(environment.workspace)
    repair = partial(_flush, environment.workspace)
    waiting = f"{count(pending.events, 'event')} waiting, the oldest since {pending.oldest}"
    if pending.failure:
        message = f"capture failed at {pending.failed_at}: {pending.failure}"
        yield Finding(FAILURE, message, f"remove the cause, then {FIX}", repair)
    elif pending.overdue:
        yield Finding(FAILURE, f"capture is behind: {waiting}", "run `git mem flush`", repair)
    elif pending.events:
        yield Finding(OK, waiting)
    else:
        yield Finding(OK, "empty")


def mode(environment: Environment) -> Iterator[Finding]:
    modes.chosen(environment.workspace)
    yield Finding(OK, environment.settings.text("mode"))


def provider(environment: Environment) -> Iterator[Finding]:
    """It sends nothing, so it costs nothing."""
    name = environment.settings.text("provider").strip().lower() or "none"
    if name == "none":
        yield Finding(OK, "none; memories are written without a language model")
        return
    problem = client.problem(environment.settings, environment.store)
    if problem:
        yield explained(FAILURE, problem)
    else:
        yield Finding(OK, f"{name} is configured; no request was sent")


def _flush(workspace: Workspace) -> None:
    last_failure.clear(workspace.repo.common_dir)  # noted again if it still stands
    maintain.flush(workspace)
