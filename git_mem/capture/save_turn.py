"""Filing a turn's memories on the lines where it worked, exactly once."""

import os
from collections.abc import Sequence

from git_mem import dates
from git_mem.adoption import placement
from git_mem.adoption.placement import Moment
from git_mem.capture import (
    follow_ups,
    heuristics,
    hindsight,
    joining,
    late_outcomes,
    loose_ends,
    overlaps,
    reviews,
    rules,
    save_failures,
    save_progress,
    save_rules,
    save_summary,
    shell_effects,
    stamps,
    undoing,
)
from git_mem.capture.events import (
    Event,
    TurnWork,
    by_line,
    closing_key,
    copy_key,
    origin_keys,
    turn_key,
    worth_keeping,
)
from git_mem.capture.in_hook import payloads, spool
from git_mem.capture.observer import Observer
from git_mem.capture.observer_prompt import Findings
from git_mem.frozen import replace
from git_mem.git.gitdir import GitDir
from git_mem.git.repository import Repository
from git_mem.model import TURN, Draft, Memory, Place, Ref
from git_mem.redact import MARK
from git_mem.staleness import following, present
from git_mem.store import registers, relatives, turns, writing
from git_mem.store.turns import Receipt
from git_mem.store.validation import digest
from git_mem.text import storable
from git_mem.turn import AGENT
from git_mem.workspace import Workspace

_LABELS = ("title", "type", "concepts")
_MOST_ANSWERS = 5


def file_turn(
    workspace: Workspace,
    observer: Observer,
    events: Sequence[Event],
    opening: str | None,
    *,
    earlier: Sequence[Sequence[Event]] = (),
    previous: Sequence[Event] = (),
    topic: str = "",
    is_over: bool = True,
) -> list[Ref] | None:
    """Returns the memories that it made or added to, or None for a turn that was filed before.

    `opening` names the first event of a live turn. A transcript's turn has none. `topic` is the
    client's title for the conversation, and `earlier` are its turns that left something pending.
    The `previous` one matters only if it used no tool.
    """
    is_private = _has_private_text(workspace, events)
    is_elsewhere = any(event.elsewhere for event in events)
    events = [event for event in events if event.kind != spool.CAUTION]
    events, endings = hindsight.settled(hindsight.with_senders(events, earlier))
    late = late_outcomes.take(workspace, endings, earlier)
    if not events:
        return []
    key = turn_key(events)
    known = turns.receipts(workspace.store, workspace.project.id, key, opening or key)
    if opening is None and (known or _is_a_copy(workspace, events)):
        return None
    events = _with_answers(workspace, events)
    first_step = int(events[0].kind == spool.PROMPT)
    events[first_step:first_step] = late
    size = sum(event.kind not in (spool.END, spool.REMARK) for event in events)
    done = set()
    # A flush may have filed this turn's beginning, which the whole now replaces.
    replaced: dict[str, list[Ref]] = {}
    for receipt in known:
        if receipt.opening == opening and receipt.events < size:
            replaced.setdefault(receipt.line, []).extend(receipt.refs)
        else:
            done.add(receipt.line)
            if is_over:
                with workspace.store.transaction():
                    turns.note_cut_off(workspace.store, receipt.refs)
    works = []
    for work in by_line(events, is_over=is_over):
        work = replace(
            work, topic=topic, had_private_text=is_private, touched_another_repository=is_elsewhere
        )
        work = shell_effects.with_effects(_within(workspace, work), work)
        works.append(reviews.with_heeded(undoing.without_undone(work), earlier))
    added = []
    for work in worth_keeping(works):
        line = work.line_name
        receipt = Receipt(key, line, opening or key, size)
        filing = _Filing(_within(workspace, work), work, receipt, replaced.get(line, []))
        if line not in done and not _is_echo(workspace, work):
            save_rules.withdraw(workspace, work, previous)
            added += filing.file(observer, is_over=is_over)
        if is_over:
            filing.note_progress()
    return added


def _has_private_text(workspace: Workspace, events: Sequence[Event]) -> bool:
    """An agent that has read private text may repeat it in any later turn."""
    store, session = workspace.store, events[0].session
    if any(event.private for event in events):
        with store.transaction():
            turns.note_private_text(store, session)
    return turns.has_had_private_text(store, session)


def _began_before_the_upgrade(work: TurnWork, earlier: Sequence[Memory]) -> bool:
    """Whether a version that kept no sign of private text heard some of the conversation."""
    if any(each.kind == spool.PROMPT and each.private is None for each in work.messages):
        return True
    return any(memory.may_have_had_private_text for memory in earlier)


def _with_answers(workspace: Workspace, events: Sequence[Event]) -> list[Event]:
    """Each message with what the agent last said before this turn."""
    first = events[0]
    began = dates.from_epoch(first.at)
    closings = {event.text for event in events if event.kind == spool.STOP}
    answers = []
    every = turns.memories_of(workspace.store, workspace.project.id, first.session, summaries=False)
    for memory in every:
        for turn in memory.turns if memory.created_at <= began else ():
            answers += [each for each in turn.said_by(AGENT) if each not in closings]
    latest = tuple(answers[-_MOST_ANSWERS:])
    return [replace(event, answers=latest) if event.is_message else event for event in events]


