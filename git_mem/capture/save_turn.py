"""Filing a turn's memories on the lines where it worked, exactly once."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace

from git_mem import dates, staleness
from git_mem.adoption import placement
from git_mem.adoption.placement import Moment
from git_mem.capture import heuristics, save_failures, shell_effects, summaries
from git_mem.capture.events import Event, TurnWork, by_line, closing_key, turn_key, worth_keeping
from git_mem.capture.in_hook import spool
from git_mem.capture.observer import Observer
from git_mem.capture.observer_prompt import Findings
from git_mem.git.gitdir import GitDir
from git_mem.git.repository import Repository
from git_mem.model import Draft, Memory, Place, Ref
from git_mem.redact import MARK
from git_mem.store import format_1_redaction, turns, writing
from git_mem.store.turns import Receipt
from git_mem.store.validation import digest
from git_mem.text import storable
from git_mem.workspace import Workspace

_LEAST_TELLING_CLOSING = 30  # characters; "Done." may end many turns of one conversation
# Begins the key of every memory made here, which tells them from imported ones.
KEY_PREFIX = "turn:"


def file_turn(
    workspace: Workspace, observer: Observer, events: Sequence[Event], opening: str | None
) -> list[Ref] | None:
    """Returns the new memories, or None for a turn that was filed before.

    `opening` names the first event of a live turn. A transcript's turn has none.
    """
    key = turn_key(events)
    known = turns.receipts(workspace.store, workspace.project.id, key, opening or key)
    if opening is None and (known or _was_filed_under_another_key(workspace, events)):
        return None
    size = sum(event.kind != spool.END for event in events)
    done = set()
    # A flush may have filed this turn's beginning, which the whole now replaces.
    replaced: dict[str, list[Ref]] = {}
    for receipt in known:
        if receipt.opening == opening and receipt.events < size:
            replaced.setdefault(receipt.line, []).extend(receipt.refs)
        else:
            done.add(receipt.line)
    works = [shell_effects.with_effects(workspace.repo, work) for work in by_line(events)]
    added = []
    for work in worth_keeping(works):
        line = work.line_name
        if line in done or _is_echo(workspace, work):
            continue
        if heuristics.is_empty(work):
            # It leaves no memory, but may have run what mends the last turn's failure.
            if work.commands:
                with workspace.store.transaction():
                    save_failures.save(workspace.store, work, [], _turn_before(workspace, work, []))
            continue
        receipt = Receipt(key, line, opening or key, size)
        added += _file_work(
            _within(workspace, work), observer, work, receipt, replaced.get(line, [])
        )
    return added


def _was_filed_under_another_key(workspace: Workspace, events: Sequence[Event]) -> bool:
    """A turn with no id is known by its text, which store format 1 redacted differently."""
    if events[0].turn:
        return False
    former = [replace(event, text=format_1_redaction.redact(event.text)) for event in events]
    keys = [turn_key(former)]
    # A secret that it kept is gone from these events, so only the closing words can tell.
    if any(MARK in event.text for event in events):
        for work in by_line(events):
            if len(work.closing) >= _LEAST_TELLING_CLOSING:
                keys.append(closing_key(work))
    return any(turns.receipts(workspace.store, workspace.project.id, key, key) for key in keys)


def _is_echo(workspace: Workspace, work: TurnWork) -> bool:
    """Whether it only repeats closing words, as when Stop fires twice around a subagent."""
    if work.request or work.changed_something or not work.closing:
        return False
    key = closing_key(work)
    return bool(turns.receipts(workspace.store, workspace.project.id, key, key))


def _file_work(
    workspace: Workspace, observer: Observer, work: TurnWork, receipt: Receipt, replaced: list[Ref]
) -> list[Ref]:
    store = workspace.store
    shown = _open_summary(workspace, work, lambda summary: summary.branch == work.line_name)
    findings = observer.observe(work, shown)
    stem = f"{KEY_PREFIX}{digest(f'{receipt.key} {receipt.line} {receipt.events}')}"
    with placement.filing(workspace, _moment(work)) as (place, _):
        previous = _turn_before(workspace, work, replaced)
        refs = []
        for number, observation in enumerate(findings.observations):
            draft = _stamped(workspace, work, observation, f"{stem}:{number}")
            ref = writing.add_if_new(store, draft, place)
            if ref:
                refs.append(ref)
        turns.add(store, workspace.project.id, receipt._replace(refs=tuple(refs)))
        said = closing_key(work)
        turns.add(store, workspace.project.id, Receipt(said, receipt.line, said, events=1))
        if refs or not work.changed_something:
            save_failures.save(store, work, refs, previous)
        if not refs:
            return []
        if place.line_id is None:
            staleness.note_uncommitted(workspace, refs)
        placement.follow_edits(workspace, refs, _moment(work))
        writing.mark(store, replaced, superseded_by=refs[0].id)
        summary = _update_summary(workspace, work, findings, place, f"{stem}:summary", shown)
    if summary:
        refs.append(summary)
    return refs


def _turn_before(workspace: Workspace, work: TurnWork, replaced: list[Ref]) -> list[Memory]:
    """The memories of the conversation's last turn that left any, if this one ran a command."""
    if not work.commands:
        return []
    found = turns.memories_of(
        workspace.store, workspace.project.id, work.last.session, summaries=False
    )
    ended = dates.from_epoch(work.last.at)
    by_turn: dict[str, list[Memory]] = {}
    for memory in found:
        is_current = memory.superseded_by is None and memory.ref not in replaced
        if is_captured(memory) and is_current and memory.created_at <= ended:
            stem = (memory.key or "").rpartition(":")[0]
            by_turn.setdefault(stem, []).append(memory)
    return next(reversed(by_turn.values()), [])


