"""Events as the worker reads them back, and a turn's work on each line that it touched."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from git_mem.capture.in_hook import shell, spool, tool_use
from git_mem.store.validation import digest
from git_mem.text import storable

_MOMENT = ("branch", "commit", "line", "at")


@dataclass(frozen=True, kw_only=True)
class Event:
    kind: str
    client: str
    session: str
    at: float
    root: str
    branch: str | None = None  # None if HEAD was detached
    commit: str | None = None
    line: str | None = None  # the mark of the branch or worktree
    turn: str = ""  # the client's own id for it
    agent: str = ""  # a subagent's id
    model: str = ""
    text: str = ""  # the prompt, command, edit or closing words
    tool: str = ""
    action: str = ""
    paths: Sequence[str] = ()
    output: str = ""
    failed: bool = False
    uncommitted: Mapping[str, float] | None = None  # each such path, and when it was touched

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Event:
        """A newer version's fields are passed over."""
        return cls(**{f.name: values[f.name] for f in fields(cls) if f.name in values})

    @property
    def where(self) -> tuple[str, str | None]:
        return self.root, self.branch


@dataclass(frozen=True, kw_only=True)
class TurnWork:
    """What one turn did on one line."""

    request: str
    closing: str
    events: Sequence[Event]
    started: float
    base: str | None  # the worktree's commit when the turn first came to it
    # What git says the turn's commands did, where it could be asked.
    touched: Sequence[str] = ()
    commits: Sequence[str] = ()

    @property
    def last(self) -> Event:
        return self.events[-1]

    @property
    def line_name(self) -> str:
        return self.last.branch or storable(os.path.basename(self.last.root))

    @property
    def steps(self) -> list[Event]:
        return [event for event in self.events if event.kind == spool.STEP]

    @property
    def edits(self) -> list[Event]:
        return [step for step in self.steps if step.action == tool_use.EDIT and not step.failed]

    @property
    def commands(self) -> list[Event]:
        return [step for step in self.steps if step.action == tool_use.RUN]

    @property
    def reports(self) -> list[str]:
        """What its subagents said when they finished."""
        said = (event.text for event in self.events if event.kind == spool.REPORT)
        return [text for text in dict.fromkeys(said) if text and text != self.closing]

    @property
    def files_modified(self) -> tuple[str, ...]:
        edited = (path for edit in self.edits for path in edit.paths)
        return tuple(dict.fromkeys((*edited, *self.touched)))

    @property
    def files_read(self) -> tuple[str, ...]:
        reads = (step for step in self.steps if step.action != tool_use.EDIT and not step.failed)
        modified = self.files_modified
        return tuple(dict.fromkeys(p for step in reads for p in step.paths if p not in modified))

    @property
    def changed_something(self) -> bool:
        wrote = any(shell.writes(run.text) for run in self.commands if not run.failed)
        return bool(self.edits or self.touched or wrote)

    @property
    def is_committed(self) -> bool:
        """Whether its last commit holds all that it did."""
        uncommitted = self.last.uncommitted
        edited_at = self.edits[-1].commit if self.edits else self.base
        is_left_out = any(path in (uncommitted or ()) for path in self.files_modified)
        return uncommitted == {} or (self.last.commit != edited_at and not is_left_out)


def turn_key(events: Sequence[Event]) -> str:
    """The same for a turn whether its hooks or its transcript told of it."""
    first = events[0]
    if first.kind == spool.PROMPT and first.turn:
        return digest(json.dumps([first.session, first.turn]))
    said = [event.text for event in events if event.text]
    edited = [event.paths for event in events if event.action == tool_use.EDIT]
    return digest(json.dumps([first.session, said, edited]))


def closing_key(work: TurnWork) -> str:
    """The same whenever a conversation ends a turn with these words."""
    return digest(json.dumps([work.last.session, work.closing]))


def by_line(events: Sequence[Event]) -> list[TurnWork]:
    """A turn's work, a line at a time. Its own words follow; a subagent's stay with its line."""
    request = events[0].text if events[0].kind == spool.PROMPT else ""
    closing = events[-1].text if events[-1].kind == spool.STOP else ""
    found = []
    for group in _groups([event for event in events if event.kind != spool.END]):
        reports = [event.text for event in group if event.kind == spool.REPORT]
        is_delegated = reports and all(event.agent for event in group)
        found.append(
            TurnWork(
                request=request,
                closing=reports[-1] if is_delegated else closing,
                events=group,
                started=events[0].at,
                base=next(event.commit for event in events if event.root == group[0].root),
            )
        )
    return found


def worth_keeping(works: Sequence[TurnWork]) -> list[TurnWork]:
    """The lines that a turn changed, else the one that it began on.

    The closing words tell of all the work, and must not reach the trunk before that work does.
    """
    changed = [work for work in works if work.changed_something]
    # Merging the turn's own branch is not a second piece of work.
    own = [w for w in changed if w.edits or not any(shell.merges(run.text) for run in w.commands)]
    return own or changed or [work for work in works if work.steps][:1] or list(works[:1])


def _groups(events: Sequence[Event]) -> list[list[Event]]:
    groups: dict[tuple[str, str | None], list[Event]] = {}
    previous: dict[str, Event] = {}
    for event in events:
        before = previous.get(event.root)
        previous[event.root] = event
        if before and before.branch != event.branch and event.action == tool_use.RUN:
            if shell.starts_a_branch(event.text):
                # Work begun on one branch and then given its own goes with the new one.
                groups.setdefault(event.where, []).extend(groups.pop(before.where, []))
            else:
                # As in `git commit && git switch main`, it began on the branch that it left.
                event = replace(event, **{name: getattr(before, name) for name in _MOMENT})
        groups.setdefault(event.where, []).append(event)
    return list(groups.values())
