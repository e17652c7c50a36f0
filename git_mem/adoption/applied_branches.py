"""Which of the branches applied in a GitButler workspace a new memory is about."""

from collections.abc import Sequence

from git_mem.adoption.first_parent import History
from git_mem.adoption.snapshot import RefSnapshot
from git_mem.adoption.uncommitted import UNTIL_COMMITTED
from git_mem.git import history
from git_mem.model import Place
from git_mem.store import checkpoints, lines
from git_mem.store.checkpoints import Checkpoint
from git_mem.store.lines import Line
from git_mem.workspace import Workspace

_MOST_COMMITS = 1_000


def place(
    workspace: Workspace, snapshot: RefSnapshot, line: Line, head: str, files: Sequence[str]
) -> Place:
    """For a memory about committed work, made on the workspace's `line` at the commit `head`."""
    made = history.commits(workspace.repo, [head], snapshot.trunk_tips, limit=_MOST_COMMITS)
    applied = History(made, [])
    tips = {}
    for found in checkpoints.at(workspace.store, workspace.project, applied.commits):
        if found.line_id != line.id:
            tips[found.line_id] = found
    chosen = _branches_behind(applied, list(tips.values()), files)
    if chosen is None:
        return workspace.place(line.name, line.id, UNTIL_COMMITTED)
    if not chosen:  # nothing is applied, so this is the trunk
        return workspace.place(snapshot.trunk)
    if len(chosen) == 1:
        owner = lines.get(workspace.store, chosen[0].line_id)
        return workspace.place(owner.name, owner.id, chosen[0].seq)
    return workspace.place(line.name, line.id, _checkpoint_for_all(workspace, line, head, chosen))


def _branches_behind(
    applied: History, tips: list[Checkpoint], files: Sequence[str]
) -> list[Checkpoint] | None:
    """Those that changed the files, or else all. None if some of it is on no known branch."""
    work = [each for each in applied.commits.values() if len(each.parents) == 1 and each.changes]
    about_files = [each for each in work if not each.changes.keys().isdisjoint(files)]
    reached = {found.id: applied.ancestors(found.tip) for found in tips}
    owners = {}
    for commit in about_files or work:
        holders = [found for found in tips if commit.oid in reached[found.id]]
        if not holders:
            return None
        # In a stack, a commit is the lowest branch's.
        owner = min(holders, key=lambda found: len(reached[found.id]))
        owners[owner.id] = owner
    # A branch lands with the one that is stacked on it.
    beneath: set[str] = set()
    for owner in owners.values():
        beneath |= reached[owner.id] - {owner.tip}
    return [owner for owner in owners.values() if owner.tip not in beneath]


def _checkpoint_for_all(
    workspace: Workspace, line: Line, head: str, chosen: list[Checkpoint]
) -> int:
    """The place of a checkpoint that changes nothing, and stands for all of `chosen` together."""
    store = workspace.store
    carried = {found.id: found.tip for found in chosen}
    for found in checkpoints.at(store, workspace.project, [head]):
        if found.line_id == line.id and checkpoints.carried_by(store, found.id) == carried:
            return found.seq
    seq = checkpoints.next_seq(store, line.id)
    time = max(found.time for found in chosen)
    number = checkpoints.add(store, Checkpoint(line.id, seq, head, None, time, ""), {})
    checkpoints.set_carried(store, number, carried)
    return seq
