"""How the trunk has moved since it was last seen."""

from collections.abc import Mapping, Sequence
from itertools import chain

from git_mem.adoption.first_parent import History, TrunkCommit, successors
from git_mem.adoption.outcome import Change
from git_mem.adoption.snapshot import RefSnapshot, stand_ins
from git_mem.frozen import Frozen, replace
from git_mem.git import history, objects
from git_mem.git.repository import HEADS, REMOTES
from git_mem.store import checkpoints, commits, file_states
from git_mem.workspace import Workspace

MOST_COMMITS = 5_000


class Movement(Frozen):
    history: History  # what it gained
    lost: frozenset[str] = frozenset()  # by a reset, an amend, a rebase or a forced push
    successors: Mapping[str, str] = {}  # lost commit -> its replacement
    undone: Sequence[TrunkCommit] = ()  # the lost commits, as the steps that the trunk had taken
    # If a shallow clone's boundary has moved: the trunk's tips before each gap that is left.
    gaps: list[list[str]] | None = None
    is_replay: bool = False  # `history` goes back to a gap, so part of it has been seen before


def movement(workspace: Workspace, before: RefSnapshot | None, now: RefSnapshot) -> Movement:
    if before is None:
        return Movement(History([], []))
    old = before.trunk_tips
    new = now.trunk_tips
    if set(old) == set(new) and before.boundaries == now.boundaries:
        return Movement(History([], []))
    if before.boundaries or now.boundaries:
        return _shallow_movement(workspace, before, now)
    gained = history.commits(workspace.repo, new, old, limit=MOST_COMMITS)
    return _with_losses(workspace, History(gained, new), _tips_to_account_for(before, now), new)


def notice_renames(workspace: Workspace, before: RefSnapshot | None, refs: dict[str, str]) -> bool:
    """Record a rename of the trunk since `before`. False if there can have been none."""
    if before and _is_intact(before, refs, stand_ins(workspace.settings)):
        return False

    from git_mem.adoption import trunk_renames

    trunk_renames.record(workspace, before, refs)
    return True


def take_in_history(
    workspace: Workspace, before: RefSnapshot | None, now: RefSnapshot, moved: Movement
) -> list[int]:
    """Keep track of what a clone lacks of the trunk. Returns the checkpoints to look at again."""
    store = workspace.store
    if moved.gaps is not None:
        from git_mem.store import history_gaps

        history_gaps.save(store, workspace.clone.id, moved.gaps)
    if moved.is_replay:
        file_states.unfollow(store, workspace.project, moved.history.commits)
    if before is None or not now.trunk_tips:
        return []
    if before.trunk_tips and set(before.boundaries) <= set(now.boundaries):
        return []

    from git_mem.adoption import deepening

    return deepening.to_recheck(workspace, before, now)


def follow_new_trunk(
    workspace: Workspace, before: RefSnapshot | None, now: RefSnapshot
) -> tuple[Change, ...]:
    """Move the memories of a line that has become the trunk, or has ceased to be it."""
    if before is None or before.markers.get(before.trunk) == now.markers.get(now.trunk):
        return ()

    from git_mem.adoption import trunk_renames

    return tuple(trunk_renames.move_memories(workspace, before, now))


def _is_intact(before: RefSnapshot, refs: dict[str, str], marks: dict[str, str]) -> bool:
    """Whether the trunk still has all of its refs, and no mark of a rename is out of date."""
    for branch, name in marks.items():
        if branch != before.trunk or HEADS + name in refs:
            return False
    return all(ref in refs for ref in before.trunk_refs)


def _shallow_movement(workspace: Workspace, before: RefSnapshot, now: RefSnapshot) -> Movement:
    """Beyond a boundary, "not an ancestor" only means unknown.

    So the tips from before a gap count as held. Once history arrives, it is read again from them.
    """
    from git_mem.store import history_gaps

    repo = workspace.repo
    old = before.trunk_tips
    new = now.trunk_tips
    gaps = history_gaps.load(workspace.store, workspace.clone.id)
    added = set(now.boundaries) - set(before.boundaries)
    is_deepened = not set(before.boundaries) <= set(now.boundaries)
    is_replay = is_deepened and bool(gaps)
    gained = history.commits(repo, new, gaps[0] if is_replay else old, limit=MOST_COMMITS)
    is_cut = not set(now.boundaries).isdisjoint(commit.oid for commit in gained)
    if added and not (is_cut or is_deepened):  # it may be cut at a commit that it had already
        is_cut = not added.isdisjoint(history.reachable(repo, new, []))

    to_account_for = _tips_to_account_for(before, now)
    if is_cut and old:
        gaps.append(old)
    elif is_replay:
        to_account_for += chain.from_iterable(gaps)
        gaps = []
    held = [*new, *chain.from_iterable(gaps)] if new else []
    moved = _with_losses(workspace, History(gained, new), to_account_for, held)
    return replace(moved, gaps=gaps, is_replay=is_replay)


def _tips_to_account_for(before: RefSnapshot, now: RefSnapshot) -> list[str]:
    """A remote's branch that is gone was renamed, or its remote removed: no work has left it."""
    tips = []
    for ref in before.trunk_refs:
        if ref in before.refs and (ref in now.refs or not ref.startswith(REMOTES)):
            tips.append(before.refs[ref])
    return tips


def _with_losses(
    workspace: Workspace, gained: History, old: list[str], held: list[str]
) -> Movement:
    """The movement that gained these commits, and lost what `old` reach and `held` do not."""
    repo = workspace.repo
    still_held = set(held)
    for commit in gained.commits.values():
        still_held.update(commit.parents)
    left = [tip for tip in dict.fromkeys(old) if tip not in still_held]
    if not left or not held:
        return Movement(gained)
    dropped = history.commits(repo, left, held, limit=MOST_COMMITS)
    lost = {commit.oid for commit in dropped}
    if not repo.is_shallow and len(objects.existing(repo, left)) < len(left):
        # The slow way, for when gc has removed the trunk's old tip.
        lost |= recorded_commits(workspace, dropped_too=True) - history.reachable(repo, held, [])
    replaced = successors(dropped, gained.commits.values())
    return Movement(gained, frozenset(lost), replaced, History(dropped, left).steps)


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
