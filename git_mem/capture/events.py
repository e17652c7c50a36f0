"""Events as the worker reads them back, and a turn's work on each line that it touched."""

from __future__ import annotations

import json
import os
from collections.abc import Collection, Mapping, Sequence

from git_mem import voices
from git_mem.capture.in_hook import outcomes, shell, speech, spool, tool_use
from git_mem.capture.in_hook.intake import INTERRUPTED
from git_mem.frozen import Frozen, replace
from git_mem.store.validation import digest
from git_mem.text import storable
from git_mem.turn import PROGRAM, QUESTION, RELAYED, USER, MadeCommit, Part

TYPE_CHECKING = False  # importing `typing` for this would slow every hook
if TYPE_CHECKING:
    from typing import Any

_LEAST_UNIQUE_CLOSING = 200  # characters
_LEAST_UNIQUE_ID = 32

RUNNING = "running"  # in place of what cut a turn off, for one that may yet end


class Event(Frozen, kw_only=True):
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
    comments: str = ""  # of reviewers, as `review_comments` keeps them
    failed: bool = False
    error: str = ""  # of a Stop, the client's name for what cut the turn off
    outcome: str = outcomes.NOT_KNOWN  # of a command
    job: str = ""  # the client's name for a command, by which it tells a later outcome
    sender: str = USER  # of a prompt, as far as its client tells
    nested: bool = False  # its client was started from another agent's shell
    messages: Sequence[str] = ()  # marks of a prompt, or of the messages that a step sent
    record: str = ""  # the id of its record in a transcript, which a fork's copy has too
    uncommitted: Mapping[str, float] | None = None  # each such path, and when it was touched
    transcript: str = ""  # the path of the client's own record
    private: bool | None = None  # it had a private passage, now taken out; None if nobody looked
    elsewhere: bool = False  # the turn reached into another repository
    answers: Sequence[str] = ()  # the agent's earlier ones, which a message may quote. Not queued.
    began_earlier: bool = False  # it is an earlier turn's command that ended now. Not queued.

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Event:
        """From the spool's keys, passing over any of a newer version. Raises ValueError."""

        def read(key: str, kind: Any, default: object = None) -> Any:
            return _checked(values.get(key, default), kind)

        uncommitted = read("uncommitted", dict | None)
        for touched_at in (uncommitted or {}).values():
            _checked(touched_at, int | float)
        return cls(
            kind=read("kind", str),
            client=read("client", str),
            session=read("session", str),
            at=read("at", int | float),
            root=read("root", str),
            branch=read("branch", str | None),
            commit=read("commit", str | None),
            line=read("line", str | None),
            turn=read("turn", str, ""),
            agent=read("agent", str, ""),
            model=read("model", str, ""),
            text=read("text", str, ""),
            tool=read("tool", str, ""),
            action=read("action", str, ""),
            paths=[_checked(path, str) for path in read("paths", list, [])],
            output=read("output", str, ""),
            comments=read("comments", str, ""),
            failed=read("failed", bool, False),
            error=read("error", str, ""),
            outcome=read("outcome", str, outcomes.NOT_KNOWN),
            job=read("job", str, ""),
            sender=read("sender", str, USER),
            nested=read("nested", bool, False),
            messages=[_checked(mark, str) for mark in read("messages", list, [])],
            record=read("record", str, ""),
            uncommitted=uncommitted,
            transcript=read("transcript", str, ""),
            private=read("private", bool | None),
            elsewhere=read("elsewhere", bool, False),
        )

    @property
    def is_message(self) -> bool:
        """Whether it is something that the agent was told, by whomever."""
        return self.kind in spool.MESSAGES or self.action == tool_use.REPLY

    @property
    def parts(self) -> tuple[Part, ...]:
        """Those of a message."""
        if self.tool not in speech.QUESTION_TOOLS:
            return voices.without_echoes(voices.of(self.text, self._sender), self.answers)
        found: list[Part] = []
        for question, answer in speech.exchanges(self.text):
            found += [Part(QUESTION, question), *voices.of(answer)]
        return tuple(part for part in found if part.text)

    @property
    def _sender(self) -> str:
        """A command line that an agent typed is no person's."""
        return PROGRAM if self.sender == RELAYED and self.nested else self.sender

    @property
    def passed(self) -> bool:
        return self.outcome == outcomes.PASSED

    @property
    def is_unfinished(self) -> bool:
        return self.outcome == outcomes.UNFINISHED

    @property
    def where(self) -> tuple[str, str | None]:
        return self.root, self.branch


