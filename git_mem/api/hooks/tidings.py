"""What an agent hears of the work around it: new pins and notes, landings, overlaps and failures.

Each kind is imported only at an event that may bring it.
"""

from __future__ import annotations

import time
from collections.abc import Sequence
from functools import partial

from git_mem import bulletin
from git_mem.capture.in_hook import shell, spool
from git_mem.errors import GitError
from git_mem.recall import notices
from git_mem.recall.conversation import Conversation
from git_mem.recall.notices import Notice
from git_mem.recall.occasion import EDIT, FAILURE, Occasion
from git_mem.text import one_line
from git_mem.view import View

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from git_mem.model import Memory
    from git_mem.recall.choose import Recaller

_MOST_ROWS = 3
_MOST_FAILURES = 2
_SHARE_FOR_OVERLAPS = 0.5  # of the time that is left
_JUDGING_SECONDS = 0.2
_PATH_WIDTH = 80
_BYTES_PER_TOKEN = 4


class Tidings:
    """Those of one event. `find` reads the store, and `give` notes them in the conversation."""

    def __init__(
        self,
        before: Conversation,
        occasions: Sequence[Occasion],
        *,
        room: int,
        session: str,
        own_call: str,
        is_loaded: Callable[[Memory], bool],
        has_recall: bool,
    ) -> None:
        """`own_call` is the event's command. What that made is no news to the agent.

        Pins are told even if it no longer `has_recall`, as the start-up context is.
        """
        self._before = before
        self._occasions = occasions
        self._room = room
        self._session = session
        self._own_call = own_call
        self._is_loaded = is_loaded
        self._has_recall = has_recall
        self._bulletin = ""
        self._found: list[Notice] = []
        self._own: list[str] = []  # the keys of what the agent did itself
        self._is_late: dict[str, bool] = {}  # each search for overlaps, by its key
        self.given: list[Notice] = []

    def find(self, view: View, recaller: Recaller, deadline: float) -> None:
        # It is read before the store, so that whatever is posted later is still news.
        self._bulletin = bulletin.read(view.store.home)
        if self._before.has_missed(self._bulletin):
            self._find_pins(view)
            if self._has_recall:
                self._find_notes(recaller)
                self._find_landings(view)
        now = time.monotonic()
        deadline = now + (deadline - now) * _SHARE_FOR_OVERLAPS
        edits = []
        for occasion in self._occasions:
            if occasion.moment == FAILURE:
                self._find_failures(view, occasion)
            elif occasion.moment == EDIT:
                edits.append(occasion)
        # A search that ran out of time goes on, with all that is uncommitted in its file.
        left = [path for path in self._before.files if _unfinished(path) in self._before.told]
        edits = [edit for edit in edits if edit.path not in left]
        for edit in edits + [Occasion(EDIT, path=path, command=self._own_call) for path in left]:
            self._find_overlaps(view, edit, deadline)
            self._is_late[_unfinished(edit.path)] = time.monotonic() > deadline

    def give(self, talk: Conversation, budget: int) -> int:
        """Returns the turn's `budget` for recall, less any that the client no longer has room for.

        News for which there is no room comes at the next event.
        """
        talk.told.difference_update(self._is_late)
        talk.told.update(self._own, filter(self._is_late.get, self._is_late))
        self.given, is_all = notices.give(talk, self._found, self._room)
        if is_all:
            talk.bulletin = self._bulletin
        left = self._room - sum(len(notice.text.encode()) + 1 for notice in self.given)
        return min(budget, talk.tokens + left // _BYTES_PER_TOKEN)

    def _is_own(self, memory: Memory) -> bool:
        call = self._own_call
        return not memory.pinned_here and memory.title in call and shell.is_ours(call)

    def _find_pins(self, view: View) -> None:
        from git_mem.context import pins
        from git_mem.recall import new_pins
        from git_mem.store import start_up

        told = self._before.told
        every = start_up.pins(view.store, view.scope)
        new = [each for each in every if pins.key(each) not in told]
        self._own += [pins.key(each) for each in new if self._is_own(each)]
        new = [each for each in new if not (self._is_own(each) or self._is_loaded(each))]
        self._found += new_pins.withdrawn(every, told)
        if new:
            self._found += new_pins.added(view.judged(new, seconds=_JUDGING_SECONDS), told)

    def _find_notes(self, recaller: Recaller) -> None:
        last_id = bulletin.last_id(self._before.bulletin or "")
        rows = []
        for row in recaller.new_notes(last_id, self._before.files_in_hand):
            if self._is_own(row.memory):
                self._own += row.keys
            elif not row.memory.pinned:
                rows.append(row)
        if rows:
            text = notices.framed("New notes that bear on this work", [row.row() for row in rows])
            reasons = {str(row.memory.ref): row.reason for row in rows}
            keys = [key for row in rows for key in row.keys]
            self._found.append(Notice(text, "new note", reasons, keys=keys))

    def _find_landings(self, view: View) -> None:
        workspace, snapshot, before = view.workspace, view.snapshot, self._before
        if not (workspace and snapshot and before.files):
            return
        from git_mem.neighbours import landings

        new = {}
        for landed in landings.changing(workspace, before.files):
            key = f"landing {landed.line_id} {landed.seq}"
            is_own = landed.line_id == view.scope.own_line or landed.branch in before.branches
            if is_own or landings.is_work_of(workspace, landed, self._session, self._own_call):
                self._own.append(key)
            elif key not in before.told:
                new[key] = landed
        if not new:
            return
        from git_mem.neighbours import wording
        from git_mem.neighbours.purposes import Purposes

        rows = []
        reasons: dict[str, str] = {}
        for landed in list(new.values())[:_MOST_ROWS]:
            purpose = Purposes(workspace, snapshot).of_line(landed.line_id, landed.paths[0])
            is_here = landings.is_here(workspace, landed)
            rows.append(wording.landing(landed, snapshot.trunk, purpose, is_here=is_here))
            reasons |= dict.fromkeys(map(str, purpose.refs), "it says what the branch was for")
        rows += wording.others([landed.branch for landed in new.values()][_MOST_ROWS:])
        text = notices.framed("Work has landed in files that this conversation has used", rows)
        self._found.append(Notice(text, "landing", reasons, keys=list(new)))

    def _find_overlaps(self, view: View, edit: Occasion, deadline: float) -> None:
        from git_mem.neighbours import overlaps

        workspace, snapshot = view.workspace, view.snapshot
        if not (workspace and snapshot):
            return

        def keys(branch: str) -> list[str]:
            """A branch's mark outlasts a renaming, but it may have none yet."""
            known_by = dict.fromkeys([branch, snapshot.markers.get(branch) or branch])
            return [f"overlap {spool.tag(each)} {spool.tag(edit.path)}" for each in known_by]

        try:
            meetings = overlaps.with_edit(
                workspace,
                snapshot,
                view.scope,
                edit.path,
                [replacement.new for replacement in edit.replacements],
                is_committed="git commit" in edit.command
                and not shell.brings_commits(edit.command),
                is_told=lambda branch: not self._before.told.isdisjoint(keys(branch)),
                deadline=deadline,
            )
        except GitError:  # the next edit tries again, and this one still has its recall
            return
        if not meetings:
            return
        from git_mem.neighbours import wording
        from git_mem.neighbours.purposes import Purposes

        names = list(dict.fromkeys(meeting.change.name for meeting in meetings))
        first = [meeting for meeting in meetings if meeting.change.name in names[:_MOST_ROWS]]
        sides = overlaps.sides(first, partial(Purposes(workspace, snapshot).of_change, edit.path))
        rows = [*map(wording.overlap, sides), *wording.others(names[_MOST_ROWS:])]
        text = notices.framed(f"Other open work on {one_line(edit.path, _PATH_WIDTH)}", rows)
        refs = [str(ref) for side in sides for ref in side.purpose.refs]
        reasons = dict.fromkeys(refs, "it says what the other work is for")
        told = [key for name in names for key in keys(name)]
        self._found.append(Notice(text, "overlap", reasons, keys=told))

    def _find_failures(self, view: View, failed: Occasion) -> None:
        from git_mem.neighbours import failures, wording

        if view.workspace is None:
            return
        new = {}
        seen = failures.seen_elsewhere(view, view.workspace, failed.command, failed.output)
        for each in seen[:_MOST_FAILURES]:
            # Once more, when the neighbour has found the remedy.
            state = "mended" if each.failure.passed else "failing"
            key = f"{state} {spool.tag(each.branch)} {spool.tag(each.failure.signature)}"
            if key not in self._before.told:
                new[key] = each
        if new:
            rows = [wording.failure(each) for each in new.values()]
            refs = [str(each.memory.ref) for each in new.values() if each.memory]
            reasons = dict.fromkeys(refs, "a command failed the same way on another branch")
            text = notices.framed("Other branches have met this failure", rows)
            self._found.append(Notice(text, "neighbour's failure", reasons, keys=list(new)))


def _unfinished(path: str) -> str:
    return f"unfinished search {spool.tag(path)}"
