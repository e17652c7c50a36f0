"""What became of a memory's file over a stretch of the trunk's history. Pure."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import accumulate

from git_mem.frozen import Frozen
from git_mem.git.history import Commit, oid_in
from git_mem.store.file_states import FileState

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Protocol

    class HistoryStep(Protocol):
        """A first-parent commit of the trunk."""

        @property
        def commit(self) -> Commit: ...

        @property
        def brought(self) -> frozenset[str]:
            """Itself, and the commits whose work it merged."""


NEXT_VERSION = "next"  # a baseline that is still to be committed
_EARLIER = -1  # the position of whatever came before the first step


class FileVersion(Frozen):
    commit: str | None  # the one that wrote it; None if a commit was undone, or if it is unknown
    blob: str  # empty if there is no such file


class Trace(Frozen):
    file: FileState
    path: str  # after any renames
    baseline: str  # the blob that the memory is about; empty if it knew of none on the trunk
    last: FileVersion


class _FileEvent(Frozen):
    position: int
    path: str  # where the file is afterwards
    before: str
    after: FileVersion


class FileHistory:
    def __init__(
        self,
        steps: Sequence[HistoryStep],
        renames: Mapping[str, Mapping[str, str]],
        lost: Sequence[HistoryStep] = (),
        followed: Collection[str] = (),
    ) -> None:
        """The `lost` steps are undone, then those of `steps` that are not `followed` are taken."""
        self._events: dict[str, list[_FileEvent]] = {}
        self._positions: dict[str | None, int] = {}
        self._times = list(accumulate((step.commit.time for step in steps), max))
        self._end = len(lost) + len(steps)
        for position, step in enumerate(reversed(lost)):
            inverse = {path: (new, old) for path, (old, new) in step.commit.changes.items()}
            moves = {new: old for old, new in renames.get(step.commit.oid, {}).items()}
            self._add(position, None, inverse, moves)
        for position, step in enumerate(steps, len(lost)):
            self._positions.update(dict.fromkeys(step.brought, position))
            oid = step.commit.oid
            if oid not in followed:
                self._add(position, oid, step.commit.changes, renames.get(oid, {}))

    @property
    def paths(self) -> Collection[str]:
        """Of any other file, there is nothing to trace."""
        return self._events.keys()

    def trace(self, file: FileState) -> Trace | None:
        """For a memory that was there as the steps were taken. None if they left its file alone."""
        made = self._positions.get(file.commit, _EARLIER)
        if not file.line_changed_it:
            return self._trace(file, made, made)
        # Its line has a version of its own, of which the trunk says nothing until it lands.
        landed = self._positions.get(file.landed_at, _EARLIER) if file.adopted else self._end
        return self._trace(file, made, max(made, landed))

    def trace_afterwards(self, file: FileState) -> Trace | None:
        """For a memory that came afterwards, whose place in the history may be only a date."""
        events = self._events.get(file.path)
        if not events or file.commit in self._positions:
            return self.trace(file)
        made = bisect_left(self._times, datetime.fromisoformat(file.created_at).timestamp())
        if file.line_changed_it:
            return self._trace(file, made, self._positions.get(file.landed_at, self._end))
        # The next change may well be the work that it describes. A file long gone is gone.
        first = next((event for event in events if event.position >= made), events[-1])
        return self._trace(file, first.position, first.position if first.after.blob else _EARLIER)

    def _trace(self, file: FileState, start: int, own: int) -> Trace | None:
        """Changes up to the position `own` are the memory's own work, and so set its baseline."""
        baseline = file.baseline
        last = None
        for last in self._events_from(file.path, start):
            if last.position <= own or baseline == NEXT_VERSION:
                baseline = last.after.blob if own < self._end else ""
            elif not baseline:
                baseline = last.before or last.after.blob
        return Trace(file, last.path, baseline, last.after) if last else None

    def _events_from(self, path: str, start: int) -> Iterator[_FileEvent]:
        """A file's changes from a position on, under whichever names it takes."""
        while True:
            events = self._events.get(path, [])
            for event in events[bisect_left(events, start, key=lambda each: each.position) :]:
                yield event
                if event.path != path:
                    path = event.path
                    start = event.position + 1
                    break
            else:
                return

    def _add(
        self,
        position: int,
        commit: str | None,
        changes: Mapping[str, tuple[str, str]],
        moves: Mapping[str, str],
    ) -> None:
        for path, (before, _) in changes.items():
            now = moves.get(path, path)
            after = FileVersion(commit, oid_in(changes[now][1]))
            event = _FileEvent(position, now, oid_in(before), after)
            self._events.setdefault(path, []).append(event)
