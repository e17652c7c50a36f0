"""Which conversations' progress stands as a hand-over now, and what git says of their files."""

import time
from collections.abc import Collection, Sequence
from contextlib import suppress

from git_mem.capture import advancing, check_runs, queue, versions
from git_mem.capture.events import RUNNING
from git_mem.capture.in_hook import spool
from git_mem.capture.in_hook.whereabouts import Whereabouts
from git_mem.english import resuming
from git_mem.errors import GitError, StoreError
from git_mem.frozen import replace
from git_mem.git import objects
from git_mem.git.gitdir import HEADS, GitDir
from git_mem.git.history import oid_in
from git_mem.git.repository import Repository
from git_mem.handover import lapsing, queued
from git_mem.handover.queued import Turns
from git_mem.handover.values import HandOver
from git_mem.store import lines, progress
from git_mem.store.progress import Progress
from git_mem.turn import FAILED
from git_mem.view import View

_MOST = 3  # on one line
# A turn that has been silent for so long may be one whose client was killed.
_SILENT_SECONDS = 600


def for_reader(
    view: View, line_id: int | None, turns: Turns, reader: str, prompt: str
) -> list[HandOver]:
    line = _LineOfWork.here(view, line_id, turns)
    means_another = resuming.means_anothers_work(prompt)
    for record in line.records if prompt and not means_another else ():
        # In a conversation that has work of its own, "go on" means that.
        is_own = record.session == reader and (record.asked or record.edited_at)
        if is_own and not (record.is_lapsed or advancing.is_overtaken(record, line.records)):
            return []

    def is_free(record: Progress) -> bool:
        """A running neighbour's work is its own, unless the user may know that it has stopped."""
        if record.cut_off != RUNNING:
            return True
        is_silent = time.time() - record.at > _SILENT_SECONDS
        return bool(prompt) and (is_silent or record.client in prompt.lower())

    free = [each for each in line.records if each.session != reader and is_free(each)]
    return line.standing(free) or (line.last_stop(free) if prompt else [])


def elsewhere(view: View, line_id: int | None) -> list[HandOver]:
    """Those of a line that is not checked out here."""
    line = _LineOfWork.away(view, line_id)
    return line.standing(line.records) if line else []


def with_records(
    view: View, line_id: int | None, turns: Turns
) -> tuple[list[HandOver], list[Progress]]:
    """This line's, even of turns that are running, and the progress of all its conversations."""
    line = _LineOfWork.here(view, line_id, turns)
    return line.standing(line.records), line.records


def own(view: View, line_id: int | None, turns: Turns, session: str) -> HandOver | None:
    """On this line, or else wherever it last worked."""
    assert view.workspace
    workspace = view.workspace
    works = queued.works(workspace, turns)
    line = _LineOfWork.here(view, line_id, ())
    every = progress.of_conversation(workspace.store, workspace.clone.id, session)
    earlier = [each for each in every if each.line_id == line_id][:1] or every[:1]
    others = [each for each in line.records if each.session != session]
    for record in queued.applied([*earlier, *others], works):
        if record.session == session:
            if not record.taken_from and resuming.asks_to_go_on(record.task):
                record = advancing.taken_over(record, others)
            hand_over = line.described(record)
            if record.cut_off != RUNNING and line.has_lapsed(record):
                return HandOver(**{name: vars(hand_over)[name] for name in _IDENTITY})
            return hand_over
    return None


_IDENTITY = ("session", "client", "branch", "line_id", "at", "task")


def _brought_from_the_trunk(view: View, known: Collection[str]) -> list[Progress]:
    """Work that was left uncommitted there, and that the user has since given this branch."""
    assert view.workspace
    assert view.snapshot
    workspace, repo = view.workspace, view.workspace.repo
    found = []
    for record in progress.on_line(workspace.store, workspace.clone.id, None):
        if record.session in known or record.root != repo.root or not record.may_have_work_left:
            continue
        left = [path for path in record.files if record.blobs.get(path)]
        with suppress(GitError):
            here = versions.as_of(repo, left, time.time())
            same = [path for path in left if here.get(path) == record.blobs[path]]
            trunk = view.snapshot.tip(repo, view.snapshot.trunk)
            held = objects.entries(repo, trunk, same) if trunk else {}
            if any(oid_in(held.get(path, "")) != here[path] for path in same):
                found.append(replace(record, branch=repo.branch() or record.branch))
    return found


