"""Noticing, as the trunk moves, that the files a memory is about have gone or been rewritten.

Each file of a memory is watched from the version that the memory knew, its baseline. A memory is
stale while every one of its files is deleted, or has kept little of its baseline.

Start at `follow`. `file_history` traces a file through commits, and `sampling` compares versions.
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
# A stored fate is one of these and its cause, so they are part of the store's format.
_DELETED = "deleted in"
_REWRITTEN = "largely rewritten by"


def follow(
    workspace: Workspace, gained: Sequence[HistoryStep], lost: Sequence[HistoryStep]
) -> None:
    """Take in the steps that the trunk has gained and lost. Call it after adoption."""
    store = workspace.store
    project = workspace.project
    file_states.unfollow(store, project, [step.commit.oid for step in lost])
    # Another clone may have been here first, and memories have been made since.
    followed = file_states.follow(store, project, [step.commit.oid for step in gained])
    changing = [step.commit for step in (*lost, *gained) if step.commit.oid not in followed]
    paths: set[str] = set()
    for commit in changing:
        paths.update(commit.changes)
    touched = file_states.on_paths(store, project, paths)
    # The newest commit's own memory is always among them, and nothing has happened to it yet.
    newest = gained[-1].commit.oid if gained else ""
    if any(file.commit != newest or file.baseline for file in touched):
        history = FileHistory(gained, objects.renames(workspace.repo, changing), lost, followed)
        _record(workspace, map(history.trace, touched), _HOOK_BYTES)


def review(
    workspace: Workspace, past: Sequence[HistoryStep], only: Sequence[Ref] | None = None
) -> None:
    """Check memories that came after the trunk had taken these steps."""
    store = workspace.store
    renames = objects.renames(workspace.repo, [step.commit for step in past])
    history = FileHistory(past, renames)
    with store.transaction():
        if only:
            files = file_states.of_memories(store, only)
        else:
            files = file_states.unjudged(store, workspace.project)
        _record(workspace, map(history.trace_afterwards, files), _REVIEW_BYTES)


def note_uncommitted(workspace: Workspace, refs: Iterable[Ref]) -> None:
    """New memories of uncommitted work are about the next version of its files, not the last."""
    if not workspace.repo.has_worktree:
        return
    files = file_states.of_memories(workspace.store, refs)
    changed = objects.uncommitted(workspace.repo, {file.path for file in files})
    for file in files:
        if file.path in changed:
            file_states.save(workspace.store, file, file.path, NEXT_VERSION, None)


def reason(fates: Sequence[tuple[str, str | None]]) -> str | None:
    """Why a memory is stale, given each of its files and what became of it."""
    if not fates or not all(fate for _, fate in fates):
        return None
    path, fate = fates[0]
    if len(fates) == 1:
        return f"{path} was {fate}"
    return f"{path} was {fate}, and {len(fates) - 1} more deleted or rewritten"


def _record(workspace: Workspace, found: Iterable[Trace | None], budget: int) -> None:
    """Save what became of each file, and mark or unmark its memory as stale."""
    store = workspace.store
    traces = [trace for trace in found if trace]
    pairs = [(each.baseline, each.current) for each in traces if each.baseline and each.current]
    rewritten = sampling.rewritten(workspace, pairs, budget)
    affected = set()
    for trace in traces:
        file = trace.file
        fate = _fate(trace, (trace.baseline, trace.current) in rewritten)
        if (trace.path, trace.baseline, fate) == (file.path, file.baseline, file.fate):
            continue
        file_states.save(store, file, trace.path, trace.baseline, fate)
        if fate or file.is_stale:
            affected.add(file.ref)
    for ref, fates in file_states.fates(store, affected).items():
        writing.mark(store, [ref], stale_reason=reason(fates))


def _fate(trace: Trace, is_rewritten: bool) -> str | None:
    if trace.baseline and not trace.current:
        kind = _DELETED
    elif is_rewritten:
        kind = _REWRITTEN
    else:
        return None
    earlier = trace.file.fate
    if earlier and earlier.startswith(kind):
        return earlier
    cause = trace.commit[:7] if trace.commit else "a reset"
    return f"{kind} {cause}"