class TurnWork(Frozen, kw_only=True):
    """What one turn did on one line."""

    prompt: str  # whole, whoever wrote it
    request: str  # what a person asked for in it
    closing: str
    events: Sequence[Event]
    started: float
    base: str | None  # the worktree's commit when the turn first came to it
    cut_off: str = ""  # the error that ended the turn, or INTERRUPTED if no end of it was seen
    messages: Sequence[Event] = ()  # the prompt and all that followed it, on any line
    origins: Sequence[str] = ()  # the turn's keys, which its copy in a fork has too
    topic: str = ""  # the client's title for the conversation
    next_steps: Sequence[str] = ()  # as a model that observed the turn gave them
    titles_taken: Collection[str] = ()  # by the conversation's earlier memories
    # What git says the turn's commands did, where it could be asked.
    touched: Sequence[str] = ()
    commits: Sequence[MadeCommit] = ()
    undone: Sequence[str] = ()  # the files that it put back as they were
    heeded: Sequence[str] = ()  # the reviewers' comments that it acted on
    had_private_text: bool = False
    may_have_had_private_text: bool = False
    touched_another_repository: bool = False
    tells_of_more: bool = False

    @property
    def last(self) -> Event:
        return self.events[-1]

    @property
    def line_name(self) -> str:
        return self.last.branch or storable(os.path.basename(self.last.root))

    @property
    def steps(self) -> list[Event]:
        return [event for event in self.events if event.kind == spool.STEP and not event.is_message]

    @property
    def said(self) -> list[str]:
        """All the user's own words."""
        return list(dict.fromkeys(part.text for part in self.heard if part.speaker == USER))

    @property
    def heard(self) -> list[Part]:
        return [part for message in self.messages for part in message.parts]

    @property
    def given(self) -> list[str]:
        """The messages that a person may have sent, with whatever they pasted."""
        sent = [each for each in self.messages if any(p.speaker != PROGRAM for p in each.parts)]
        return [message.text for message in sent]

    @property
    def edits(self) -> list[Event]:
        return [step for step in self.steps if step.action == tool_use.EDIT and not step.failed]

    @property
    def commands(self) -> list[Event]:
        return [step for step in self.steps if step.action == tool_use.RUN]

    @property
    def made_commits(self) -> tuple[MadeCommit, ...]:
        """As git has them, or else as they were typed."""
        # A transcript tells of no commit ids, and so cannot show that HEAD stayed where it was.
        stayed = self.base and self.last.commit == self.base
        ran = [run for run in self.commands if not (run.failed or run.is_unfinished)]
        typed = [shell.commit_subject(run.text) for run in ran if run.passed or not stayed]
        return tuple(dict.fromkeys(self.commits or map(MadeCommit, filter(None, typed))))

    @property
    def commit_subjects(self) -> list[str]:
        return list(dict.fromkeys(made.subject for made in self.made_commits))

    @property
    def reports(self) -> list[str]:
        """What its subagents said when they finished."""
        reports = []
        for event in self.events:
            if event.kind == spool.REPORT and event.text not in ("", self.closing):
                reports.append(event.text)
        return list(dict.fromkeys(reports))

    @property
    def files_modified(self) -> tuple[str, ...]:
        edited: list[str] = []
        for edit in self.edits:
            edited += edit.paths
        return tuple(dict.fromkeys([*edited, *self.touched]))

    @property
    def files_read(self) -> tuple[str, ...]:
        read: list[str] = []
        for step in self.steps:
            if step.action != tool_use.EDIT and not step.failed:
                read += step.paths
        modified = set(self.files_modified)
        return tuple(path for path in dict.fromkeys(read) if path not in modified)

    @property
    def changed_something(self) -> bool:
        if self.edits or self.touched or self.commits:
            return True
        wrote = any(shell.writes(run.text) for run in self.commands if not run.failed)
        return wrote and not self.undone

    @property
    def is_committed(self) -> bool:
        """Whether its last commit holds all that it did."""
        if self.last.uncommitted == {}:
            return True
        if set(self.files_modified).intersection(self.last.uncommitted or ()):
            return False
        if self.edits:
            return self.last.commit != self.edits[-1].commit
        return self.last.commit != self.base


def with_closing_words(events: Sequence[Event]) -> list[Event]:
    """A turn in which the last run of the agent's responses has become its Stop."""
    others = []
    closing: list[Event] = []
    previous = ""
    for event in events:
        if event.kind != spool.RESPONSE:
            others.append(event)
        elif previous == spool.RESPONSE:
            closing.append(event)
        else:
            closing = [event]
        previous = event.kind
    if not closing:
        return others
    text = "\n\n".join(dict.fromkeys(event.text for event in closing if event.text))
    if previous == spool.STOP:
        error = others[-1].error or closing[-1].error
        return [*others[:-1], replace(others[-1], text=text, error=error)]
    before_end = [event for event in others if event.kind != spool.END]
    return [*before_end, replace(closing[-1], kind=spool.STOP, text=text)]


