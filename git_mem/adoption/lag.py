"""What a reader may be shown while another process keeps the store from catching up with git.

This asks the reconcile's questions of the reader's own branch and of the trunk, and writes nothing.
"""

from __future__ import annotations

from contextlib import suppress

from git_mem.adoption import track_lines
from git_mem.adoption.budget import Postponed
from git_mem.adoption.comparison import Comparison, branch_changes
from git_mem.adoption.detect import affected_by
from git_mem.adoption.snapshot import DETACHED, RefSnapshot
from git_mem.adoption.trunk import Movement
from git_mem.adoption.update import read_movement
from git_mem.adoption.visibility import scope_here
from git_mem.errors import GitError
from git_mem.frozen import Frozen, replace
from git_mem.git.repository import HEADS
from git_mem.model import Scope
from git_mem.store import checkpoints, lines
from git_mem.store.checkpoints import Checkpoint
from git_mem.workspace import Workspace


class Lag(Frozen):
    snapshot: RefSnapshot  # as git is now
    scope: Scope
    has_trunk_moved: bool
    unsettled: frozenset[int]  # the lines of which the store's account is out of date


def measure(workspace: Workspace, seconds: float | None) -> Lag:
    """`seconds` are as for `reconcile`."""
    store, repo = workspace.store, workspace.repo
    # The store before git: if it caught up in between, the trunk would seem to have gone back.
    before = RefSnapshot.last_seen(store, workspace.clone.id)
    postponed = Postponed.load(workspace)
    now = RefSnapshot.of(repo, workspace.settings, repo.refs())
    scope = scope_here(workspace, now, is_own=lambda line: _is_still_own(workspace, now, line))
    moved = read_movement(workspace, before, now, postponed, seconds)
    landed, doubted = _foresee(workspace, moved) if moved else ([], [])

    contained = dict(scope.contained)
    for found in landed:
        contained[found.line_id] = max(found.seq, contained.get(found.line_id, 0))
    withheld = tuple({found.line_id for found in doubted})
    unsettled = {found.line_id for found in landed}
    for name, tip in now.branches.items():
        if before and before.refs.get(HEADS + name) != tip:
            unsettled.update(line.id for line in lines.named(store, workspace.project, name))
    return Lag(
        snapshot=now,
        scope=replace(scope, contained=tuple(contained.items()), withheld=withheld),
        has_trunk_moved=before is None or before.trunk_tips != now.trunk_tips,
        unsettled=frozenset(unsettled),
    )


def _is_still_own(workspace: Workspace, now: RefSnapshot, line: lines.Line) -> bool:
    """The mark of a line stays on a name that is put to a new use, and is copied by `branch -c`."""
    repo = workspace.repo
    branch = repo.branch()
    if branch not in (None, line.name) and now.markers.get(line.name) == line.uid:
        return False
    if line.tip in (None, now.tip(repo, branch)):
        return True
    ref = HEADS + branch if branch else DETACHED
    return not track_lines.may_have_left(repo, line, ref, now.trunk_tips)


def _foresee(workspace: Workspace, moved: Movement) -> tuple[list[Checkpoint], list[Checkpoint]]:
    """The checkpoints that have plainly landed, and those whose landing may have been undone."""
    store = workspace.store
    lost = moved.lost - moved.successors.keys()
    affected = checkpoints.with_ids(store, affected_by(workspace, moved.history))
    doubted = {found.id for found in affected if found.landed}
    landed = []
    with suppress(GitError):
        works = branch_changes(store, affected)
        comparison = Comparison(workspace, moved.history, works)
        for work in works:
            found = work.checkpoint
            verdict = comparison.verdict(work, found.verdict)
            if verdict and verdict.landed:
                doubted.discard(found.id)
                # If the user has overruled a landing, only the ledger knows what is to follow.
                if not (found.landed or lines.get(store, found.line_id).undone_seq):
                    landed.append(found.id)
    doubted.update(found.id for found in checkpoints.judged_by(store, workspace.clone.id, lost))
    return checkpoints.with_merged(store, landed), checkpoints.with_merged(store, doubted)
