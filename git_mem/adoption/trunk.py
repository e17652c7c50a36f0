"""How the trunk has moved since it was last seen."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from git_mem.adoption.first_parent import History, TrunkCommit, successors
from git_mem.adoption.snapshot import RefSnapshot
from git_mem.git import history, objects
from git_mem.store import checkpoints, commits
from git_mem.workspace import Workspace

MOST_COMMITS = 5_000


@dataclass(frozen=True)
class Movement:
    history: History  # what it gained
    lost: frozenset[str] = frozenset()  # by a reset, an amend, a rebase or a forced push
    successors: dict[str, str] = field(default_factory=dict)  # lost commit -> its replacement
    undone: Sequence[TrunkCommit] = ()  # the lost commits, as the steps that the trunk had taken


def movement(workspace: Workspace, before: RefSnapshot | None, now: RefSnapshot) -> Movement:
    old, new = before.trunk_tips if before else [], now.trunk_tips
    if before is None or set(old) == set(new):
        return Movement(History([], []))
    repo = workspace.repo
    gained = history.commits(repo, new, old, limit=MOST_COMMITS)
    still_held = {*new, *(parent for commit in gained for parent in commit.parents)}
    left = [tip for tip in old if tip not in still_held]
    # Beyond a shallow clone's boundary, "not an ancestor" only means unknown.
    if not left or not new or (repo.is_shallow and any(not commit.parents for commit in gained)):
        return Movement(History(gained, new))
    dropped = history.commits(repo, left, new, limit=MOST_COMMITS)
    lost = {commit.oid for commit in dropped}
    if len(objects.existing(repo, left)) < len(left):
        lost |= _no_longer_held(workspace, new)
    undone = History(dropped, left).steps
    return Movement(History(gained, new), frozenset(lost), successors(dropped, gained), undone)


def _no_longer_held(workspace: Workspace, tips: list[str]) -> set[str]:
    """The slow way to find what was lost, for when gc has removed the trunk's old tip."""
    store, clone_id = workspace.store, workspace.clone.id
    known = {
        found.verdict.commit for found in checkpoints.judged_by(store, clone_id) if found.verdict
    }
    known |= {memory.commit for memory in commits.mined_on_trunk(store, clone_id)}
    return known - history.reachable(workspace.repo, tips, [])
