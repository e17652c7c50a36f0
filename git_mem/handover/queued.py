"""The progress that turns have made which are still in the queue: running, or not yet filed."""

import json
from collections.abc import Sequence
from contextlib import suppress

from git_mem.capture import advancing, hindsight, queue
from git_mem.capture.events import (
    RUNNING,
    Event,
    TurnWork,
    by_line,
    with_closing_words,
    worth_keeping,
)
from git_mem.capture.in_hook import spool
from git_mem.capture.in_hook.payloads import mapping
from git_mem.frozen import replace
from git_mem.store.progress import Progress
from git_mem.workspace import Workspace

Turns = Sequence[tuple[list[str], bool]]  # the names of each one's events, and whether it is over


def works(workspace: Workspace, turns: Turns) -> list[TurnWork]:
    """Oldest first. Read these before the store, or the worker may file a turn in between."""
    queued = queue.spool_of(workspace)
    found = []
    for names, is_over in turns:
        events = []
        for name in names:
            with suppress(OSError, ValueError, RecursionError):  # the worker reports any damage
                events.append(Event.of(mapping(json.loads(queued.read(name)))))
        is_private = any(event.private for event in events)
        is_elsewhere = any(event.elsewhere for event in events)
        events = [event for event in events if event.kind != spool.CAUTION]
        events = hindsight.settled(with_closing_words(events))[0]
        if not events:
            continue
        if events[0].client == "codex":
            from git_mem.capture.transcripts import unheard

            events = list(unheard.with_ending(events))
        is_running = not is_over and events[-1].kind != spool.STOP
        for work in worth_keeping(by_line(events)):
            cut_off = RUNNING if is_running else work.cut_off
            found.append(
                replace(
                    work,
                    cut_off=cut_off,
                    had_private_text=is_private,
                    touched_another_repository=is_elsewhere,
                )
            )
    return found


def applied(records: Sequence[Progress], later: Sequence[TurnWork]) -> list[Progress]:
    """One line's records after more work on it, newest first."""
    found = list(records)
    for work in later:
        earlier = next((each for each in found if each.session == work.last.session), None)
        if earlier is None or earlier.at < work.last.at:
            now = advancing.advance(earlier, work, found)
            found = [now, *(each for each in found if each is not earlier)]
    return sorted(found, key=lambda record: -record.at)
