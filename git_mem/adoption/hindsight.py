"""Comparing memories that came late, by mining or import, with what the trunk had done before."""

from git_mem import staleness
from git_mem.adoption.reconcile import reconcile
from git_mem.adoption.steps import History
from git_mem.adoption.trunk import MOST_COMMITS
from git_mem.git import history
from git_mem.store import watches
from git_mem.workspace import Workspace


def mark_stale(workspace: Workspace) -> None:
    """Follow such memories' files through past renames, and mark those whose files are gone."""
    if watches.any_in(workspace.store, workspace.project):
        tips = reconcile(workspace)[0].trunk_tips
        past = history.commits(workspace.repo, tips, limit=MOST_COMMITS)
        staleness.review(workspace, History(past, tips).steps)
