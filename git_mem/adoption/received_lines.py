"""Taking up the checkpoints that teammates have shared of their branches.

They arrive after the fact. So what this clone has already seen of the same work, on the host or on
a branch of its own, is looked at again. From then on they are followed like any others.
"""

from collections.abc import Collection, Sequence

from git_mem.adoption import merged_lines, remote_tips
from git_mem.adoption.budget import Budget, Postponed
from git_mem.adoption.record_tips import TipRecorder
from git_mem.adoption.snapshot import RefSnapshot, branch_of_remote_ref
from git_mem.frozen import replace
from git_mem.git import history, objects
from git_mem.store import checkpoints, lines
from git_mem.store.checkpoints import Checkpoint
from git_mem.workspace import Workspace

_CLOCK_SKEW_SECONDS = 3600


def take_up(workspace: Workspace, now: RefSnapshot, line_ids: Collection[int]) -> None:
    """Find what holds these lines' work here. The next thorough reconcile does the rest."""
    store = workspace.store
    waiting = [found for found in checkpoints.of_lines(store, line_ids) if not found.verdict]
    for carrier in _possible_carriers(workspace, waiting):
        with store.transaction():
            merged_lines.look_again(workspace, carrier)
    names = {line.name for line in lines.with_ids(store, {found.line_id for found in waiting})}
    for ref in now.remote_tips:
        if branch_of_remote_ref(ref) in names:
            _follow_as_if_fetched(workspace, now, ref)
    with store.transaction():
        checkpoints.postpone(store, [found.id for found in waiting], checkpoints.ANY_CLONE)


def supply_bases(workspace: Workspace, now: RefSnapshot) -> None:
    """A shallow clone may not know where its branch forked. One that has the commits does."""
    store, repo = workspace.store, workspace.repo
    received = [line.id for line in lines.received(store, workspace.project)]
    baseless = [found for found in checkpoints.changing_nothing(store, received) if not found.base]
    held = objects.existing(repo, [found.tip for found in baseless])
    for tip in history.in_range(repo, sorted(held), ["--no-walk"]):
        base = history.merge_base(repo, tip.oid, now.trunk_tips)
        if base == tip.oid:  # it has been merged, so the trunk no longer shows where it forked
            base = next(iter(tip.parents), None)
        if not base:
            continue
        ids = [found.id for found in baseless if found.tip == tip.oid]
        with store.transaction():
            for number in ids:
                checkpoints.set_base(store, number, base, history.diff(repo, base, tip.oid))
            checkpoints.postpone(store, ids, checkpoints.ANY_CLONE)


def _possible_carriers(workspace: Workspace, waiting: Sequence[Checkpoint]) -> list[Checkpoint]:
    """The latest checkpoints of this clone's lines that are no older, and share a file."""
    if not waiting:
        return []
    store = workspace.store
    every = lines.of_project(store, workspace.project)
    own = [line.id for line in every if line.clone_id == workspace.clone.id]
    latest = {*checkpoints.latest(store, own, remote=True).values()}
    latest.update(checkpoints.latest(store, own, remote=False).values())
    oldest = min(found.time for found in waiting) - _CLOCK_SKEW_SECONDS
    recent = [found for found in latest if found.time >= oldest]
    changes = checkpoints.changes(store, [found.id for found in (*waiting, *recent)])
    paths = {path for found in waiting for path in changes[found.id]}
    return [found for found in recent if not paths.isdisjoint(changes[found.id])]


def _follow_as_if_fetched(workspace: Workspace, now: RefSnapshot, ref: str) -> None:
    before = replace(now, refs={name: oid for name, oid in now.refs.items() if name != ref})
    with workspace.store.transaction():
        recorder = TipRecorder(workspace, before, now, Budget(0, thorough=True), Postponed())
        remote_tips.follow(workspace, before, now, recorder)
        checkpoints.postpone(workspace.store, recorder.to_recheck, workspace.clone.id)
