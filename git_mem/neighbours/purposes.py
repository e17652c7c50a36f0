"""What a neighbour's change to a file is for. Its notes and decisions stay with its branch."""

from collections.abc import Iterable
from functools import cached_property

from git_mem import dates
from git_mem.adoption import markers
from git_mem.adoption.snapshot import RefSnapshot
from git_mem.capture.events import TurnWork
from git_mem.context import kinds
from git_mem.model import Memory
from git_mem.neighbours import changes, running
from git_mem.neighbours.changes import FileChange
from git_mem.neighbours.overlaps import Purpose
from git_mem.recall import task_words
from git_mem.redact import redact
from git_mem.store import lines, open_work, reading
from git_mem.turn import USER
from git_mem.workspace import Workspace


class Purposes:
    def __init__(self, workspace: Workspace, snapshot: RefSnapshot) -> None:
        self._workspace = workspace
        self._snapshot = snapshot

    @cached_property
    def running(self) -> list[TurnWork]:
        return running.turns(self._workspace)

    def of_change(self, path: str, change: FileChange) -> Purpose:
        asked = _first_task(
            work.request
            for work in self.running
            if work.line_name == change.name and (path in work.files_modified or _wrote(work, path))
        )
        if change.committed:
            found = self.of_line(change.committed.line_id, change.committed.path, path)
            return Purpose(asked or found.task, found.commit or redact(change.subject), found.refs)
        if asked:
            return Purpose(asked)
        # An edit that is not committed is explained by no commit, nor by a turn that made one.
        since = dates.from_epoch(changes.stale_before())
        turns = [m for m in self._accounts_in(change, path) if m.created_at >= since][:1]
        return _purpose([turn for turn in turns if kinds.is_turn(turn) and not turn.made_commits])

    def of_line(self, line_id: int, *paths: str) -> Purpose:
        return _purpose(self._accounts(line_id, *paths))

    def _accounts_in(self, change: FileChange, path: str) -> list[Memory]:
        if change.name == self._snapshot.trunk:
            return self._accounts(None, path)
        uid = self._snapshot.markers.get(change.name)
        if change.worktree and not uid:
            uid = markers.of_worktree(change.worktree.git_dir)
        line = lines.with_uid(self._workspace.store, uid)
        return self._accounts(line.id, path) if line else []

    def _accounts(self, line_id: int | None, *paths: str) -> list[Memory]:
        store = self._workspace.store
        refs = open_work.accounts_of(store, self._workspace.project, line_id, paths)
        return sorted(reading.get(store, refs), key=lambda memory: memory.ref, reverse=True)


def _wrote(work: TurnWork, path: str) -> bool:
    return work.changed_something and any(path in run.paths for run in work.commands)


def _purpose(accounts: list[Memory]) -> Purpose:
    """The first turn that changed the file says why it was opened, and later ones only mend it."""
    turns = [memory for memory in reversed(accounts) if kinds.is_turn(memory)][:1]
    commits = [memory for memory in reversed(accounts) if kinds.is_commit(memory)][:1]
    task = ""
    for memory in turns:
        asked = (said for turn in memory.standing_turns for said in turn.said_by(USER))
        task = _first_task(asked) or memory.title
    subject = commits[0].title if commits else ""
    return Purpose(task, subject, tuple(memory.ref for memory in (*turns, *commits)))


def _first_task(prompts: Iterable[str]) -> str:
    return next(filter(task_words.names_a_task, prompts), "")
