"""Whether a memory is still stale once someone has edited it."""

from collections.abc import Collection

from git_mem.git import objects
from git_mem.model import Ref
from git_mem.staleness import following
from git_mem.staleness.file_history import NEXT_VERSION
from git_mem.staleness.tying import SUBSTANCE
from git_mem.store import file_states, writing
from git_mem.store.database import Store
from git_mem.workspace import Workspace


def renews(fields: Collection[str]) -> bool:
    return not SUBSTANCE.isdisjoint(fields)


def reconsider(store: Store, ref: Ref) -> None:
    """Past rewrites of its files no longer count against it. A deleted file stays deleted."""
    for file in file_states.of_memories(store, [ref]):
        if file.baseline and not following.is_deleted(file.fate):
            file_states.save(store, file, file.path, "", None)
    fates = file_states.fates(store, [ref]).get(ref, [])
    writing.mark(store, [ref], stale_reason=following.reason(fates))


def watch_from(workspace: Workspace, commit: str, ref: Ref) -> None:
    """Take the memory to be about `commit`'s version of each file that has no baseline."""
    files = [file for file in file_states.of_memories(workspace.store, [ref]) if not file.baseline]
    paths = [file.path for file in files if not file.path.startswith(("/", "../"))]
    entries = objects.entries(workspace.repo, commit, paths)
    uncommitted = objects.uncommitted(workspace.repo, paths) if workspace.repo.has_worktree else ()
    for file in files:
        mode, _, blob = entries.get(file.path, "").partition(" ")
        if file.path in uncommitted:
            file_states.save(workspace.store, file, file.path, NEXT_VERSION, None)
        elif mode.startswith("100"):
            file_states.save(workspace.store, file, file.path, blob, None)
