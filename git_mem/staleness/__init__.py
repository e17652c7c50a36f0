"""Noticing, as the trunk moves, that the files a memory is about have gone or been rewritten.

Each file of a memory is watched from the version that the memory knew, its baseline. A memory is
stale while every one of its files is deleted, or has kept little of its baseline.

Start at `follow`. `file_history` traces a file through commits, `sampling` compares two versions,
and `rewrites` chooses which to compare.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from git_mem.git import objects
from git_mem.model import Ref
from git_mem.staleness.file_history import NEXT_VERSION, FileHistory, Trace
from git_mem.staleness.sampling import Sampler
from git_mem.store import file_states, writing
from git_mem.store.database import Store
from git_mem.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from git_mem.staleness.file_history import HistoryStep

# How much file content is read at once. What is left over is read when the file next changes.
_HOOK_BYTES = 2_000_000
_REVIEW_BYTES = 200_000_000
_SPARE_BYTES = 2_000_000  # for files whose memory has another that survives
# A stored fate is one of these and its cause, so they are part of the store's format.
_DELETED = "deleted in"
_REWRITTEN = "largely rewritten by"
_UNKNOWN_CAUSE = "earlier commits"


def follow(
    workspace: Workspace, gained: Sequence[HistoryStep], lost: Sequence[HistoryStep]
) -> None:
    """Take in the steps that the trunk has gained and lost. Call it after adoption."""
    store = workspace.store
    project = workspace.project
    file_states.unfollow(store, project, [step.commit.oid for step in lost])
    # Another clone may have been here first, and memories have been made since.
    followed = file_states.follow(store, project, [step.commit.oid for step in gained])
    if workspace.repo.is_shallow:
        # A commit at the boundary seems to add every file. What really happened is still unknown.
        followed |= {step.commit.oid for step in gained if not step.commit.parents}
        lost = [step for step in lost if step.commit.parents]
    changing = [step.commit for step in (*lost, *gained) if step.commit.oid not in followed]
    paths: set[str] = set()
    for commit in changing:
        paths.update(commit.changes)
    touched = file_states.on_paths(store, project, paths)
    # The newest commit's own memory is always among them, and nothing has happened to it yet.
    newest = gained[-1].commit.oid if gained else ""
    if any(file.commit != newest or file.baseline for file in touched):
        history = FileHistory(gained, objects.renames(workspace.repo, changing), lost, followed)
        sampler = Sampler(workspace, _HOOK_BYTES)
        _record(store, _fates(sampler, map(history.trace, touched)))
        sampler.save()


def review(
    workspace: Workspace, past: Sequence[HistoryStep], only: Sequence[Ref] | None = None
) -> None:
    """Check memories that came after the trunk had taken these steps."""
    store = workspace.store
    renames = objects.renames(workspace.repo, [step.commit for step in past])
    history = FileHistory(past, renames)
    if only:
        files = file_states.of_memories(store, only)
    else:
        files = file_states.unjudged(store, workspace.project)
    # Reading takes seconds, so other writers are not kept waiting for it.
    sampler = Sampler(workspace, _REVIEW_BYTES)
    fates = _fates(sampler, map(history.trace_afterwards, files))
    with store.transaction():
        unchanged = set(file_states.of_memories(store, {file.ref for file in files}))
        _record(store, [(trace, fate) for trace, fate in fates if trace.file in unchanged])
        sampler.save()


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


def is_deleted(fate: str | None) -> bool:
    return (fate or "").startswith(_DELETED)


def _fates(sampler: Sampler, found: Iterable[Trace | None]) -> list[tuple[Trace, str | None]]:
    """What became of each file. A fate that it has had for some time keeps its first cause."""
    from git_mem.staleness import rewrites  # most hooks never come this far

    traces = [trace for trace in found if trace]
    fates = {}
    for trace in traces:
        if trace.baseline and not trace.current:
            fates[trace.file] = _standing(trace, _DELETED) or _fate(_DELETED, trace, -1)
    newly_rewritten = []
    for trace in rewrites.among(sampler, traces, _SPARE_BYTES):
        fates[trace.file] = _standing(trace, _REWRITTEN) or f"{_REWRITTEN} {_UNKNOWN_CAUSE}"
        if not _standing(trace, _REWRITTEN):
            newly_rewritten.append(trace)
    culprits = rewrites.culprits(sampler, newly_rewritten)
    for trace, culprit in zip(newly_rewritten, culprits, strict=True):
        if culprit is not None:
            fates[trace.file] = _fate(_REWRITTEN, trace, culprit)
    return [(trace, fates.get(trace.file)) for trace in traces]


def _standing(trace: Trace, kind: str) -> str:
    """The file's fate so far, if it is of this kind."""
    earlier = trace.file.fate or ""
    return earlier if earlier.startswith(kind) else ""


def _fate(kind: str, trace: Trace, version: int) -> str:
    commit = trace.versions[version].commit
    return f"{kind} {commit[:7]}" if commit else f"{kind} a reset"


def _record(store: Store, fates: Iterable[tuple[Trace, str | None]]) -> None:
    """Save what became of each file, and mark or unmark its memory as stale."""
    affected = set()
    for trace, fate in fates:
        file = trace.file
        if (trace.path, trace.baseline, fate) == (file.path, file.baseline, file.fate):
            continue
        file_states.save(store, file, trace.path, trace.baseline, fate)
        if fate or file.is_stale:
            affected.add(file.ref)
    for ref, of_files in file_states.fates(store, affected).items():
        writing.mark(store, [ref], stale_reason=reason(of_files))
