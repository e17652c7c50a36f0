"""What cannot wait for a reader, because queries go by it.

As the trunk moves, memories are filed under their files' new names, and those whose files have all
been deleted are noted as stale.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from git_mem.git import objects
from git_mem.model import Ref
from git_mem.staleness.file_history import NEXT_VERSION, FileHistory, Trace
from git_mem.store import file_states, slices, writing
from git_mem.store.database import Store
from git_mem.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from git_mem.staleness.file_history import HistoryStep

_DELETED = "deleted in"  # a stored fate is this and its cause
_FILES_AT_ONCE = 20_000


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
        _record(store, _fates(map(history.trace, touched)))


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
        files = file_states.unjudged(store, workspace.project, history.paths)
    for fates in slices.of(_fates(map(history.trace_afterwards, files)), _FILES_AT_ONCE):
        with store.transaction():
            unchanged = set(file_states.of_memories(store, {trace.file.ref for trace, _ in fates}))
            _record(store, [(trace, fate) for trace, fate in fates if trace.file in unchanged])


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


def _fates(found: Iterable[Trace | None]) -> list[tuple[Trace, str | None]]:
    return [(trace, _fate(trace)) for trace in found if trace]


def _fate(trace: Trace) -> str | None:
    """A file that has been gone for some time keeps its first cause."""
    if trace.last.blob or not trace.baseline:
        return None
    if is_deleted(trace.file.fate):
        return trace.file.fate
    return f"{_DELETED} {trace.last.commit[:7] if trace.last.commit else 'a reset'}"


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
