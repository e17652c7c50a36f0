"""Memories about uncommitted edits wait for the commit that has them, on whichever line."""

import os
import time
from collections.abc import Collection, Iterable, Sequence

from git_mem.adoption.outcome import Change
from git_mem.frozen import Frozen
from git_mem.git import gitbutler, gitdir, history, jujutsu
from git_mem.git.history import Commit
from git_mem.git.repository import Repository, batches, nameable
from git_mem.model import BLOBS, Adoption, Ref
from git_mem.store import checkpoints, ledger, lines, pending_edits, writing
from git_mem.store.lines import Line
from git_mem.store.pending_edits import PendingEdit
from git_mem.text import storable
from git_mem.workspace import Workspace

# No checkpoint gets this far, so a memory that awaits it stays out until its edits are committed.
UNTIL_COMMITTED = 1_000_000_000
_LEFT_OUT_SECONDS = 8 * 3600
_MOST_PATHS = 200


class Edits(Frozen):
    """The uncommitted work that a new memory is, or may be, about."""

    blobs: dict[str, str]  # by path; empty where the content is unknown
    is_sure: bool = True
    change: str = ""


def about(repo: Repository, files: Sequence[str], *, on_trunk: bool) -> Edits:
    """A memory that names no file is taken to be about a branch's edits, but not the trunk's."""
    inside = [path for path in files if not path.startswith(("/", "../"))][:_MOST_PATHS]
    change = jujutsu.working_change(repo)
    # Until jj first moves HEAD, it leaves it on the trunk, whichever change is being edited.
    if not repo.is_checked_out or (not inside and not change and (files or on_trunk)):
        return Edits({})
    paths = []
    for named in list(batches(inside)) or [[]]:
        paths += repo.status("--untracked-files=all", "--", *named, allow=[128])
    del paths[_MOST_PATHS:]
    if not paths:
        return Edits({}, change=change)
    if inside or change:
        return Edits(_blobs(repo, paths), change=change)
    # An untracked file may have been lying about for months.
    # In a GitButler workspace, though, a new one may be the start of any branch.
    edited = paths if gitbutler.is_workspace(repo.branch()) else repo.status("--untracked-files=no")
    is_sure = _is_fresh(repo, edited)
    return Edits(dict.fromkeys(map(storable, paths), ""), is_sure)


def watch(workspace: Workspace, refs: Iterable[Ref], edits: Edits, at: float | None) -> None:
    worktree = workspace.repo.git_dir
    since = int(at or time.time())
    pending = []
    for ref in refs:
        for path, blob in (edits.blobs or {"": ""}).items():
            pending.append(
                PendingEdit(ref, path, worktree, since, blob, edits.change, edits.is_sure)
            )
    pending_edits.add(workspace.store, workspace.clone.id, pending)


def follow_onto_line(
    workspace: Workspace, line: Line, seq: int, made: Sequence[Commit], pushed: Collection[str] = ()
) -> None:
    """Have the memories whose edits these commits took in wait for checkpoint `seq` of `line`."""
    store = workspace.store
    repo = workspace.repo
    every = pending_edits.of_clone(store, workspace.clone.id)
    free = [edit for edit in every if edit.may_move or edit.line_id == line.id]
    if not free:
        return
    taken = _taken_in(repo, free, made, line.id, is_here=_is_worked_on_here(repo, line))
    if made and all(commit.oid in pushed for commit in made):
        # A pull may bring someone else's change to the file, so only the exact content counts.
        exact = _taken_in(repo, taken, made, line.id, is_here=False)
        taken = [edit for edit in taken if edit in exact or not _is_named_on(edit, line.id)]
    refs = {edit.ref for edit in taken}
    moved = {edit.ref for edit in taken if edit.line_id != line.id}
    writing.mark(store, moved, line_id=line.id)
    writing.mark(store, refs, awaits=seq)
    # A change of jj's is rewritten under the same id, perhaps on another line.
    pending_edits.remove(store, [edit for edit in taken if not edit.change])
    pending_edits.settle(store, refs)


def follow_onto_trunk(workspace: Workspace, made: Sequence[Commit]) -> None:
    """The trunk's memories whose edits were committed on it stay there."""
    if not made:
        return
    every = pending_edits.of_clone(workspace.store, workspace.clone.id)
    on_trunk = [edit for edit in every if edit.line_id is None]
    taken = _taken_in(workspace.repo, on_trunk, made, None, is_here=True)
    refs = {edit.ref for edit in taken}
    pending_edits.remove(workspace.store, [edit for edit in on_trunk if edit.ref in refs])


def adopt_committed_on_trunk(workspace: Workspace, made: Sequence[Commit]) -> tuple[Change, ...]:
    """Adopt lines' memories whose edits were carried to the trunk, and committed unchanged."""
    store = workspace.store
    every = pending_edits.of_clone(store, workspace.clone.id) if made else []
    changes = []
    for commit in made:
        by_line: dict[int, list[PendingEdit]] = {}
        for edit in every:
            if edit.line_id and edit.may_move and not edit.change and _has(commit, edit, False):
                by_line.setdefault(edit.line_id, []).append(edit)
        why = Adoption(how="committed on the trunk", evidence=BLOBS, commit=commit.oid)
        for line_id, taken in by_line.items():
            refs = tuple(dict.fromkeys(edit.ref for edit in taken))
            ledger.adopt(store, refs, workspace.project, line_id, why)
            changes.append(Change(lines.get(store, line_id).name, True, refs, why))
            every = [edit for edit in every if edit.ref not in refs]
    return tuple(changes)


