"""Has a checkpoint's work landed? Pure: the caller supplies what git knows.

A wrong adoption is worse than a missed one, so every test here asks for all of the work.
`likeness` has the tests for work that was edited on its way.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

from git_mem.adoption.first_parent import TrunkCommit, digest_of
from git_mem.frozen import Frozen
from git_mem.git.history import Changes, Commit
from git_mem.model import ANCESTRY, BLOBS, IN_REQUEST, LOCAL_SQUASH, MERGE_TREE, REAPPLIED, REVERT
from git_mem.store.checkpoints import Checkpoint, Verdict
from git_mem.store.validation import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Protocol

    class Inspector(Protocol):
        """The costly questions, which are asked only where the answer matters."""

        def merges_as_no_op(self, work: BranchChanges, commit: Commit) -> bool: ...

        def lacks_a_take_back(
            self, work: BranchChanges, commit: Commit, *, exact: bool
        ) -> bool: ...

        def edited_landing(self, work: BranchChanges, step: TrunkCommit) -> str | None: ...


DISCARDED = "discarded"


class BranchChanges(Frozen):
    checkpoint: Checkpoint
    changes: Changes
    # Later tips of its line that are back where it began: whoever takes one takes nothing.
    cancelled_by: frozenset[str] = frozenset()
    # The commits that merged or squashed it into other lines, such as develop.
    taken_in_by: frozenset[str] = frozenset()


def verdict_after(
    work: BranchChanges,
    verdict: Verdict | None,
    steps: Iterable[TrunkCommit],
    start: Mapping[str, str],
    inspector: Inspector,
) -> Verdict | None:
    """What `verdict` becomes after `steps`, which begin at a tree with the entries in `start`."""
    if not work.changes:
        return None
    tree = {path: start.get(path, "") for path in work.changes}
    for step in steps:
        touched = step.commit.changes.keys() & tree.keys()
        for path in touched:
            tree[path] = step.commit.changes[path][1]
        changed_tree = tree if touched else None
        revert = step.revert_of(*work.taken_in_by)
        if not (verdict and verdict.landed):
            evidence = _evidence(work, verdict, step, changed_tree, inspector)
            if evidence:
                verdict = _landed(work.checkpoint, step.commit, evidence)
            elif revert:
                verdict = _reverted(revert)
            elif not verdict and work.checkpoint.tip in step.discarded:
                verdict = Verdict(
                    landed=False, commit=step.commit.oid, how=DISCARDED, evidence=ANCESTRY
                )
        elif _is_undone(work, verdict, step, changed_tree):
            verdict = _reverted(revert or step.commit.oid)
        # A line that took the work in and out again leaves the trunk's own copy alone.
        elif revert and touched and step.names_as_reverted(*work.taken_in_by - step.brought):
            verdict = _reverted(revert)
    return verdict


def _evidence(
    work: BranchChanges,
    reverted: Verdict | None,
    step: TrunkCommit,
    tree: Mapping[str, str] | None,
    inspector: Inspector,
) -> str | None:
    checkpoint = work.checkpoint
    for oid, evidence in ((checkpoint.tip, ANCESTRY), (checkpoint.squashed_as, LOCAL_SQUASH)):
        if oid and oid in step.brought and not step.names_as_reverted(oid):
            return evidence
    if reverted and step.names_as_reverted(reverted.commit):
        return REAPPLIED
    if tree is None:
        return None
    if all(tree[path] == after for path, (_, after) in work.changes.items()):
        return None if inspector.lacks_a_take_back(work, step.commit, exact=True) else BLOBS
    all_touched = all(tree[path] != before for path, (before, _) in work.changes.items())
    if all_touched and inspector.merges_as_no_op(work, step.commit):
        return None if inspector.lacks_a_take_back(work, step.commit, exact=False) else MERGE_TREE
    return inspector.edited_landing(work, step)


def _is_undone(
    work: BranchChanges, landed: Verdict, step: TrunkCommit, tree: Mapping[str, str] | None
) -> bool:
    commit = step.commit
    if not commit.changes:
        return False
    if step.names_as_reverted(landed.commit, work.checkpoint.tip):
        return True
    if work.cancelled_by & step.brought:
        return True
    if tree is None:
        return False
    quoted = re.match('Revert "(.*)"', commit.subject)
    if quoted and not step.reverts and digest(quoted[1]) == landed.subject:
        return True
    if landed.undo == digest_of(commit.changes):
        return True
    restored = all(tree[path] == before for path, (before, _) in work.changes.items())
    return restored and (step.sounds_like_a_revert or not _only_adds(work.changes))


def _only_adds(changes: Changes) -> bool:
    """Deleting or renaming new files is ordinary later work, unless it calls itself a revert."""
    return not any(before for before, _ in changes.values())


def _reverted(oid: str) -> Verdict:
    return Verdict(landed=False, commit=oid, how="revert", evidence=REVERT)


def _landed(checkpoint: Checkpoint, commit: Commit, evidence: str) -> Verdict:
    subject = digest(commit.subject)
    is_a_copy = (commit.time, subject) == (checkpoint.time, checkpoint.subject)
    if commit.oid == checkpoint.tip:
        how = "fast-forward"
    elif len(commit.parents) > 1:
        how = "merge"
    elif evidence != LOCAL_SQUASH and is_a_copy:
        how = "rebase"
    else:
        how = "squash"
    inverse = {path: (after, before) for path, (before, after) in commit.changes.items()}
    return Verdict(
        landed=True,
        commit=commit.oid,
        how=how,
        evidence=IN_REQUEST if checkpoint.is_request else evidence,
        subject=subject,
        undo=None if _only_adds(commit.changes) else digest_of(inverse),
    )
