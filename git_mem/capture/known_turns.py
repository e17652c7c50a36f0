"""Which of a transcript's turns were filed before, by this release or by an earlier one."""

from collections import Counter
from collections.abc import Sequence

from git_mem import dates
from git_mem.capture.events import Event, by_line, closing_key, turn_key
from git_mem.frozen import replace
from git_mem.model import TURN
from git_mem.store import format_1_redaction, turns
from git_mem.workspace import Workspace

_LEAST_KEPT_CLOSING = 200


class KnownTurns:
    """Ask about one conversation's turns in order, before any of them is filed."""

    def __init__(self, workspace: Workspace, session: str) -> None:
        self._store = workspace.store
        self._project_id = workspace.project.id
        self._closings: Counter[str] = Counter()
        self._times = []
        for memory in turns.memories_of(self._store, self._project_id, session, summaries=False):
            if memory.kind == TURN:
                self._times.append(memory.created_at)

    def has(self, events: Sequence[Event]) -> bool:
        ended_so = self._ended_so_before(events)
        if events[0].turn:
            return self._times_filed(turn_key(events)) > 0
        # A turn with no id is known by its text, which each release reads and redacts in its own
        # way. Once its memory is forgotten, only hashes of that text are left.
        former = [replace(event, text=format_1_redaction.redact(event.text)) for event in events]
        began = dates.from_epoch(events[0].at)
        ended = dates.from_epoch(events[-1].at)
        has_a_memory = any(began < time <= ended for time in self._times)
        keys = (turn_key(events), turn_key(former))
        return has_a_memory or ended_so or any(map(self._times_filed, keys))

    def _ended_so_before(self, events: Sequence[Event]) -> bool:
        """Many turns may end with "Done.", so the third is known only if three were filed."""
        keys = [closing_key(work) for work in by_line(events) if work.closing]
        self._closings.update(keys)
        return any(self._times_filed(key) >= self._closings[key] for key in keys)

    def _times_filed(self, key: str) -> int:
        return len(turns.receipts(self._store, self._project_id, key, key))


def may_have_been_passed_over(events: Sequence[Event]) -> bool:
    """Store format 1 has no receipt for a turn that changed nothing and said little."""
    for work in by_line(events):
        if work.changed_something or len(work.closing) >= _LEAST_KEPT_CLOSING:
            return False
    return True
