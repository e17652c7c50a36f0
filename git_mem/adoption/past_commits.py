"""Reading the trunk's past: into memories, and to tell which imported ones are already stale."""

from collections.abc import Sequence

from git_mem import dates
from git_mem.adoption import commit_memories
from git_mem.adoption.first_parent import History
from git_mem.adoption.reconcile import reconcile
from git_mem.adoption.snapshot import RefSnapshot
from git_mem.adoption.trunk import MOST_COMMITS
from git_mem.errors import GitError, InputError
from git_mem.git import history
from git_mem.git.gitdir import is_object_id
from git_mem.model import Ref
from git_mem.staleness import following
from git_mem.store import file_states, slices
from git_mem.workspace import Workspace

_FEW_MEMORIES = 1_000
_COMMITS_AT_ONCE = 1_000


def record_history(workspace: Workspace, revisions: str | None = None) -> int:
    """Record the trunk's newest commits, or those in a range. Returns how many were new."""
    repo = workspace.repo
    snapshot, _ = reconcile(workspace)
    if revisions is None:
        made = _past(workspace, snapshot).kept
    else:
        try:
            made = history.in_range(repo, revisions.split())
        except GitError as error:
            raise InputError(f"{revisions!r} is not a range of commits here: {error}") from None
        # A branch's commits are recorded on its own line, and wait for it to land.
        unmerged = history.reachable(repo, [commit.oid for commit in made], snapshot.trunk_tips)
        made = [commit for commit in made if commit.oid not in unmerged]
    return _record(workspace, snapshot.trunk, made)


def record_and_mark_stale(workspace: Workspace) -> int:
    """`record_history` and then `mark_stale`, from one reading of the history."""
    snapshot, _ = reconcile(workspace)
    past = _past(workspace, snapshot)
    added = _record(workspace, snapshot.trunk, past.kept)
    following.review(workspace, past.steps)
    return added


def mark_stale(workspace: Workspace) -> None:
    """Follow memories' files through past renames, and mark those whose files are gone."""
    if file_states.any_in(workspace.store, workspace.project):
        snapshot, _ = reconcile(workspace)
        following.review(workspace, _past(workspace, snapshot).steps)


def mark_stale_among(workspace: Workspace, refs: Sequence[Ref]) -> None:
    """`mark_stale`, at a cost that follows these memories' age and not the store's size."""
    if len(refs) > _FEW_MEMORIES:
        mark_stale(workspace)
        return
    files = file_states.of_memories(workspace.store, refs)
    if not files:
        return
    repo = workspace.repo
    tips = reconcile(workspace)[0].trunk_tips
    # A memory made today, in a checkout from last month, has missed a month of changes.
    oids = {file.commit for file in files if file.commit and is_object_id(file.commit)}
    bases = history.in_range(repo, list(oids), ("--no-walk", "--ignore-missing"))
    times = [commit.time for commit in bases]
    times += [int(dates.local(file.created_at).timestamp()) for file in files]
    past = history.commits(repo, tips, limit=MOST_COMMITS, since=max(min(times), 0))
    following.review(workspace, History(past, tips).steps, refs)


def _record(workspace: Workspace, trunk: str, made: Sequence[history.Commit]) -> int:
    added = 0
    for some in slices.of(made, _COMMITS_AT_ONCE):
        with workspace.store.transaction():
            added += commit_memories.record_on_trunk(workspace, trunk, some)
    return added


def _past(workspace: Workspace, snapshot: RefSnapshot) -> History:
    tips = snapshot.trunk_tips
    return History(history.commits(workspace.repo, tips, limit=MOST_COMMITS), tips)
