"""Making memories of the commits of a large pull, a few at a time."""

from collections.abc import Sequence

from git_mem.adoption import commit_memories
from git_mem.adoption.budget import Budget, Postponed
from git_mem.adoption.first_parent import History
from git_mem.adoption.snapshot import RefSnapshot
from git_mem.git import history
from git_mem.git.history import Commit
from git_mem.staleness import following
from git_mem.store import commits, slices
from git_mem.workspace import Workspace

_AT_ONCE = 100
_IN_ONE_SLICE = 1_000


def record_newest(
    workspace: Workspace, trunk: str, gained: Sequence[Commit], budget: Budget
) -> list[str]:
    """Record as many of the newest commits as there is time for. Returns the others."""
    waiting = list(gained)
    if budget.thorough and len(waiting) > _AT_ONCE:
        # `record_slice` comes next, and does not ask git while it holds the write lock.
        return [commit.oid for commit in waiting]
    while waiting:
        commit_memories.record_on_trunk(workspace, trunk, waiting[-_AT_ONCE:])
        del waiting[-_AT_ONCE:]
        if budget.is_spent():
            break
    return [commit.oid for commit in waiting]


def record_slice(workspace: Workspace, snapshot: RefSnapshot) -> None:
    """Record some of those that were left. Git is asked while the write lock is free."""
    store = workspace.store
    oids = Postponed.load(workspace).commits[-_IN_ONE_SLICE:]
    if not oids:
        return
    made = history.in_range(workspace.repo, oids, ["--no-walk", "--ignore-missing"])
    parents: set[str] = set()
    for commit in made:
        parents.update(commit.parents)
    since_then = history.commits(workspace.repo, snapshot.trunk_tips, parents - set(oids))
    steps = History(since_then, snapshot.trunk_tips).steps
    for start in range(0, len(oids), 2 * _AT_ONCE):
        slices.give_way()
        with store.transaction():
            # Meanwhile, the trunk may have lost some, or another process recorded them.
            postponed = Postponed.load(workspace)
            due = set(oids[start : start + 2 * _AT_ONCE]).intersection(postponed.commits)
            chosen = [commit for commit in made if commit.oid in due]
            commit_memories.record_on_trunk(workspace, snapshot.trunk, chosen)
            postponed.commits = [oid for oid in postponed.commits if oid not in due]
            postponed.save(workspace)
        refs = [memory.ref for memory in commits.like(store, workspace.project, due)]
        if refs:
            following.review(workspace, steps, refs)
