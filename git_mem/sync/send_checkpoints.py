"""The checkpoint records that a remote lacks, of the branches whose memories it has."""

from collections.abc import Iterator, Sequence

from git_mem import logbook
from git_mem.adoption.first_parent import History
from git_mem.frozen import replace
from git_mem.git import history
from git_mem.git.history import Changes
from git_mem.store import checkpoints
from git_mem.store.checkpoints import Checkpoint
from git_mem.sync import record_format
from git_mem.sync.audience import Audience
from git_mem.sync.checkpoint_format import MOST_COMMITS, MOST_PATHS, CheckpointRecord
from git_mem.sync.shared_branches import OpenBranch
from git_mem.text import one_line

# Earlier ones serve only a branch that is merged without its last commits.
_MOST_CHECKPOINTS = 20


def due(audience: Audience, branch: OpenBranch) -> Iterator[CheckpointRecord]:
    """Each is of a commit that the remote has, and says nothing that the commit does not."""
    unsent = [each for each in branch.pushed[-_MOST_CHECKPOINTS:] if each.tip not in branch.told]
    if any(not found.base for found in unsent):
        logbook.say(
            f"this clone lacks the commit where {one_line(branch.label)} left the trunk, so "
            "teammates may miss its landing; next time, fetch the trunk and its history first"
        )
    name = branch.label if audience.gate.is_harmless(branch.label) else "unnamed"
    for found in {each.tip: each for each in unsent}.values():
        base, changes = _work_of(audience, found)
        paths = sorted(changes)[:MOST_PATHS]
        if not all(record_format.is_inside(p) and audience.gate.is_harmless(p) for p in paths):
            # The other files could land without it, so it is left to clones with the commits.
            base, paths = None, []
        trunk_tips = tuple(filter(audience.trunk.holds, found.written_after))
        yield CheckpointRecord(
            uid=branch.line.uid,
            branch=name,
            checkpoint=replace(found, base=base, written_after=trunk_tips),
            changes={path: changes[path] for path in paths},
            holds=_held_by(audience, found),
        )


def _work_of(audience: Audience, found: Checkpoint) -> tuple[str | None, Changes]:
    """Without the fork, it is what was done since the history that a shallow clone lacks."""
    workspace = audience.workspace
    if found.base:
        return found.base, checkpoints.changes(workspace.store, [found.id])[found.id]
    parents = history.parents_of(workspace.repo, [found.tip], [])
    oldest = [oid for oid in parents if not parents[oid]]
    if len(oldest) != 1 or oldest[0] == found.tip:
        return None, {}
    return oldest[0], history.diff(workspace.repo, oldest[0], found.tip)


def _held_by(audience: Audience, found: Checkpoint) -> tuple[str, ...]:
    """Its own commits, less any that it reverts, and the shared tips that it has copies of."""
    workspace = audience.workspace
    known = [found.base] if found.base else []
    commits = history.commits(workspace.repo, [found.tip], known, limit=MOST_COMMITS)
    held: list[str] = []
    for step in History(commits, [found.tip]).steps:
        held = [oid for oid in (*held, *sorted(step.brought)) if not step.names_as_reverted(oid)]
    carried = checkpoints.with_merged(workspace.store, [found.id])
    held += _shared_tips(audience, [each for each in carried if each.id != found.id])
    return tuple(dict.fromkeys(held))[-MOST_COMMITS:]


def _shared_tips(audience: Audience, carried: Sequence[Checkpoint]) -> list[str]:
    told = audience.state.checkpoints() if carried else {}
    return [found.tip for found in carried if found.tip in told]