def forget_discarded(workspace: Workspace) -> None:
    """Once an edit has been thrown away, a later one to the same file is other work."""
    repo = workspace.repo
    here = []
    for edit in pending_edits.of_clone(workspace.store, workspace.clone.id):
        if edit.may_move and edit.worktree == repo.git_dir and not edit.change:
            here.append(edit)
    if not here or repo.is_rebasing or gitdir.read(repo.git_dir, "MERGE_AUTOSTASH"):
        return
    named = nameable({edit.path for edit in here})
    edited = set(map(storable, repo.status("--untracked-files=all", "--", *named, allow=[128])))
    gone = [edit for edit in here if edit.path not in edited]
    if gone:
        stashed_at = _last_stashed(repo)
        pending_edits.remove(workspace.store, [edit for edit in gone if edit.at > stashed_at])


def hold_back(workspace: Workspace) -> None:
    """After `forget_discarded`: a line's new tips do not land notes about edits that they lack."""
    store = workspace.store
    for edit in pending_edits.of_clone(store, workspace.clone.id):
        is_here = edit.worktree == workspace.repo.git_dir
        if is_here and edit.line_id and _is_named_on(edit, edit.line_id):
            seq = checkpoints.next_seq(store, edit.line_id)
            is_workspace = gitbutler.is_workspace(lines.get(store, edit.line_id).name)
            # Otherwise it may be going with an offshoot, or waits for whichever branch commits it.
            if seq > 1 and not is_workspace:
                writing.mark(store, [edit.ref], awaits=seq)


def _is_worked_on_here(repo: Repository, line: Line) -> bool:
    branch = repo.branch()
    if line.worktree or not gitbutler.is_workspace(branch):
        return line.worktree == repo.git_dir or line.name == branch

    from git_mem.git import siblings

    # GitButler commits this worktree's edits to branches that are checked out nowhere.
    return all(tree.branch() != line.name for tree in siblings.of(repo))


def _is_named_on(edit: PendingEdit, line_id: int) -> bool:
    """Whether a note of this line named the file, and none of its edits has been committed."""
    return edit.line_id == line_id and bool(edit.blob) and edit.may_move and not edit.change


def _taken_in(
    repo: Repository,
    edits: Sequence[PendingEdit],
    made: Sequence[Commit],
    line_id: int | None,
    *,
    is_here: bool,
) -> list[PendingEdit]:
    changes: set[str] = set()
    if any(edit.change for edit in edits):
        changes = jujutsu.changes_of(repo, [commit.oid for commit in made])
    stashed_at = _last_stashed(repo) if edits else 0
    taken = []
    for edit in edits:
        # In its own worktree, the edit may have gone on since the memory was made.
        is_local = is_here and edit.worktree == repo.git_dir and not edit.change
        # While it may be in the stash, a commit elsewhere to the same file is other work.
        if edit.at <= stashed_at and (line_id is None or line_id != edit.line_id):
            is_local = False
        if edit.change in changes or any(_has(commit, edit, is_local) for commit in made):
            taken.append(edit)
    return taken


def _has(commit: Commit, edit: PendingEdit, is_local: bool) -> bool:
    if edit.path not in commit.changes or commit.committed < edit.at or len(commit.parents) > 1:
        return False
    if edit.blob and commit.changes[edit.path][1].endswith(edit.blob):
        return True
    return is_local and commit.time >= edit.at


def _last_stashed(repo: Repository) -> int:
    """When the newest stash was made; 0 if there is none. Only a reftable needs git to tell."""
    if os.path.isdir(os.path.join(repo.common_dir, "reftable")):
        stashes = history.in_range(repo, ["refs/stash"], ["--no-walk", "--ignore-missing"])
        return stashes[0].committed if stashes else 0
    newest = gitdir.read(repo.common_dir, "logs/refs/stash").rpartition("\n")[2]
    seconds = newest.partition("> ")[2].partition(" ")[0]
    return int(seconds) if seconds.isdecimal() else 0


def _is_fresh(repo: Repository, edited: Sequence[str]) -> bool:
    """False if all were edited long before the last commit left them out, as local settings are."""
    if not edited:
        return False
    head = history.in_range(repo, ["HEAD"], ["--no-walk", "--ignore-missing"])
    files = [os.path.join(repo.root, path) for path in edited]
    if not head or not all(map(os.path.exists, files)):
        return True
    return max(map(os.path.getmtime, files)) > head[0].committed - _LEFT_OUT_SECONDS


def _blobs(repo: Repository, paths: Sequence[str]) -> dict[str, str]:
    blobs = dict.fromkeys(map(storable, paths), "")
    files = [path for path in paths if os.path.isfile(os.path.join(repo.root, path))]
    for named in batches(files):
        oids = repo.git("hash-object", "--no-filters", "--", *named, allow=[128]).split()
        blobs.update(zip(map(storable, named), oids, strict=False))
    return blobs
