"""Comparing memories that came late, by mining, import or sync, with what the trunk had done."""

from collections.abc import Sequence

from git_mem import dates, staleness
from git_mem.adoption.reconcile import reconcile
from git_mem.adoption.steps import History
from git_mem.adoption.trunk import MOST_COMMITS
from git_mem.git import history
from git_mem.git.glance import is_object_id
from git_mem.model import Ref
from git_mem.store import watches
from git_mem.workspace import Workspace

_FEW_FILES = 1_000


def mark_stale(workspace: Workspace) -> None:
    """Follow such memories' files through past renames, and mark those whose files are gone."""
    if watches.any_in(workspace.store, workspace.project):
        tips = reconcile(workspace)[0].trunk_tips
        past = history.commits(workspace.repo, tips, limit=MOST_COMMITS)
        staleness.review(workspace, History(past, tips).steps)


def mark_stale_among(workspace: Workspace, arrivals: Sequence[Ref]) -> None:
    """`mark_stale`, at a cost that follows the arrivals' age and not the store's size."""
    watched = watches.of_memories(workspace.store, arrivals)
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