def _update_summary(
    workspace: Workspace,
    work: TurnWork,
    findings: Findings,
    place: Place,
    key: str,
    shown: Memory | None,
) -> Ref | None:
    """Returns the summary if it is a new one."""
    store = workspace.store
    earlier = _open_summary(workspace, work, lambda summary: summary.line_id == place.line_id)
    draft = summaries.extend(earlier, work.request, findings.observations)
    # While the model wrote, the summary that it built on may have been forgotten or adopted.
    if findings.summary and shown == earlier:
        draft = replace(
            findings.summary, files_read=draft.files_read, files_modified=draft.files_modified
        )
    draft = _stamped(workspace, work, draft, key)
    if earlier is None:
        return writing.add_if_new(store, draft, place)
    latest = max(draft.created_at, earlier.created_at)
    writing.rewrite(store, earlier.ref, replace(draft, created_at=latest))
    # It now tells of later work too, and must not be adopted before that lands.
    writing.mark(store, [earlier.ref], awaits=max(place.awaits, earlier.awaits))
    return None


def _open_summary(
    workspace: Workspace, work: TurnWork, is_wanted: Callable[[Memory], bool]
) -> Memory | None:
    """The conversation's latest. Adding to an adopted one would put unmerged work on the trunk."""
    found = turns.memories_of(
        workspace.store, workspace.project.id, work.last.session, summaries=True
    )
    for summary in reversed(found):
        is_closed = summary.merged_into_project or summary.archived_at
        if is_captured(summary) and not is_closed and is_wanted(summary):
            return summary
    return None


def is_captured(memory: Memory) -> bool:
    return (memory.key or "").startswith(KEY_PREFIX)


def _stamped(workspace: Workspace, work: TurnWork, draft: Draft, key: str) -> Draft:
    last = work.last
    return replace(
        draft,
        key=key,
        created_at=dates.from_epoch(last.at),
        commit=last.commit,
        source=last.client,
        session=last.session,
        author=workspace.author,
    )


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
    )


def _within(workspace: Workspace, work: TurnWork) -> Workspace:
    """The workspace in the worktree where the work was done, while that is still there."""
    tree = GitDir.around(work.last.root)
    common_dir = workspace.repo.common_dir
    if tree is None or (tree.root, tree.common_dir) != (work.last.root, common_dir):
        return workspace
    return replace(
        workspace, repo=Repository(tree.root, tree.git_dir, common_dir, workspace.repo.timeout)
    )
