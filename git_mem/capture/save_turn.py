"""Filing a turn's memories on the lines where it worked, exactly once."""

import os
from collections.abc import Sequence
from dataclasses import replace

from git_mem import dates, staleness
from git_mem.adoption import placement
from git_mem.adoption.placement import Moment
from git_mem.capture import heuristics, shell_effects, summaries
from git_mem.capture.events import Event, TurnWork, by_line, closing_key, turn_key, worth_keeping
from git_mem.capture.in_hook import spool
from git_mem.capture.observer import Observer
from git_mem.capture.observer_prompt import Findings
from git_mem.git.gitdir import GitDir
from git_mem.git.repository import Repository
from git_mem.model import SUMMARY_FIELDS, Draft, Memory, Place, Ref
from git_mem.store import turns, writing
from git_mem.store.turns import Receipt
from git_mem.store.validation import digest
from git_mem.text import storable
from git_mem.workspace import Workspace

# Begins the key of every memory made here, which tells them from imported ones.
KEY_PREFIX = "turn:"


def file_turn(
    workspace: Workspace, observer: Observer, events: Sequence[Event], opening: str | None
) -> list[Ref] | None:
    """Returns the new memories, or None for a turn that was filed before.

    `opening` names the first event of a live turn. A transcript's turn has none.
    """
    key, store = turn_key(events), workspace.store
    known = turns.receipts(store, workspace.project.id, key, opening or key)
    if known and opening is None:
        return None
    size = sum(event.kind != spool.END for event in events)
    # A flush may have filed this turn's beginning, which the whole now replaces.
    partial = [r for r in known if r.opening == opening and r.events < size]
    done = {receipt.line for receipt in known if receipt not in partial}
    works = worth_keeping(
        [shell_effects.with_effects(workspace.repo, work) for work in by_line(events)]
    )
    added = []
    for work in works:
        if work.line_name not in done and not (
            heuristics.is_empty(work) or _is_echo(workspace, work)
        ):
            receipt = Receipt(key, work.line_name, opening or key, size)
            replaced = [ref for r in partial if r.line == work.line_name for ref in r.refs]
            added += _file_work(_within(workspace, work), observer, work, receipt, replaced)
    return added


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
    shown = [s for s in _open_summaries(workspace, work) if s.branch == work.line_name]
    findings = observer.observe(work, shown[-1] if shown else None)
    stem = f"{KEY_PREFIX}{digest(f'{receipt.key} {receipt.line} {receipt.events}')}"
    with placement.filing(workspace, _moment(work)) as (place, _):
        drafts = (
            _stamped(workspace, work, observation, f"{stem}:{number}")
            for number, observation in enumerate(findings.observations)
        )
        refs = [ref for draft in drafts if (ref := writing.add_if_new(store, draft, place))]
        turns.add(store, workspace.project.id, replace(receipt, refs=tuple(refs)))
        said = closing_key(work)
        turns.add(store, workspace.project.id, Receipt(said, receipt.line, said, events=1))
        if not refs:
            return []
        if place.line_id is None:
            staleness.note_uncommitted(workspace, refs)
        writing.mark(store, replaced, superseded_by=refs[0].id)
        summary = _update_summary(workspace, work, findings, place, f"{stem}:summary", shown)
    return [*refs, summary] if summary else refs


def _update_summary(
    workspace: Workspace,
    work: TurnWork,
    findings: Findings,
    place: Place,
    key: str,
    shown: list[Memory],
) -> Ref | None:
    """Returns the summary if it is a new one."""
    store = workspace.store
    here = [s for s in _open_summaries(workspace, work) if s.line_id == place.line_id]
    earlier = here[-1] if here else None
    draft = summaries.extend(earlier, work.request, findings.observations)
    # While the model wrote, the summary that it built on may have been forgotten or adopted.
    if findings.summary and shown[-1:] == here[-1:]:
        told = {name: getattr(findings.summary, name) for name in ("title", *SUMMARY_FIELDS)}
        draft = replace(draft, **told)
    draft = _stamped(workspace, work, draft, key)
    if earlier is None:
        return writing.add_if_new(store, draft, place)
    latest = max(draft.created_at, earlier.created_at)
    writing.rewrite(store, earlier.ref, replace(draft, created_at=latest))
    # It now tells of later work too, and must not be adopted before that lands.
    writing.mark(store, [earlier.ref], awaits=max(place.awaits, earlier.awaits))
    return None


def _open_summaries(workspace: Workspace, work: TurnWork) -> list[Memory]:
    """An adopted summary is closed: adding to it would put unmerged work on the trunk."""
    found = turns.memories_of(
        workspace.store, workspace.project.id, work.last.session, summaries=True
    )
    return [s for s in found if is_captured(s) and not (s.merged_into_project or s.archived_at)]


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
    )


def _within(workspace: Workspace, work: TurnWork) -> Workspace:
    """The workspace in the worktree where the work was done, while that is still there."""
    tree, common_dir = GitDir.around(work.last.root), workspace.repo.common_dir
    if tree is None or (tree.root, tree.common_dir) != (work.last.root, common_dir):
        return workspace
    return replace(
        workspace, repo=Repository(tree.root, tree.git_dir, common_dir, workspace.repo.timeout)
    )
