"""Reading the trunk's past: into memories, and to tell which late arrivals are already stale."""

from collections.abc import Sequence

from git_mem import dates, staleness
from git_mem.adoption import commit_memories
from git_mem.adoption.first_parent import History
from git_mem.adoption.reconcile import reconcile
from git_mem.adoption.trunk import MOST_COMMITS
from git_mem.errors import GitError, InputError
from git_mem.git import history
from git_mem.git.gitdir import is_object_id
from git_mem.model import Ref
from git_mem.store import file_states
from git_mem.workspace import Workspace

_FEW_FILES = 1_000


def record_history(workspace: Workspace, revisions: str | None = None) -> int:
    """Record the trunk's newest commits, or those in a range. Returns how many were new."""
    repo = workspace.repo
    snapshot, _ = reconcile(workspace)
    if revisions is None:
        newest = history.commits(repo, snapshot.trunk_tips, limit=MOST_COMMITS)
        made = History(newest, snapshot.trunk_tips).kept
    else:
        try:
            made = history.in_range(repo, revisions.split())
        except GitError as error:
            raise InputError(f"{revisions!r} is not a range of commits here: {error}") from None
        # A branch's commits are recorded on its own line, and wait for it to land.
        unmerged = history.reachable(repo, [commit.oid for commit in made], snapshot.trunk_tips)
        made = [commit for commit in made if commit.oid not in unmerged]
    with workspace.store.transaction():
        return commit_memories.record_on_trunk(workspace, snapshot.trunk, made)


def mark_stale(workspace: Workspace) -> None:
    """Follow such memories' files through past renames, and mark those whose files are gone."""
    if file_states.any_in(workspace.store, workspace.project):
        tips = reconcile(workspace)[0].trunk_tips
        past = history.commits(workspace.repo, tips, limit=MOST_COMMITS)
        staleness.review(workspace, History(past, tips).steps)


def mark_stale_among(workspace: Workspace, arrivals: Sequence[Ref]) -> None:
    """`mark_stale`, at a cost that follows the arrivals' age and not the store's size."""
    watched = file_states.of_memories(workspace.store, arrivals)
    if len(watched) > _FEW_FILES:
        mark_stale(workspace)
    elif watched:
        repo, tips = workspace.repo, reconcile(workspace)[0].trunk_tips
        # A memory made today, in a checkout from last month, has missed a month of changes.
        bases = [oid for oid in {watch.commit or "" for watch in watched} if is_object_id(oid)]
        times = [c.time for c in history.in_range(repo, bases, ("--no-walk", "--ignore-missing"))]
        times += [int(dates.local(watch.created_at).timestamp()) for watch in watched]
        past = history.commits(repo, tips, limit=MOST_COMMITS, since=max(min(times), 0))
        staleness.review(workspace, History(past, tips).steps, arrivals)
