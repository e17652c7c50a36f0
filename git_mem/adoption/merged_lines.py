"""Finding the other lines whose work a checkpoint holds, and which therefore land with it."""

from collections.abc import Iterable, Mapping, Sequence

from git_mem.adoption.apply import restore_collected
from git_mem.adoption.comparison import Comparison, branch_changes, written
from git_mem.adoption.first_parent import History
from git_mem.adoption.landing import BranchChanges
from git_mem.adoption.trunk import MOST_COMMITS
from git_mem.frozen import replace
from git_mem.git import history, objects
from git_mem.git.history import Commit
from git_mem.store import checkpoints, lines
from git_mem.store.checkpoints import Checkpoint
from git_mem.workspace import Workspace


def find(
    workspace: Workspace,
    carrier: Checkpoint,
    gained: Sequence[Commit],
    previous: Checkpoint | None,
    rewritten: Mapping[str, str],
    *,
    is_fetched: bool = False,
) -> dict[int, str]:
    """Each checkpoint that `carrier` holds, and the commit that brought it.

    The line is treated as if it were a trunk, so a merge into it is undone in the same ways.
    """
    store = workspace.store
    inherited = checkpoints.carried_by(store, previous.id) if previous else {}
    if not inherited and not _candidates(workspace, carrier, History(gained, [carrier.tip])):
        return {}
    known = [carrier.base] if carrier.base else []
    commits = history.commits(workspace.repo, [carrier.tip], known, limit=MOST_COMMITS)
    whole = History(commits, [carrier.tip])
    candidates = {found.id: found for found in _candidates(workspace, carrier, whole)}
    teammates = _with_teammates_work(workspace, inherited) if is_fetched and rewritten else set()
    for found in checkpoints.with_ids(store, inherited):
        # Anyone may push other work under a teammate's name and titles, so only content counts.
        copies = {} if found.id in teammates else rewritten
        brought_by = copies.get(inherited[found.id], inherited[found.id])
        # A rebase flattens a merge, but leaves a copy of the tip that was merged.
        commit = brought_by if brought_by in whole.commits else copies.get(found.tip)
        candidates[found.id] = replace(found, squashed_as=commit)
    works = branch_changes(store, list(candidates.values()))
    comparison = Comparison(workspace, whole, works)
    return _landed(comparison, works)


def find_edited(
    workspace: Workspace, carrier: Checkpoint, gained: Sequence[Commit]
) -> dict[int, str]:
    """More for `find`, by the costly evidence: what was squashed into a branch that others share.

    A branch that was cut from the carrier's is compared from there, and not from the trunk.
    """
    repo = workspace.repo
    commits = History(gained, [carrier.tip])
    touched = checkpoints.that_may_land(
        workspace.store, workspace.project, (), written(commits), exact=False
    )
    others = [found for found in touched if found.line_id != carrier.line_id]
    held = objects.existing(repo, [found.tip for found in others])
    if not others:
        return {}
    forks = _forks(workspace, held, carrier.tip)
    changes = history.diffs(repo, forks)
    paths = {path for path, _ in written(commits)}
    works = branch_changes(workspace.store, [found for found in others if found.tip not in held])
    for found in others:
        if not paths.isdisjoint(changes.get(found.tip, ())):
            works.append(BranchChanges(replace(found, base=forks[found.tip]), changes[found.tip]))
    comparison = Comparison(workspace, commits, works, carrier.line_id)
    for work in works:
        comparison.verdict(work)
    comparison.answer(works)
    return _landed(comparison, works)


def look_again(workspace: Workspace, carrier: Checkpoint) -> None:
    """Have a checkpoint carry work that was not known of when it was recorded."""
    store = workspace.store
    known = [carrier.base] if carrier.base else []
    commits = history.commits(workspace.repo, [carrier.tip], known, limit=MOST_COMMITS)
    carried = find_edited(workspace, carrier, commits) | find(workspace, carrier, commits, None, {})
    for number in checkpoints.carried_by(store, carrier.id):
        carried.pop(number, None)
    checkpoints.set_carried(store, carrier.id, carried)
    restore_collected(store, carried)


def _with_teammates_work(workspace: Workspace, ids: Iterable[int]) -> set[int]:
    store = workspace.store
    received = {line.id for line in lines.received(store, workspace.project)}
    found = set()
    for number in ids if received else ():
        if any(each.line_id in received for each in checkpoints.with_merged(store, [number])):
            found.add(number)
    return found


def _landed(comparison: Comparison, works: Sequence[BranchChanges]) -> dict[int, str]:
    """The commit that brought each checkpoint in, by the checkpoint's id."""
    merged = {}
    for work in works:
        # What the trunk has seen reverted comes back with a revert of that revert.
        reverted = None if work.checkpoint.landed else work.checkpoint.verdict
        verdict = comparison.verdict(work, reverted)
        if verdict and verdict.landed:
            merged[work.checkpoint.id] = verdict.commit
    return merged


def _forks(workspace: Workspace, tips: set[str], target: str) -> dict[str, str]:
    """Where each of the tips that `target` does not reach left its history."""
    parents = history.parents_of(workspace.repo, tips, [target])
    edges: dict[str, set[str]] = {}
    for oid, its_parents in parents.items():
        edges[oid] = set()
        for parent in its_parents:
            edges[oid] |= edges.get(parent, {parent})
    forks = {}
    for tip in tips & edges.keys():
        if len(edges[tip]) == 1:
            (forks[tip],) = edges[tip]
        elif edges[tip]:
            forks[tip] = history.merge_base(workspace.repo, tip, [target]) or tip
    return forks


def _candidates(workspace: Workspace, carrier: Checkpoint, commits: History) -> list[Checkpoint]:
    # A line that has just forked from another gained none of its commits, but starts at one.
    first_parents = {step.commit.parents[0] for step in commits.steps if step.commit.parents}
    oids = commits.brought | first_parents
    found = checkpoints.that_may_land(
        workspace.store, workspace.project, oids, written(commits), exact=True
    )
    return [other for other in found if other.line_id != carrier.line_id]
