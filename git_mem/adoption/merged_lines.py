"""Finding the other lines whose work a checkpoint holds, and which therefore land with it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from git_mem.adoption.detect import Comparison, branch_changes, written
from git_mem.adoption.first_parent import History
from git_mem.adoption.trunk import MOST_COMMITS
from git_mem.git import history
from git_mem.git.history import Commit
from git_mem.store import checkpoints
from git_mem.store.checkpoints import Checkpoint
from git_mem.workspace import Workspace


def find(
    workspace: Workspace,
    carrier: Checkpoint,
    gained: Sequence[Commit],
    previous: Checkpoint | None,
    rewritten: Mapping[str, str],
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
    for found in checkpoints.with_ids(store, inherited):
        brought_by = rewritten.get(inherited[found.id], inherited[found.id])
        # A rebase flattens a merge, but leaves a copy of the tip that was merged.
        commit = brought_by if brought_by in whole.commits else rewritten.get(found.tip)
        candidates[found.id] = replace(found, squashed_as=commit)
    works = branch_changes(store, list(candidates.values()))
    comparison = Comparison(workspace, whole, works)
    merged = {}
    for work in works:
        verdict = comparison.verdict(work)
        if verdict and verdict.landed:
            merged[work.checkpoint.id] = verdict.commit
    return merged


def _candidates(workspace: Workspace, carrier: Checkpoint, commits: History) -> list[Checkpoint]:
    # A line that has just forked from another gained none of its commits, but starts at one.
    first_parents = {step.commit.parents[0] for step in commits.steps if step.commit.parents}
    oids = commits.brought | first_parents
    found = checkpoints.that_may_land(
        workspace.store, workspace.project, oids, written(commits), exact=True
    )
    return [other for other in found if other.line_id != carrier.line_id]
