"""Noticing, as the trunk moves, that the files a memory is about have gone or been rewritten.

Each file of a memory is watched from the version that the memory knew, its baseline. A memory is
stale while every one of its files is deleted, or has kept little of its baseline.
"""

from collections.abc import Iterable, Sequence

from git_mem.git import objects
from git_mem.model import Ref
from git_mem.staleness import sampling
from git_mem.staleness.file_history import NEXT_VERSION, FileHistory, HistoryStep, Trace
from git_mem.store import file_states, writing
from git_mem.workspace import Workspace

# How much file content is read at once. What is left over is read when the file next changes.
_HOOK_BYTES = 2_000_000
_REVIEW_BYTES = 50_000_000


def follow(
    workspace: Workspace, gained: Sequence[HistoryStep], lost: Sequence[HistoryStep]
) -> None:
    """Take in the steps that the trunk has gained and lost. Call it after adoption."""
    store, project = workspace.store, workspace.project
    file_states.unfollow(store, project, [step.commit.oid for step in lost])
    # Another clone may have been here first, and memories have been made since.
    followed = file_states.follow(store, project, [step.commit.oid for step in gained])
    changing = [step.commit for step in (*lost, *gained) if step.commit.oid not in followed]
    paths = {path for commit in changing for path in commit.changes}
    touched = file_states.on_paths(store, project, paths)
    # The newest commit's own memory is always among them, and nothing has happened to it yet.
    newest = gained[-1].commit.oid if gained else ""
    if any(watch.commit != newest or watch.baseline for watch in touched):
        timeline = FileHistory(gained, objects.renames(workspace.repo, changing), lost, followed)
        _judge(workspace, map(timeline.trace, touched), _HOOK_BYTES)


def review(
    workspace: Workspace, past: Sequence[HistoryStep], only: Sequence[Ref] | None = None
) -> None:
    """Judge memories that came after the trunk had taken these steps."""
    renames = objects.renames(workspace.repo, [step.commit for step in past])
    timeline = FileHistory(past, renames)
    with workspace.store.transaction():
        store, project = workspace.store, workspace.project
        unjudged = (
            file_states.of_memories(store, only) if only else file_states.unjudged(store, project)
        )
        _judge(workspace, map(timeline.trace_in_hindsight, unjudged), _REVIEW_BYTES)


def note_uncommitted(workspace: Workspace, refs: Iterable[Ref]) -> None:
    """New memories of uncommitted work are about the next version of its files, not the last."""
    if workspace.repo.has_worktree and (new := file_states.of_memories(workspace.store, refs)):
        changed = objects.uncommitted(workspace.repo, {watch.path for watch in new})
        for watch in new:
            if watch.path in changed:
                file_states.save(workspace.store, watch, watch.path, NEXT_VERSION, None)


def reason(fates: Sequence[tuple[str, str | None]]) -> str | None:
    """Why a memory is stale, given each of its files and what became of it."""
    if not fates or not all(fate for _, fate in fates):
        return None
    (path, fate), *others = fates
    return f"{path} was {fate}" + f", and {len(others)} more deleted or rewritten" * bool(others)


def _judge(workspace: Workspace, found: Iterable[Trace | None], budget: int) -> None:
    store, traces, affected = workspace.store, [trace for trace in found if trace], set()
    pairs = [(t.baseline, t.current) for t in traces if t.baseline and t.current]
    rewritten = sampling.rewritten(workspace, pairs, budget)
    for trace in traces:
        watch = trace.watch
        fate = _fate(trace, (trace.baseline, trace.current) in rewritten)
        if (trace.path, trace.baseline, fate) == (watch.path, watch.baseline, watch.fate):
            continue
        file_states.save(store, watch, trace.path, trace.baseline, fate)
        if fate or watch.is_stale:
            affected.add(watch.ref)
    for ref, fates in file_states.fates(store, affected).items():
        writing.mark(store, [ref], stale_reason=reason(fates))


def _fate(trace: Trace, is_rewritten: bool) -> str | None:
    if trace.baseline and not trace.current:
        fate, when = "deleted", "in"
    elif is_rewritten:
        fate, when = "largely rewritten", "by"
    else:
        return None
    if (earlier := trace.watch.fate) and earlier.startswith(fate):
        return earlier
    return f"{fate} {when} {trace.commit[:7] if trace.commit else 'a reset'}"
