"""Reading a repository's past commits into memories."""

from git_mem.adoption import commit_memories
from git_mem.adoption.reconcile import reconcile
from git_mem.adoption.steps import History
from git_mem.adoption.trunk import MOST_COMMITS
from git_mem.errors import GitError, InputError
from git_mem.git import history
from git_mem.workspace import Workspace


def mine(workspace: Workspace, revisions: str | None = None) -> int:
    """Record the trunk's newest commits, or those in a range. Returns how many were new."""
    repo = workspace.repo
    sight, _ = reconcile(workspace)
    if revisions is None:
        newest = history.commits(repo, sight.trunk_tips, limit=MOST_COMMITS)
        made = History(newest, sight.trunk_tips).kept
    else:
        try:
            made = history.in_range(repo, revisions.split())
        except GitError as error:
            raise InputError(f"{revisions!r} is not a range of commits here: {error}") from None
        # A branch's commits are recorded on its own line, and wait for it to land.
        unmerged = history.reachable(repo, [commit.oid for commit in made], sight.trunk_tips)
        made = [commit for commit in made if commit.oid not in unmerged]
    with workspace.store.transaction():
        return commit_memories.record_on_trunk(workspace, sight.trunk, made)
