"""Whether there may be a hand-over at all. Mostly there is none, and nothing more is loaded."""

from __future__ import annotations

import json
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from git_mem.capture import queue
from git_mem.capture.in_hook.payloads import Json, mapping
from git_mem.capture.in_hook.spool import RESPONSE, Spool, kind
from git_mem.store import start_up
from git_mem.view import View

TYPE_CHECKING = False
if TYPE_CHECKING:
    from git_mem.handover.values import HandOver
    from git_mem.store.progress import Progress

NO_LINE = 0  # for a branch on which nothing has been filed yet


def here(view: View, reader: str = "", *, prompt: str = "") -> list[HandOver]:
    """What other conversations than the `reader`'s have left on this checkout's line, newest first.

    `prompt` is the user's, if it asks to go on with earlier work.
    """
    workspace = view.workspace
    if workspace is None or view.project != workspace.project or view.scope.only_lines:
        return []
    line_id = line_here(view)
    spool = queue.spool_of(workspace)
    turns = _queued_here(spool, workspace.repo.root)
    has_neighbours = any(_may_be_left(spool, turn, reader, prompt) for turn in turns)
    open_lines = start_up.lines_with_work_left(workspace.store, workspace.clone.id)
    # Work that is left on the trunk may have been given this branch since.
    if not (prompt or has_neighbours) and open_lines.isdisjoint([line_id, None]):
        return []
    from git_mem.handover import standing

    return standing.for_reader(view, line_id, turns, reader, prompt)


def everywhere(view: View) -> list[HandOver]:
    """Those of every line of this clone, newest first."""
    workspace = view.workspace
    if workspace is None or view.project not in (None, workspace.project):
        return []
    from git_mem.handover import standing

    found = here(View.of(workspace, view.snapshot))
    open_lines = start_up.lines_with_work_left(workspace.store, workspace.clone.id)
    for line_id in open_lines - {line_here(view)}:
        found += standing.elsewhere(view, line_id)
    return sorted(found, key=lambda hand_over: -hand_over.at)


def with_records(view: View) -> tuple[list[HandOver], list[Progress]]:
    """For the branch's description, which an agent may draft in the middle of a turn."""
    assert view.workspace
    from git_mem.handover import standing

    turns = _queued_here(queue.spool_of(view.workspace), view.workspace.repo.root)
    return standing.with_records(view, line_here(view), turns)


def own(view: View, session: str) -> HandOver | None:
    """Where a conversation's own work stands, even in the middle of a turn."""
    if view.workspace is None:
        return None
    from git_mem.handover import standing

    spool = queue.spool_of(view.workspace)
    turns = [
        turn for turn in queue.turns(spool) if _event(spool, turn[0][0]).get("session") == session
    ]
    return standing.own(view, line_here(view), turns, session)


def line_here(view: View) -> int | None:
    """None on the trunk."""
    workspace, snapshot = view.workspace, view.snapshot
    if workspace and snapshot and workspace.repo.branch() == snapshot.trunk:
        return None
    return view.scope.own_line or NO_LINE


def _queued_here(spool: Spool, root: str) -> Sequence[tuple[list[str], bool]]:
    """The turns that the worker has yet to file, and whether each is over."""
    found = []
    for names, is_over in queue.turns(spool):
        if any(_event(spool, name).get("root") == root for name in (names[0], names[-1])):
            found.append((names, is_over))
    return found


def _may_be_left(spool: Spool, turn: tuple[list[str], bool], reader: str, prompt: str) -> bool:
    """A neighbour's running turn is its own, unless the user asks. Codex's may only seem to run."""
    names, is_over = turn
    first = _event(spool, names[0])
    is_running = not is_over and first.get("client") != "codex" and RESPONSE not in map(kind, names)
    return first.get("session") != reader and (bool(prompt) or not is_running)


@lru_cache(maxsize=256)  # a queued event never changes
def _event(spool: Spool, name: str) -> Json:
    with suppress(OSError, ValueError, RecursionError):  # the worker has taken it, or it is damaged
        return mapping(json.loads(spool.read(name)))
    return {}
