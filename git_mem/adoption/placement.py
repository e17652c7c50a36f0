"""Filing new memories on the trunk or line where they were made."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from git_mem import dates, staleness
from git_mem.adoption import markers
from git_mem.adoption.apply import apply_landings, landings
from git_mem.adoption.reconcile import reconcile
from git_mem.adoption.snapshot import DETACHED, RefSnapshot
from git_mem.model import Draft, Place, Ref
from git_mem.store import checkpoints, commits, lines, writing
from git_mem.store.lines import Line
from git_mem.workspace import Workspace


class Moment(NamedTuple):
    """Where work stood at some earlier time, for memories that are filed afterwards."""

    branch: str | None  # None if HEAD was detached
    commit: str | None = None
    at: float | None = None  # seconds since the epoch
    line_uid: str | None = None  # the branch's or worktree's mark, if it had one
    worktree: str = ""  # its folder's name, which a detached line goes by
    clean: bool = False  # there was no uncommitted work


def record(workspace: Workspace, draft: Draft, moment: Moment | None = None) -> Ref:
    """Store a memory made now, in this worktree, or at `moment`."""
    with filing(workspace, moment) as (place, commit):
        made = replace(
            draft, commit=draft.commit or commit, author=draft.author or workspace.author
        )
        ref = writing.add(workspace.store, made, place)
        if place.line_id is None:
            staleness.note_uncommitted(workspace, [ref])
        return ref


@contextmanager
def filing(
    workspace: Workspace, moment: Moment | None = None
) -> Iterator[tuple[Place, str | None]]:
    """A transaction in which to add memories, with their place and the commit there.

    If their work has landed already, they are adopted as it ends.
    """
    repo = workspace.repo
    branch = moment.branch if moment else repo.branch()
    is_here = not moment or (not repo.branch() and repo.root.endswith(moment.worktree))
    wanted = DETACHED if is_here and not branch else branch
    with workspace.store.transaction():
        snapshot, _ = reconcile(workspace, wanted=wanted)
        now = moment or Moment(branch=branch, commit=snapshot.tip(repo, branch))
        if branch == snapshot.trunk:
            yield workspace.place(branch), now.commit
            return
        line = _line(workspace, snapshot, now, is_here=is_here)
        awaits, landed = _awaited(workspace, line, now)
        if landed:
            is_clean = moment.clean if moment else repo.is_clean()
            if not is_clean:  # the memory is about work that is still to be committed
                awaits += 1
        yield workspace.place(line.name, line.id, awaits), now.commit
        apply_landings(workspace, [line.id])


def _line(workspace: Workspace, snapshot: RefSnapshot, moment: Moment, *, is_here: bool) -> Line:
    store = workspace.store
    current_uid = None
    if moment.branch:
        current_uid = snapshot.markers.get(moment.branch)
    elif is_here:
        current_uid = markers.of_worktree(workspace.repo.git_dir)
    line = lines.with_uid(store, moment.line_uid) or lines.with_uid(store, current_uid)
    if line:
        return line
    # The branch or worktree went before its memories were filed.
    name = moment.branch or moment.worktree
    for line in lines.named(store, workspace.project, name):
        if line.clone_id == workspace.clone.id:
            return line
    line = lines.create(store, workspace.project.id, name, clone_id=workspace.clone.id)
    return lines.change(store, line, gone_at=dates.now())


def _awaited(workspace: Workspace, line: Line, moment: Moment) -> tuple[int, bool]:
    """The checkpoint that a memory waits for, and whether that was the tip and has landed."""
    store = workspace.store
    tip = [moment.commit or ""]
    seqs = [c.seq for c in checkpoints.at(store, workspace.project, tip) if c.line_id == line.id]
    if seqs:
        return max(seqs), any(landing.seq >= max(seqs) for landing in landings(store, line))
    seqs = [m.awaits for m in commits.like(store, workspace.project, tip) if m.line_id == line.id]
    if seqs and moment.at:
        return max(seqs), False
    return checkpoints.next_seq(store, line.id, moment.at), False
