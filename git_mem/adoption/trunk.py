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
    old = before.trunk_tips if before else []
    new = now.trunk_tips
    if before is None or set(old) == set(new):
        return Movement(History([], []))
    repo = workspace.repo
    gained = history.commits(repo, new, old, limit=MOST_COMMITS)
    still_held = set(new)
    for commit in gained:
        still_held.update(commit.parents)
    left = [tip for tip in old if tip not in still_held]
    # Beyond a shallow clone's boundary, "not an ancestor" only means unknown.
    if not left or not new or (repo.is_shallow and any(not commit.parents for commit in gained)):
        return Movement(History(gained, new))
    dropped = history.commits(repo, left, new, limit=MOST_COMMITS)
    lost = {commit.oid for commit in dropped}
    if len(objects.existing(repo, left)) < len(left):
        # The slow way, for when gc has removed the trunk's old tip.
        lost |= recorded_commits(workspace, dropped_too=True) - history.reachable(repo, new, [])
    undone = History(dropped, left).steps
    return Movement(History(gained, new), frozenset(lost), successors(dropped, gained), undone)


def recorded_commits(workspace: Workspace, *, dropped_too: bool) -> set[str]:
    """The trunk's commits on which this clone has based a verdict or a memory."""
    oids = set()
    for checkpoint in checkpoints.judged_by(workspace.store, workspace.clone.id):
        if checkpoint.verdict:
            oids.add(checkpoint.verdict.commit)
    for memory in commits.mined_on_trunk(workspace.store, workspace.clone.id):
        if dropped_too or not memory.dropped:
            oids.add(memory.commit)
    return oids
