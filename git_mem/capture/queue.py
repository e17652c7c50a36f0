"""Where the queue of agent events stands, told from the names of its files."""

import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from git_mem import dates
from git_mem.capture.in_hook import last_failure, spool
from git_mem.capture.in_hook.spool import Spool
from git_mem.text import count
from git_mem.workspace import Workspace

_OVERDUE_SECONDS = 1800


class Pending(NamedTuple):
    events: int = 0
    turns: int = 0
    oldest: str | None = None  # when the oldest event was queued; ISO, UTC
    failure: str | None = None  # the last one, if capture has not worked since
    failed_at: str | None = None
    overdue: int = 0  # turns that ended long ago, which a worker should have taken

    @property
    def warning(self) -> str:
        """What the user should be told, if anything."""
        if self.failure:
            return f"capture failed at {self.failed_at}: {self.failure}. Run `git mem doctor`."
        if self.overdue:
            waiting = count(self.overdue, "agent turn")
            return f"capture is behind, with {waiting} queued. Run `git mem flush`."
        return ""

    def as_json(self) -> dict[str, object]:
        return {
            "events": self.events,
            "turns": self.turns,
            "oldest": self.oldest,
            "failure": self.failure,
            "failed_at": self.failed_at,
            "overdue": self.overdue,
        }


def pending(workspace: Workspace) -> Pending:
    """What is queued for this clone, and whether capture has been failing."""
    queued: list[str] = []
    waiting_turns = overdue = 0
    for names, _ in turns(spool_of(workspace)):
        last = names[-1]
        if spool.is_filed(last):
            continue
        waiting_turns += 1
        queued += [name for name in names if not spool.is_filed(name)]
        has_ended = spool.kind(last) in (spool.STOP, spool.END)
        if has_ended and time.time() - spool.seconds(last) > _OVERDUE_SECONDS:
            overdue += 1
    found = Pending(events=len(queued), turns=waiting_turns, overdue=overdue)
    if queued:
        found = found._replace(oldest=dates.from_epoch(spool.seconds(min(queued))))
    failure = last_failure.last(workspace.repo.common_dir)
    if failure:
        message, at = failure
        found = found._replace(failure=message, failed_at=dates.from_epoch(at))
    return found


def has_finished_turns(workspace: Workspace) -> bool:
    return any(is_over for _, is_over in turns(spool_of(workspace)))


def spool_of(workspace: Workspace) -> Spool:
    return Spool(workspace.store.home, workspace.clone.uid)


def turns(queue: Spool) -> list[tuple[list[str], bool]]:
    """The names of each turn's events, and whether it is over. Oldest first."""
    found = []
    for names in queue.conversations().values():
        for span, is_over in spans([spool.kind(name) for name in names]):
            silence = time.time() - spool.seconds(names[span][-1])
            found.append((names[span], is_over or silence > spool.ABANDONED_SECONDS))
    return sorted(found)


def spans(kinds: Sequence[str]) -> Iterator[tuple[slice, bool]]:
    """Cuts a conversation's events into turns. An interrupted turn ends at the next prompt."""
    start = 0
    for at, kind in enumerate(kinds):
        if kind == spool.PROMPT and at > start:
            yield slice(start, at), True
            start = at
        elif kind in (spool.STOP, spool.END):
            yield slice(start, at + 1), True
            start = at + 1
    if start < len(kinds):
        yield slice(start, len(kinds)), False
