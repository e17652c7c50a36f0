"""Compressing the agent events that are queued for a repository."""

import json
import math
import time
from collections.abc import Sequence
from contextlib import suppress

from git_mem import files, logbook
from git_mem.capture import hindsight, queue, rewinds, save_turn
from git_mem.capture.events import Event, with_closing_words
from git_mem.capture.in_hook import last_failure, spool
from git_mem.capture.in_hook.payloads import mapping
from git_mem.capture.in_hook.spool import Spool
from git_mem.capture.observer import Observer, wants_a_model
from git_mem.capture.transcripts import unheard
from git_mem.errors import GitError, StoreBusyError, StoreError
from git_mem.workspace import Workspace


def drain(workspace: Workspace, *, seconds: float = math.inf, unfinished: bool = False) -> bool:
    """File the turns that are over, or with `unfinished` all. False if time ran out first.

    Call it with the worker's lock held. If the store or git fails, the queue stays as it is.
    """
    home = workspace.store.home
    common_dir = workspace.repo.common_dir
    events = queue.spool_of(workspace)
    due = []
    for names, is_over in queue.turns(events):
        if is_over or (unfinished and not spool.is_filed(names[-1])):
            due.append((names, is_over))
    try:
        is_done = not due or _file_all(workspace, events, due, time.monotonic() + seconds)
        spool.expire(home, workspace.settings.number("eventDays"))
    except StoreBusyError:
        raise  # that passes by itself, and if it does not, the queue's age tells
    except Exception as error:
        last_failure.note(home, common_dir, logbook.explain(home, error))
        raise
    return is_done


def _file_all(
    workspace: Workspace, events: Spool, due: Sequence[tuple[list[str], bool]], deadline: float
) -> bool:
    home = workspace.store.home
    common_dir = workspace.repo.common_dir
    workspace.store.require_writable()  # before a model is paid for a turn that cannot be kept
    observer = Observer(workspace, with_model=wants_a_model(workspace))
    problem = ""
    has_worked = False
    left = list(due)
    while left and time.monotonic() < deadline:
        names, is_over = left.pop(0)
        turn = _readable(events, names)
        if len(turn) < len(names):
            problem = "a queued event was damaged, and has been passed over"
        try:
            if turn and _file(workspace, observer, turn, names[0], is_over=is_over):
                has_worked = True
        except (StoreError, GitError):
            raise
        except Exception as error:  # noqa: BLE001 - one turn must not hold up those behind it
            problem = f"a turn was set aside: {logbook.explain(home, error)}"
            is_over = True
        if is_over:
            events.retire(names)
        else:
            events.hold(names)
    problem = problem or observer.problem
    if problem:
        last_failure.note(home, common_dir, problem)
    elif has_worked:
        last_failure.clear(common_dir)
    return not left


def _file(
    workspace: Workspace, observer: Observer, turn: list[Event], first: str, *, is_over: bool
) -> bool:
    skipped = workspace.settings.items("skipTools")
    heard = unheard.complete(with_closing_words(turn), workspace.store.home, skipped)
    opening = spool.identity(first)
    earlier = _kept_turns(workspace.store.home, turn[0].session)
    rewinds.take_back(workspace, heard.rewound)  # first, so that this turn does not join one
    filed = save_turn.file_turn(
        workspace,
        observer,
        heard.events,
        opening,
        earlier=list(filter(hindsight.has_pending, earlier)),
        previous=earlier[-1] if earlier else (),
        topic=heard.topic,
        is_over=is_over,
    )
    return bool(filed)


def _kept_turns(home: str, session: str) -> list[list[Event]]:
    """The turns of a conversation whose events are still kept. Oldest first."""
    own = f".{spool.tag(session)}."
    found = []
    for path in sorted(path for path in spool.processed_files(home) if own in path):
        with suppress(OSError, ValueError, RecursionError):  # damage was reported with its turn
            lines = files.content(path).splitlines()
            found.append(with_closing_words([Event.of(mapping(json.loads(x))) for x in lines]))
    return found


def _readable(events: Spool, names: Sequence[str]) -> list[Event]:
    found = []
    for name in names:
        with suppress(ValueError, RecursionError):
            found.append(Event.of(mapping(json.loads(events.read(name)))))
    return found
