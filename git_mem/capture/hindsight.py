"""Reading a turn in the light of what its conversation has left pending. Pure.

A command that was left running ends later, and a message that the agent scheduled comes back as a
prompt. Either may happen in another turn.
"""

from collections.abc import Iterable, Sequence

from git_mem.capture.events import Event
from git_mem.capture.in_hook import outcomes, spool
from git_mem.frozen import replace
from git_mem.turn import PROGRAM


def has_pending(events: Iterable[Event]) -> bool:
    """Whether a later turn may need this one."""
    return any(event.is_unfinished or _sent(event) or event.comments for event in events)


def with_senders(events: Sequence[Event], earlier: Iterable[Sequence[Event]]) -> list[Event]:
    """What the agent itself gave to a tool is not the user's when it returns."""
    sent = {mark for turn in earlier for event in turn for mark in _sent(event)}
    found = []
    for event in events:
        is_its_own = event.kind in spool.MESSAGES and not sent.isdisjoint(event.messages)
        found.append(replace(event, sender=PROGRAM) if is_its_own else event)
    return found


def settled(events: Sequence[Event]) -> tuple[list[Event], list[Event]]:
    """The turn with each ending in its command's place, and the endings of earlier turns' commands.

    A command ran on the files as they were when it began, so that is where its outcome belongs.
    """
    found: list[Event] = []
    left = []
    for event in events:
        place = _place_of(event, found)
        if place is not None:
            found[place] = _ended(found[place], event)
        elif event.kind == spool.OUTCOME:
            left.append(event)
        else:
            found.append(event)
    return found, left


def started_in(events: Sequence[Event], ending: Event) -> Event | None:
    """The command of which this is the ending, with its outcome."""
    place = _place_of(ending, events)
    return None if place is None else _ended(events[place], ending)


def _place_of(ending: Event, events: Sequence[Event]) -> int | None:
    if not ending.job or not (ending.kind == spool.OUTCOME or ending.passed or ending.failed):
        return None
    for place, event in reversed(list(enumerate(events))):
        if event.is_unfinished and event.job == ending.job and ending.text in ("", event.text):
            return place
    return None


def _ended(run: Event, ending: Event) -> Event:
    outcome = ending.outcome
    if ending.kind == spool.OUTCOME:
        outcome = outcomes.by_status(run.text, failed=ending.failed)
    # What it had printed by the time that it was left is not why it failed.
    return replace(run, outcome=outcome, failed=ending.failed, output=ending.output)


def _sent(event: Event) -> Sequence[str]:
    return event.messages if event.kind == spool.STEP else ()