def _is_a_copy(workspace: Workspace, events: Sequence[Event]) -> bool:
    """The transcript of a forked conversation begins with the turns of its original."""
    keys = [*origin_keys(events), *map(copy_key, by_line(events))]
    return any(turns.has(workspace.store, workspace.project.id, key) for key in keys if key)


def _is_echo(workspace: Workspace, work: TurnWork) -> bool:
    """Whether it only repeats closing words, as when Stop fires twice around a subagent."""
    if work.messages or work.changed_something or not work.closing:
        return False
    return turns.has(workspace.store, workspace.project.id, closing_key(work))


class _Filing:
    """One turn's work on one line. `replaced` are the memories of its beginning."""

    def __init__(
        self, workspace: Workspace, work: TurnWork, receipt: Receipt, replaced: list[Ref]
    ) -> None:
        self._workspace = workspace
        self._store = workspace.store
        self._work = work
        self._receipt = receipt
        self._replaced = replaced
        self._stem = "turn:" + digest(f"{receipt.key} {receipt.line} {receipt.events}")
        self._place: Place | None = None
        self._next_steps: Sequence[str] = ()

    def note_progress(self) -> None:
        """Even of a turn that leaves no memory, and of one that a killed worker had filed."""
        work = replace(self._work, next_steps=self._next_steps)
        save_progress.save(self._workspace, work, lambda: self._place or self._find_place())

    def _find_place(self) -> Place:
        with placement.filing(self._workspace, _moment(self._work)) as (place, _):
            return place

    def file(self, observer: Observer, *, is_over: bool) -> list[Ref]:
        workspace = self._workspace
        earlier = self._earlier()
        work = replace(
            self._work,
            titles_taken={memory.title for memory in earlier},
            may_have_had_private_text=_began_before_the_upgrade(self._work, earlier),
        )
        self._work = work
        stated = rules.stated_in(work)
        if not stated and _leaves_nothing(work, earlier, is_over=is_over):
            # It may yet have run what mends the last turn's failure.
            if work.commands:
                with self._store.transaction():
                    save_failures.save(self._store, work, [], self._last_turn(earlier))
            return []
        shown = save_summary.so_far(workspace, work)
        findings = Findings((), None)
        if not rules.are_all_of(work, stated):
            findings = observer.observe(work, shown)
        with placement.filing(workspace, _moment(work)) as (place, _):
            refs = self._save(findings, place, shown, is_over=is_over)
            for rule in overlaps.not_noted(workspace, work, stated):
                refs += save_rules.save(workspace, work, rule, refs)
        self._place = place
        if findings.summary:
            self._next_steps = loose_ends.listed(findings.summary.next_steps)
        return refs

    def _save(
        self, findings: Findings, place: Place, shown: Memory | None, *, is_over: bool
    ) -> list[Ref]:
        workspace, store, work = self._workspace, self._store, self._work
        earlier = self._earlier()  # again, since git may have adopted or moved some
        observations = findings.observations
        joined = None
        is_a_reply = is_over and bool(earlier) and heuristics.may_be_a_ruling(work)
        # The beginning of a turn is replaced by the whole, so it must stay apart.
        if is_over and len(observations) == 1:
            growing = _growing(workspace, earlier, place)
            joined = follow_ups.memory_to_join(work, growing, by_words=not findings.by_model)
        if joined:
            observations = (joining.joined(joined, observations[0], work),)
        elif heuristics.is_slight(work) and not (findings.by_model or is_a_reply):
            observations = ()
        refs = self._write(observations, joined, place)
        self._keep_receipts(refs)
        if refs or not work.changed_something:
            save_failures.save(store, work, refs, self._last_turn(earlier))
        if not refs:
            return []
        if place.line_id is None:
            following.note_uncommitted(workspace, refs)
        present.tie_turn(workspace, refs, _as_tied(work))
        placement.follow_edits(workspace, refs, _moment(work))
        writing.mark(store, self._replaced, superseded_by=refs[0].id)
        findings = replace(findings, observations=observations)
        summary = save_summary.save(
            workspace, work, findings, place, f"{self._stem}:summary", shown=shown, grown=joined
        )
        return [*refs, summary] if summary else refs

    def _write(
        self, observations: Sequence[Draft], joined: Memory | None, place: Place
    ) -> list[Ref]:
        if not observations:
            return []
        first, *rest = observations
        commit = overlaps.commit_of(self._workspace, self._work, first.title, place)
        if commit and commit.narrative not in first.narrative:
            first = replace(first, narrative=f"{first.narrative}\n\n{commit.narrative}".strip())
        if joined:
            refs = [self._rewrite(joined, first, place)]
        else:
            refs = self._add(first, f"{self._stem}:0", place)
        if commit and refs:
            writing.mark(self._store, [commit.ref], superseded_by=refs[0].id)
        for number, observation in enumerate(rest, 1):
            refs += self._add(observation, f"{self._stem}:{number}", place)
        return refs

    def _add(self, draft: Draft, key: str | None, place: Place) -> list[Ref]:
        stamped = stamps.stamped(self._workspace, self._work, draft, key)
        ref = writing.add_if_new(self._store, stamped, place)
        return [ref] if ref else []

    def _rewrite(self, memory: Memory, draft: Draft, place: Place) -> Ref:
        draft = stamps.stamped(self._workspace, self._work, draft, memory.key)
        if not self._work.changed_something:
            draft = replace(draft, commit=memory.commit)
        writing.rewrite(self._store, memory.ref, draft)
        # It now tells of later work too, and must not be adopted before that lands.
        writing.mark(self._store, [memory.ref], awaits=max(place.awaits, memory.awaits))
        return memory.ref

    def _keep_receipts(self, refs: Sequence[Ref]) -> None:
        project_id, work = self._workspace.project.id, self._work
        turns.add(self._store, project_id, replace(self._receipt, refs=tuple(refs)))
        for key in filter(None, (closing_key(work), copy_key(work), *work.origins)):
            turns.add(self._store, project_id, Receipt(key, self._receipt.line, key, events=1))

    def _last_turn(self, earlier: Sequence[Memory]) -> list[Memory]:
        """The latest memory, and any others that were made from the same turn."""
        told = relatives.turns_told(self._store, [self._work.last.session])
        latest = told.get(earlier[-1].ref, set()) if earlier else set()
        return [
            each for each in earlier if each is earlier[-1] or latest & told.get(each.ref, set())
        ]

    def _earlier(self) -> list[Memory]:
        """The conversation's memories from before this turn, oldest first."""
        last = self._work.last
        every = turns.memories_of(
            self._store, self._workspace.project.id, last.session, summaries=False
        )
        ended = dates.from_epoch(last.at)
        found = []
        for memory in every:
            is_current = memory.superseded_by is None and memory.ref not in self._replaced
            if memory.kind == TURN and is_current and memory.created_at <= ended:
                found.append(memory)
        return found


