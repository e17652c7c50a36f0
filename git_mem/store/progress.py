"""How far each conversation has got on each line. It is no memory, and never leaves the store."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress

from git_mem.frozen import Frozen
from git_mem.store.database import Row, Store
from git_mem.store.phrases import Phrases, unescaped
from git_mem.turn import FAILED

TYPE_CHECKING = False  # importing `typing` for this would slow every hook
if TYPE_CHECKING:
    from typing import Any

_MOST_READ = 50


class Todo(Frozen):
    id: str  # the client's, if it gives one
    text: str
    is_started: bool = False
    is_done: bool = False


class CheckRun(Frozen):
    """The last time that a test, build or lint was run."""

    parts: tuple[str, ...]  # its simple commands
    outcome: str  # PASSED, FAILED or NOT_KNOWN
    at: float
    cause: str = ""
    # The code that a pass ran on: this commit, but for these files. Either may be unknown.
    commit: str | None = None
    blobs: tuple[tuple[str, str], ...] | None = None

    @property
    def command(self) -> str:
        return " && ".join(self.parts)


class Progress(Frozen, kw_only=True):
    session: str
    client: str
    branch: str  # or the name of a detached worktree
    root: str
    began: float  # when the conversation came to this work
    at: float  # when it last did or said something that bears on it
    id: int | None = None  # None until it is stored
    line_id: int | None = None  # None on the trunk
    awaits: int = 0  # the line's first checkpoint that has all of its work
    commit: str | None = None  # HEAD, at that time
    blobs: Mapping[str, str] = {}  # of what was then uncommitted; empty for a deleted file
    edited_at: float = 0
    files: tuple[str, ...] = ()  # that it has changed
    task: str = ""  # the request that the work serves
    asked: str = ""  # the latest request that named any work
    todos: tuple[Todo, ...] = ()
    are_todos_current: bool = False  # or else the work has gone on without the list
    left: tuple[str, ...] = ()  # by its closing words
    last_words: str = ""  # on its work, unless they or its list say that all is done
    was_asked_to_stop: bool = False  # and so its last words are meant for whoever goes on
    cut_off: str = ""  # what ended its last turn, unless the agent did
    checks: tuple[CheckRun, ...] = ()
    had_private_text: bool = False
    touched_another_repository: bool = False
    taken_from: tuple[str, ...] = ()  # the conversations whose words it has taken over
    is_lapsed: bool = False

    @property
    def open_todos(self) -> list[Todo]:
        return [todo for todo in self.todos if self.are_todos_current and not todo.is_done]

    @property
    def may_have_work_left(self) -> bool:
        """Uncommitted files alone are not that: most agents leave the commit to the user."""
        fails = any(run.outcome == FAILED and run.at >= self.edited_at for run in self.checks)
        has_said_so = self.open_todos or self.left or self.was_asked_to_stop
        return not self.is_lapsed and bool(has_said_so or self.cut_off or fails)


def on_line(store: Store, clone_id: int, line_id: int | None) -> list[Progress]:
    """The latest, newest first."""
    return _select(store, "clone_id = ? AND line_id IS ?", [clone_id, line_id])


def of_conversation(store: Store, clone_id: int, session: str) -> list[Progress]:
    """Newest first."""
    return _select(store, "+clone_id = ? AND session = ?", [clone_id, session])


def put(store: Store, clone_id: int, progress: Progress) -> None:
    store.run(
        """REPLACE INTO progress (id, clone_id, line_id, session, at, is_open, is_lapsed, state)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?)""",
        [
            *(progress.id, clone_id, progress.line_id, progress.session, progress.at),
            *(progress.may_have_work_left, progress.is_lapsed, json.dumps(_state(progress))),
        ],
    )


def note_lapsed(store: Store, lapsed: Iterable[Progress]) -> None:
    """Unless its conversation has gone on since it was read."""
    sql = "UPDATE progress SET is_open = 0, is_lapsed = 1 WHERE id = ? AND at = ?"
    store.run_many(sql, [(progress.id, progress.at) for progress in lapsed])


def expire(store: Store, before: float) -> None:
    """A branch's are kept while it lives, for whoever comes back to it and for its description."""
    alive = "SELECT 1 FROM lines WHERE lines.id = line_id AND gone_at IS NULL"
    store.run(f"DELETE FROM progress WHERE at < ? AND NOT EXISTS ({alive})", [before])


