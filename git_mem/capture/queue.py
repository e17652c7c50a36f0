"""Where the queue of agent events stands, and which turns it holds."""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress

from git_mem import dates
from git_mem.capture.in_hook import last_failure, spool
from git_mem.capture.in_hook.payloads import mapping, string
from git_mem.capture.in_hook.spool import Spool
from git_mem.frozen import Frozen, replace
from git_mem.text import count
from git_mem.workspace import Workspace

_OVERDUE_SECONDS = 1800


class Pending(Frozen):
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
        found = replace(found, oldest=dates.from_epoch(spool.seconds(min(queued))))
    failure = last_failure.last(workspace.repo.common_dir)
    if failure:
        message, at = failure
        found = replace(found, failure=message, failed_at=dates.from_epoch(at))
    return found


def has_finished_turns(workspace: Workspace) -> bool:
    return any(is_over for _, is_over in turns(spool_of(workspace)))


def spool_of(workspace: Workspace) -> Spool:
    return Spool(workspace.store.home, workspace.clone.uid)


def turns(queue: Spool) -> list[tuple[list[str], bool]]:
    """The names of each turn's events, and whether it is over. Oldest first."""
    found = []
    for names in queue.conversations().values():
        kinds = [spool.kind(name) for name in names]
        for span, is_over in spans(kinds, _turn_ids(queue, names)):
            silence = time.time() - spool.seconds(names[span][-1])
            found.append((names[span], is_over or silence > spool.ABANDONED_SECONDS))
    return sorted(found)


def spans(kinds: Sequence[str], turn_ids: Sequence[str]) -> Iterator[tuple[slice, bool]]:
    """Cuts a conversation's events into turns.

    An interrupted turn ends at the next prompt. A prompt with the turn's own id only steers it.
    """
    start = 0
    for at, kind in enumerate(kinds):
        if kind == spool.PROMPT and at > start:
            is_same_turn = turn_ids[at] and turn_ids[at] == turn_ids[start]
            if not (is_same_turn and kinds[start] == spool.PROMPT):
                yield slice(start, at), True
                start = at
        elif kind in (spool.STOP, spool.END):
            yield slice(start, at + 1), True
            start = at + 1
    if start < len(kinds):
        yield slice(start, len(kinds)), False


def _turn_ids(queue: Spool, names: Sequence[str]) -> list[str]:
    """The client's id for the turn of each prompt, if there are several to tell apart."""
    ids = [""] * len(names)
    prompts = [at for at, name in enumerate(names) if spool.kind(name) == spool.PROMPT]
    for at in prompts if len(prompts) > 1 else ():
        # A worker may have taken the event, and one that is damaged is reported there.
        with suppress(OSError, ValueError, RecursionError):
            ids[at] = string(mapping(json.loads(queue.read(names[at]))), "turn")
    return ids
