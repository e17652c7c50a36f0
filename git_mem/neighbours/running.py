"""The turns of a clone's agents that are still running, or are not stored yet."""

import json
from contextlib import suppress

from git_mem.capture import events, queue
from git_mem.capture.events import Event, TurnWork
from git_mem.capture.in_hook.payloads import mapping
from git_mem.workspace import Workspace

_MOST_TURNS = 20
_MOST_EVENTS = 300  # of a turn


def turns(workspace: Workspace, *, elsewhere_than: str = "") -> list[TurnWork]:
    """What each has done on each line so far, the latest first. It may leave a worktree out."""
    spool = queue.spool_of(workspace)
    found: list[TurnWork] = []
    for names, _ in queue.turns(spool)[-_MOST_TURNS:]:
        read = []
        for name in [names[0], *names[1:][-_MOST_EVENTS:]]:
            # A worker may have taken the event, and one that is damaged is reported there.
            with suppress(OSError, ValueError, RecursionError):
                read.append(Event.of(mapping(json.loads(spool.read(name)))))
        found += events.by_line(read) if read else []
    found = [work for work in found if work.last.root != elsewhere_than]
    return sorted(found, key=lambda work: work.last.at, reverse=True)