def telling_of(db: sqlite3.Connection, sessions: Collection[str], phrases: Phrases) -> list[int]:
    """The ids of those that come of these conversations or have these words, in any copy."""
    found = []
    for number, session, state in db.execute("SELECT id, session, state FROM progress"):
        text, sources = unescaped(str(state)), [session]
        with suppress(ValueError, TypeError, KeyError):
            saved = json.loads(state)
            text = unescaped(json.dumps(saved, ensure_ascii=False))
            sources += saved["taken_from"]
        if any(source in sessions for source in sources) or phrases.are_in(text):
            found.append(number)
    return found


def erase(store: Store, sessions: Collection[str], phrases: Phrases) -> None:
    """Each goes whole, since a to-do list may put forgotten text in other words."""
    with store.transaction():
        ids = telling_of(store.connection, sessions, phrases)
        store.run_many("DELETE FROM progress WHERE id = ?", [(number,) for number in ids])


def _select(store: Store, condition: str, values: Sequence[object]) -> list[Progress]:
    sql = f"SELECT * FROM progress WHERE {condition} ORDER BY at DESC LIMIT {_MOST_READ}"
    found = []
    for row in store.rows(sql, values):
        with suppress(ValueError, TypeError, KeyError):  # a damaged one must not cost the rest
            found.append(_progress(row, json.loads(row["state"])))
    return found


def _state(progress: Progress) -> dict[str, object]:
    return {
        "client": progress.client,
        "branch": progress.branch,
        "root": progress.root,
        "began": progress.began,
        "awaits": progress.awaits,
        "commit": progress.commit,
        "blobs": dict(progress.blobs),
        "edited_at": progress.edited_at,
        "files": progress.files,
        "task": progress.task,
        "asked": progress.asked,
        "todos": [(each.id, each.text, each.is_started, each.is_done) for each in progress.todos],
        "todos_current": progress.are_todos_current,
        "left": progress.left,
        "last_words": progress.last_words,
        "asked_to_stop": progress.was_asked_to_stop,
        "cut_off": progress.cut_off,
        "checks": [
            (run.parts, run.outcome, run.at, run.cause, run.commit, run.blobs)
            for run in progress.checks
        ],
        "private": progress.had_private_text,
        "another_repository": progress.touched_another_repository,
        "taken_from": progress.taken_from,
    }


def _progress(row: Row, state: dict[str, Any]) -> Progress:
    return Progress(
        id=row["id"],
        line_id=row["line_id"],
        session=row["session"],
        at=row["at"],
        is_lapsed=bool(row["is_lapsed"]),
        client=state["client"],
        branch=state["branch"],
        root=state["root"],
        began=state["began"],
        awaits=state["awaits"],
        commit=state["commit"],
        blobs=state["blobs"],
        edited_at=state["edited_at"],
        files=tuple(state["files"]),
        task=state["task"],
        asked=state["asked"],
        todos=tuple(Todo(*todo) for todo in state["todos"]),
        are_todos_current=state["todos_current"],
        left=tuple(state["left"]),
        last_words=state["last_words"],
        was_asked_to_stop=state["asked_to_stop"],
        cut_off=state["cut_off"],
        checks=tuple(_check_run(*run) for run in state["checks"]),
        had_private_text=state["private"],
        touched_another_repository=state["another_repository"],
        taken_from=tuple(state["taken_from"]),
    )


def _check_run(
    parts: list[str],
    outcome: str,
    at: float,
    cause: str,
    commit: str | None,
    blobs: list[list[str]] | None,
) -> CheckRun:
    pairs = None if blobs is None else tuple((path, oid) for path, oid in blobs)
    return CheckRun(tuple(parts), outcome, at, cause, commit, pairs)
