"""Looking again when more of the trunk's history arrives: by deepening, or by its first fetch."""

from git_mem.adoption.snapshot import RefSnapshot
from git_mem.git import history, objects
from git_mem.store import checkpoints, commits, lines, writing
from git_mem.store.commits import FOR_GOOD
from git_mem.workspace import Workspace


def to_recheck(workspace: Workspace, before: RefSnapshot, now: RefSnapshot) -> list[int]:
    """The checkpoints that the new history may judge otherwise. Gives a base to any without."""
    store = workspace.store
    repo = workspace.repo
    own_lines = set()
    for line in lines.of_project(store, workspace.project):
        if line.clone_id == workspace.clone.id:
            own_lines.add(line.id)
    followed = own_lines | {line.id for line in lines.received(store, workspace.project)}
    waiting = checkpoints.unjudged(store, workspace.project)
    waiting = [found for found in waiting if found.line_id in followed]

    held = objects.existing(repo, {found.tip for found in waiting if not found.base})
    for found in waiting:
        if found.base or found.tip not in held:
            continue
        base = history.merge_base(repo, found.tip, now.trunk_tips)
        if base and base != found.tip:
            checkpoints.set_base(store, found.id, base, history.diff(repo, base, found.tip))

    on_trunk = history.reachable(repo, now.trunk_tips, [])
    if not before.trunk_tips:
        _hand_over_commits(workspace, own_lines, on_trunk)

    # A boundary was credited with all that lay beyond it.
    opened = on_trunk.intersection(before.boundaries).difference(now.boundaries)
    credited = checkpoints.judged_by(store, workspace.clone.id, opened)
    return [found.id for found in waiting + credited]


def _hand_over_commits(workspace: Workspace, line_ids: set[int], on_trunk: set[str]) -> None:
    """With no trunk to go by, a line took all of history for its own. The trunk records it anew."""
    for line_id in line_ids:
        memories = commits.of_line(workspace.store, line_id)
        theirs = [each.ref for each in memories if each.commit in on_trunk and not each.adopted]
        writing.mark(workspace.store, theirs, dropped=FOR_GOOD)