def _leaves_nothing(work: TurnWork, earlier: Sequence[Memory], *, is_over: bool) -> bool:
    if not is_over and not work.changed_something:
        return heuristics.is_slight(replace(work, prompt="", request="", messages=()))
    if not heuristics.is_slight(work):
        return False
    if not earlier:
        return True
    if heuristics.may_be_a_ruling(work):
        return False
    return heuristics.is_empty(work) and not follow_ups.undone_by(work, earlier[-1])


def _growing(workspace: Workspace, earlier: Sequence[Memory], place: Place) -> list[Memory]:
    """Those that a turn may add to, the latest first, back to the last that it may not."""
    found = []
    for memory in reversed(earlier):
        if memory.line_id != place.line_id or _is_settled(workspace, memory):
            break
        found.append(memory)
    return found


def _is_settled(workspace: Workspace, memory: Memory) -> bool:
    if memory.merged_into_project or memory.archived_at or memory.pinned:
        return True
    # An edited field keeps its text, so it would lose what the turn has to add.
    if any(name not in _LABELS for name in memory.corrections):
        return True
    # Teammates keep a turn as it first reached them.
    return bool(registers.of(workspace.store, workspace.project, [memory.uid]))


def _moment(work: TurnWork) -> Moment:
    last = work.last
    return Moment(
        branch=last.branch,
        commit=last.commit,
        at=last.at,
        line_uid=last.line,
        worktree=storable(os.path.basename(last.root)),
        clean=work.is_committed,
        edited=tuple(path for path in work.files_modified if path in (last.uncommitted or ())),
        files=tuple(work.files_modified),
    )


def _as_tied(work: TurnWork) -> present.EndedTurn:
    edits: dict[str, list[str]] = {}
    for edit in work.edits:
        # A patch to several files does not say which of them each line went to.
        if len(edit.paths) == 1:
            edits.setdefault(edit.paths[0], []).extend(_whole_rows(edit.text))
    last = work.last
    return present.EndedTurn(
        last.at, work.base, last.commit, last.uncommitted, work.files_modified, edits
    )


def _whole_rows(difference: str) -> list[str]:
    """Less those that were cut short or redacted, and so are in no file."""
    rows = difference.split("\n")
    whole = []
    for at, row in enumerate(rows):
        is_cut = any(each[1:] == payloads.OMITTED for each in rows[max(at - 1, 0) : at + 2])
        if not is_cut and MARK not in row:
            whole.append(row)
    return whole


def _within(workspace: Workspace, work: TurnWork) -> Workspace:
    """The workspace in the worktree where the work was done, while that is still there."""
    tree = GitDir.around(work.last.root)
    common_dir = workspace.repo.common_dir
    if tree is None or (tree.root, tree.common_dir) != (work.last.root, common_dir):
        return workspace
    return replace(
        workspace, repo=Repository(tree.root, tree.git_dir, common_dir, workspace.repo.timeout)
    )