class _LineOfWork:
    """One line's records, its tip, and the worktree that has it checked out, if any."""

    def __init__(
        self, view: View, records: list[Progress], head: str, checkout: Repository | None
    ) -> None:
        assert view.workspace
        assert view.snapshot
        self._workspace = view.workspace
        self._snapshot = view.snapshot
        self.records = records
        self._head = head
        self._checkout = checkout

    @classmethod
    def here(cls, view: View, line_id: int | None, turns: Turns) -> "_LineOfWork":
        assert view.workspace
        assert view.snapshot
        workspace, repo = view.workspace, view.workspace.repo
        branch = repo.branch()
        works = queued.works(workspace, turns)
        stored = progress.on_line(workspace.store, workspace.clone.id, line_id)
        if line_id is not None:
            stored += _brought_from_the_trunk(view, {record.session for record in stored})
        records = queued.applied(stored, [w for w in works if w.last.where == (repo.root, branch)])
        records = [replace(record, line_id=line_id) for record in records]
        return cls(view, records, view.snapshot.tip(repo, branch) or "", repo)

    @classmethod
    def away(cls, view: View, line_id: int | None) -> "_LineOfWork | None":
        """None once its branch is gone."""
        assert view.workspace
        assert view.snapshot
        workspace = view.workspace
        records = progress.on_line(workspace.store, workspace.clone.id, line_id)
        branch = view.snapshot.trunk
        if line_id is not None:
            alive = [
                each for each in lines.with_ids(workspace.store, [line_id]) if not each.gone_at
            ]
            if not alive:
                return None
            branch = alive[0].name
        head = workspace.repo.resolve(HEADS + branch) or ""
        checkout = None
        for tree in map(GitDir.around, {record.root for record in records}):
            if tree and tree.common_dir == workspace.repo.common_dir and tree.branch() == branch:
                checkout = Repository(tree.root, tree.git_dir, tree.common_dir)
        return cls(view, [replace(record, branch=branch) for record in records], head, checkout)

    def standing(self, candidates: Sequence[Progress]) -> list[HandOver]:
        found: list[HandOver] = []
        lapsed = []
        for record in candidates:
            if not record.may_have_work_left or len(found) == _MOST:
                continue
            hand_over = None if self.has_lapsed(record) else self.described(record)
            if hand_over and hand_over.has_work_left:
                found.append(hand_over)
            else:
                lapsed.append(record)
        self._note_lapsed(lapsed)
        return found

    def _note_lapsed(self, records: Sequence[Progress]) -> None:
        """It only spares the next reader the same questions, so it waits for no lock."""
        stored = [record for record in records if record.id]
        if stored:
            store = self._workspace.store
            with suppress(StoreError), store.short_timeout(0):
                progress.note_lapsed(store, stored)

    def last_stop(self, candidates: Sequence[Progress]) -> list[HandOver]:
        """The user knows of work to go on with, which the last words may tell in any wording."""
        latest = advancing.last_stop(candidates)
        if latest is None:
            return []
        if self.has_lapsed(latest):
            self._note_lapsed([latest])
            return []
        return [replace(self.described(latest), last_words=latest.last_words, may_be_finished=True)]

    def has_lapsed(self, record: Progress) -> bool:
        if record.is_lapsed or advancing.is_overtaken(record, self.records):
            return True
        try:
            return lapsing.has_lapsed(self._workspace, self._snapshot, record, self._head)
        except GitError:  # nothing shows that it has
            return False

    def described(self, record: Progress) -> HandOver:
        # Another conversation may have run the same check since.
        runs = check_runs.latest({run for each in (record, *self.records) for run in each.checks})
        failed = [run for run in runs if run.outcome == FAILED and run in record.checks]
        uncommitted, missing = self._files(record)
        is_running = record.cut_off == RUNNING
        return HandOver(
            session=record.session,
            client=record.client,
            branch=record.branch,
            line_id=record.line_id or None,
            at=record.at,
            task=record.task,
            asked=record.asked if record.cut_off and record.asked != record.task else "",
            todos=record.todos if record.open_todos else (),
            left=record.left,
            last_words=record.last_words if record.was_asked_to_stop else "",
            cut_off="" if is_running else record.cut_off,
            is_running=is_running,
            may_go_on=not record.cut_off and self._is_open(record.session),
            failing=tuple(run for run in failed if run.at >= record.edited_at),
            failed_earlier=tuple(run for run in failed if run.at < record.edited_at),
            uncommitted=uncommitted,
            missing=missing,
        )

    def _files(self, record: Progress) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Those of its files that are uncommitted, and those that have lost its edits."""
        if self._checkout is None or not record.files:
            return (), ()
        try:
            dirty = objects.uncommitted(self._checkout, record.files, untracked=True)
            clean = [path for path in record.files if path in record.blobs and path not in dirty]
            held = (
                objects.entries(self._checkout, self._head, clean) if clean and self._head else {}
            )
        except GitError:  # what is left to do matters more than what a slow git could add
            return (), ()
        lost = [p for p in clean if oid_in(held.get(p, "")) != record.blobs[p]]
        return tuple(sorted(dirty)), tuple(lost)

    def _is_open(self, session: str) -> bool:
        positions = Whereabouts(queue.spool_of(self._workspace)).positions()
        return any(position.session == spool.tag(session) for position in positions)
