"""Which of a transcript's turns were filed before, by this release or by an earlier one."""

from collections.abc import Sequence

from git_mem import dates
from git_mem.capture.events import Event, by_line, closing_key, turn_key
from git_mem.frozen import replace
from git_mem.model import TURN
from git_mem.store import format_1_redaction, turns
from git_mem.workspace import Workspace

_LEAST_TELLING_CLOSING = 30  # characters; "Done." may end many turns of one conversation
_LEAST_KEPT_CLOSING = 200


class KnownTurns:
    """Ask about one conversation's turns in order, before any of them is filed."""

    def __init__(self, workspace: Workspace, session: str) -> None:
        self._store = workspace.store
        self._project_id = workspace.project.id
        self._closings: set[str] = set()
        self._times = []
        for memory in turns.memories_of(self._store, self._project_id, session, summaries=False):
            if memory.kind == TURN:
                self._times.append(memory.created_at)

    def has(self, events: Sequence[Event]) -> bool:
        keys = [turn_key(events), *self._new_closings(events)]
        if events[0].turn:
            return self._has_any(keys[:1])
        # A turn with no id is known by its text, which 543a550 read and redacted differently.
        former = [replace(event, text=format_1_redaction.redact(event.text)) for event in events]
        began = dates.from_epoch(events[0].at)
        ended = dates.from_epoch(events[-1].at)
        has_a_memory = any(began < time <= ended for time in self._times)
        return has_a_memory or self._has_any([*keys, turn_key(former)])

    def _new_closings(self, events: Sequence[Event]) -> set[str]:
        """The keys of closing words that the conversation has not used before."""
        keys = set()
        for work in by_line(events):
            if len(work.closing) >= _LEAST_TELLING_CLOSING:
                keys.add(closing_key(work))
        keys -= self._closings
        self._closings |= keys
        return keys

    def _has_any(self, keys: Sequence[str]) -> bool:
        return any(turns.has(self._store, self._project_id, key) for key in keys)


def may_have_been_passed_over(events: Sequence[Event]) -> bool:
    """543a550 kept no receipt for a turn that changed nothing and said little."""
    for work in by_line(events):
        if work.changed_something or len(work.closing) >= _LEAST_KEPT_CLOSING:
            return False
    return True
