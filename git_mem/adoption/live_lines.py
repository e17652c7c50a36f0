"""Work that has not reached the trunk, but lives on in develop or another branch."""

import re
from collections.abc import Iterable

from git_mem.adoption.snapshot import RefSnapshot, branch_of_remote_ref
from git_mem.git import gitbutler, history
from git_mem.git.repository import HEADS, Repository
from git_mem.store import checkpoints, lines
from git_mem.store.checkpoints import Checkpoint
from git_mem.store.database import Store
from git_mem.store.lines import Line

_LONG_LIVED = (
    r"develop(ment)?|dev(el)?|next|staging|integration|production|stable"
    r"|(releases?|stable|support|maint(enance)?)(/.+|[-_]v?\d.*)?|v?\d+(\.(\d+|x))+"
)


def is_long_lived(branch: str) -> bool:
    """By its name. Such a branch is followed even where it is only remote-tracking."""
    return re.fullmatch(_LONG_LIVED, branch) is not None


def long_lived_tips(snapshot: RefSnapshot) -> list[tuple[str, str]]:
    """The name and tip of each long-lived branch but the trunk, local and remote-tracking."""
    tips = []
    for ref, tip in snapshot.refs.items():
        name = ref.removeprefix(HEADS) if ref.startswith(HEADS) else branch_of_remote_ref(ref)
        if name != snapshot.trunk and ref not in snapshot.trunk_refs and is_long_lived(name):
            tips.append((name, tip))
    return tips


def holding(
    store: Store, line_ids: Iterable[int], repository: tuple[Repository, RefSnapshot] | None
) -> dict[int, str]:
    """For each of these lines whose work has landed in a live branch, that branch's name."""
    pushed = _pushed(repository)
    chosen = {line.id: line for line in lines.with_ids(store, line_ids)}
    names = {}
    unclaimed = []
    for line_id, latest in checkpoints.latest(store, chosen, remote=False).items():
        holder = _holder(store, chosen[line_id], latest, pushed, repository)
        if holder:
            names[line_id] = holder.name
        elif not latest.verdict:
            unclaimed.append(latest)
    if repository and unclaimed:
        names.update(_held_without_a_checkpoint(store, chosen, unclaimed, *repository))
    return names


def partly_held(
    store: Store, line_ids: Iterable[int], repository: tuple[Repository, RefSnapshot] | None
) -> set[int]:
    """Those of these lines that are gone, and left some of their work in a long-lived branch."""
    gone = {line.id: line for line in lines.with_ids(store, line_ids) if line.gone_at}
    waiting = [found for found in checkpoints.of_lines(store, gone) if not found.verdict]
    taken_in_by = checkpoints.taken_in_by(store, [found.id for found in waiting])
    pushed = _pushed(repository)
    held = set()
    for found in waiting:
        if taken_in_by[found.id] and found.line_id not in held:
            holder = _holder(store, gone[found.line_id], found, pushed, repository)
            if holder and is_long_lived(holder.name):
                held.add(found.line_id)
    return held


def with_live_offshoots(store: Store, line_ids: Iterable[int]) -> set[int]:
    """Those of these lines whose memories go with a branch that was made from them."""
    found = set()
    for line_id in line_ids:
        offshoots = lines.offshoots(store, line_id)
        is_alive = any(not line.gone_at for line in offshoots)
        if is_alive or holding(store, [line.id for line in offshoots], None):
            found.add(line_id)
    return found


def _pushed(repository: tuple[Repository, RefSnapshot] | None) -> set[str]:
    if not repository:
        return set()
    return {branch_of_remote_ref(ref) for ref in repository[1].remote_tips}


def _holder(
    store: Store,
    line: Line,
    latest: Checkpoint,
    pushed: set[str],
    repository: tuple[Repository, RefSnapshot] | None,
) -> Line | None:
    holders = []
    for carrier in _carriers(store, latest):
        holder = lines.get(store, carrier.line_id)
        if holder.id == line.id or (holder.gone_at and holder.name not in pushed):
            continue
        if holder.name == line.name and holder.clone_id != line.clone_id:
            continue  # it is the same branch, as another clone has it
        if gitbutler.is_workspace(holder.name):
            continue
        if repository and _was_reset_to_the_trunk(holder, carrier, *repository):
            continue
        brought_by = checkpoints.carried_by(store, carrier.id).get(latest.id, latest.tip)
        if line.gone_at or _is_downstream(line, holder, was_merged=brought_by != latest.tip):
            holders.append(holder)
    return min(holders, key=lambda each: (not is_long_lived(each.name), each.id), default=None)


def _was_reset_to_the_trunk(
    holder: Line, carrier: Checkpoint, repo: Repository, snapshot: RefSnapshot
) -> bool:
    """That makes no checkpoint, so the line's latest still seems to hold what it had."""
    tips = [] if holder.gone_at or not holder.tip else [holder.tip]
    for ref, tip in snapshot.remote_tips.items():
        if branch_of_remote_ref(ref) == holder.name:
            tips.append(tip)
    return carrier.tip not in tips and not history.reachable(repo, tips, snapshot.trunk_tips)


def _carriers(store: Store, latest: Checkpoint) -> list[Checkpoint]:
    """What was merged may be the line's tip on the host, which has gone on from the local one."""
    carriers = []
    for found in checkpoints.of_lines(store, [latest.line_id]):
        if found.seq == latest.seq:
            carriers += checkpoints.latest_carriers(store, found.id)
    return carriers


def _is_downstream(line: Line, holder: Line, *, was_merged: bool) -> bool:
    """A branch has not landed in one that is stacked on it, or that merges it to keep up."""
    if is_long_lived(line.name):
        return was_merged and is_long_lived(holder.name)
    return is_long_lived(holder.name) or (was_merged and holder.id < line.id)


def _held_without_a_checkpoint(
    store: Store,
    chosen: dict[int, Line],
    waiting: list[Checkpoint],
    repo: Repository,
    snapshot: RefSnapshot,
) -> dict[int, str]:
    """A branch that was only fast-forwarded has no commit of its own, and so no line."""
    names: dict[int, str] = {}
    by_tip = {found.tip: chosen[found.line_id] for found in waiting}
    long_lived = long_lived_tips(snapshot)
    for name, tip in [*long_lived, *snapshot.branches.items()]:
        line = by_tip.get(tip)
        if line and line.name != name and (line.gone_at or is_long_lived(name)):
            names.setdefault(line.id, name)
    recorded = checkpoints.recorded_tips(store, [tip for _, tip in long_lived])
    for name, tip in long_lived:
        if tip not in recorded and name in snapshot.branches:
            for oid in by_tip.keys() & history.reachable(repo, [tip], snapshot.trunk_tips):
                if by_tip[oid].name != name:
                    names.setdefault(by_tip[oid].id, name)
    return names