def turn_key(events: Sequence[Event]) -> str:
    """The same for a turn whether its hooks or its transcript told of it."""
    first = events[0]
    if first.kind == spool.PROMPT and first.turn:
        return digest(json.dumps([first.session, first.turn]))
    said = []
    for event in events:
        # Only a transcript tells of every remark.
        if event.text and (event is first or not event.is_message):
            said.append(event.text)
    edited = [event.paths for event in events if event.action == tool_use.EDIT]
    return digest(json.dumps([first.session, said, edited]))


def closing_key(work: TurnWork) -> str:
    """The same whenever a conversation ends a turn with these words."""
    return digest(json.dumps([work.last.session, work.closing]))


def origin_keys(events: Sequence[Event]) -> list[str]:
    """The same for a turn and for its copy in a fork, which keeps the client's ids."""
    first = events[0]
    ids = [first.record, first.turn if len(first.turn) >= _LEAST_UNIQUE_ID else ""]
    if first.kind != spool.PROMPT:
        del ids[1]  # a fork gives its own id to all that it copies but the prompts
    return [digest(json.dumps(["origin", each, first.text])) for each in ids if each]


def copy_key(work: TurnWork) -> str:
    """The same for this exchange in any conversation. Empty if it could recur by chance."""
    if len(work.closing) < _LEAST_UNIQUE_CLOSING:
        return ""
    return digest(json.dumps([work.line_name, work.prompt, work.closing]))


def by_line(events: Sequence[Event], *, is_over: bool = True) -> list[TurnWork]:
    """A turn's work, a line at a time. Its own words follow; a subagent's stay with its line."""
    opening = events[0].parts if events[0].kind == spool.PROMPT else ()
    closing = _text_if(spool.STOP, events[-1])
    cut_off = INTERRUPTED if is_over else RUNNING
    if events[-1].kind == spool.STOP:
        cut_off = events[-1].error
    messages: dict[str, Event] = {}
    for event in events:
        if event.is_message and event.text:
            known = messages.setdefault(event.text, event)
            # A client may tell of a message twice, and name its sender only once.
            if known.kind == spool.REMARK and event.sender != USER:
                messages[event.text] = event
    first_commits: dict[str, str | None] = {}
    for event in events:
        first_commits.setdefault(event.root, event.commit)
    found = []
    for group in _groups([event for event in events if event.kind != spool.END]):
        reports = [event.text for event in group if event.kind == spool.REPORT]
        is_delegated = reports and all(event.agent for event in group)
        found.append(
            TurnWork(
                prompt=_text_if(spool.PROMPT, events[0]),
                request=voices.request_in(opening),
                closing=reports[-1] if is_delegated else closing,
                cut_off="" if is_delegated else cut_off,
                events=group,
                messages=list(messages.values()),
                origins=origin_keys(events),
                started=events[0].at,
                base=first_commits[group[0].root],
            )
        )
    return found


def worth_keeping(works: Sequence[TurnWork]) -> list[TurnWork]:
    """The lines that a turn changed, else the one that it began on.

    The closing words tell of all the work, and must not reach the trunk before that work does.
    """
    changed = [work for work in works if work.changed_something]
    if changed:
        # Merging the turn's own branch is not a second piece of work.
        own = [work for work in changed if not _only_merged(work)] or changed
        return [replace(w, tells_of_more=True) if _tells_of(w, own) else w for w in own]
    for work in works:
        if work.steps:
            return [work]
    return list(works[:1])


def _tells_of(work: TurnWork, works: Sequence[TurnWork]) -> bool:
    """Whether its closing words cover edits on another line. A subagent's report is its own."""
    is_delegated = all(event.agent for event in work.events)
    return not is_delegated and any(other.edits for other in works if other is not work)


def _only_merged(work: TurnWork) -> bool:
    return not work.edits and any(shell.merges(run.text) for run in work.commands)


def _text_if(kind: str, event: Event) -> str:
    return event.text if event.kind == kind else ""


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
                event = replace(
                    event,
                    branch=before.branch,
                    commit=before.commit,
                    line=before.line,
                    at=before.at,
                )
        groups.setdefault(event.where, []).append(event)
    return list(groups.values())


def _checked(value: object, kind: Any) -> Any:
    if not isinstance(value, kind):
        raise ValueError(f"an event has {type(value).__name__} in place of {kind}")
    return value
