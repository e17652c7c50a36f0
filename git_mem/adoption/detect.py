"""Detecting a merge: choosing the checkpoints that may have landed, within a time budget, and
gathering what `landing` needs to decide.
"""

import time
from collections.abc import Collection, Iterable, Sequence

from git_mem.adoption import landing
from git_mem.adoption.first_parent import History, TrunkCommit, digest_of
from git_mem.adoption.landing import BranchChanges
from git_mem.adoption.trunk import MOST_COMMITS, Movement
from git_mem.git import history, objects
from git_mem.git.history import Commit
from git_mem.store import checkpoints
from git_mem.store.checkpoints import Checkpoint, Verdict
from git_mem.workspace import Workspace

_MERGES_AT_ONCE = 100
_CLOCK_SKEW_SECONDS = 3600

# A checkpoint, its verdict before these steps, and the commits at which merge-tree could tell.
_Question = tuple[BranchChanges, Verdict | None, list[Commit]]


class Comparison:
    """Some checkpoints, and one stretch of history that they may have landed in."""

    def __init__(
        self, workspace: Workspace, history: History, candidates: Sequence[Checkpoint]
    ) -> None:
        self._workspace, self._history = workspace, history
        self.works = _works(workspace, candidates)
        paths = {path for work in self.works for path in work.changes}
        self._starts = [self._start(chain, paths) for chain in history.chains]

    def verdict(
        self,
        work: BranchChanges,
        so_far: Verdict | None = None,
        no_ops: Collection[tuple[str, str]] = (),
    ) -> tuple[Verdict | None, list[Commit]]:
        """The verdict, and the commits at which a merge-tree could have changed it.

        `no_ops` has each (commit, tip) whose merge is known to change nothing.
        """
        candidates = []

        def merges_as_no_op(commit: Commit) -> bool:
            candidates.append(commit)
            return (commit.oid, work.checkpoint.tip) in no_ops

        # What came before the line forked says nothing about it, even if the content matches.
        earlier = self._history.ancestors(work.checkpoint.base)
        for chain, start in zip(self._history.chains, self._starts, strict=True):
            tree = {path: start.get(path, "") for path in work.changes}
            for step in chain:
                if step.commit.oid in earlier:
                    tree.update((path, new) for path, (_, new) in step.commit.changes.items())
            steps = (step for step in chain if step.commit.oid not in earlier)
            so_far = landing.judge(work, so_far, steps, tree, merges_as_no_op)
        return so_far, candidates

    def _start(self, chain: Sequence[TrunkCommit], paths: set[str]) -> dict[str, str]:
        """The entries of `paths` just before a chain. Its own changes tell most of them."""
        start: dict[str, str] = {}
        for step in chain:
            for path in step.commit.changes.keys() & paths:
                start.setdefault(path, step.commit.changes[path][0])
        # Any step has the rest, but a treeless clone holds only the trees of those with changes.
        if commit := next((step.commit.oid for step in chain if step.commit.changes), None):
            start |= objects.entries(self._workspace.repo, commit, paths - start.keys())
        return start


class LandingDetector:
    """Gives checkpoints their verdicts. What it has no time for goes into the clone's backlog."""

    def __init__(
        self, workspace: Workspace, trunk_tips: list[str], deadline: float, *, thorough: bool
    ) -> None:
        self._workspace, self._store = workspace, workspace.store
        self._tips, self._deadline, self._thorough = trunk_tips, deadline, thorough
        self._changed: set[int] = set()
        self.unfinished = False

    def detect(self, moved: Movement, to_recheck: Iterable[int]) -> list[Checkpoint]:
        """Returns the checkpoints whose verdict changed.

        Most are compared with the trunk's new commits alone. Those in `to_recheck`, which are new
        or have new evidence, are compared with all that it has gained since they forked.
        """
        workspace, again = self._workspace, set(to_recheck)
        invalidated = checkpoints.judged_by(self._store, workspace.clone.id, moved.lost)
        siblings = checkpoints.of_lines(self._store, {found.line_id for found in invalidated})
        again |= {found.id for found in invalidated} | {c.id for c in siblings if not c.verdict}
        if moved.history.chains:
            concerned = self._concerned(moved.history) - {found.id for found in invalidated}
            again -= self._try(moved.history, self._ours(concerned), afresh=False)
        if self._thorough:
            backlog = checkpoints.backlog(self._store, workspace.project, workspace.clone.id)
            again |= {found.id for found in backlog}
        self._catch_up(again)
        return checkpoints.with_ids(self._store, self._changed)

    def _concerned(self, gained: History) -> set[int]:
        workspace, steps, entries = self._workspace, gained.steps, written(gained)
        found = checkpoints.that_may_land(
            self._store, workspace.project, gained.brought, entries, exact=False
        )
        found += checkpoints.that_may_be_reverted(
            self._store,
            workspace.clone.id,
            restored=entries,
            suspected=[(p, "") for s in steps if s.sounds_like_a_revert for p in s.commit.changes],
            named=[oid for step in steps for oid in step.reverts],
            digests=[digest_of(step.commit.changes) for step in steps],
        )
        return {checkpoint.id for checkpoint in found}

    def _ours(self, ids: Iterable[int]) -> list[Checkpoint]:
        """Newest first. Only the clone that gave a verdict may change it."""
        found = reversed(checkpoints.with_ids(self._store, ids))
        return [c for c in found if c.verdict_by in (None, self._workspace.clone.id)]

    def _catch_up(self, ids: set[int]) -> None:
        checkpoints.postpone(self._store, ids, None)
        by_base: dict[str | None, list[Checkpoint]] = {}
        for found in self._ours(ids):
            by_base.setdefault(found.base, []).append(found)
        for number, (base, group) in enumerate(by_base.items()):
            if number and self._is_late():
                self._postpone(group)
                continue
            # Work cannot land before it was written.
            since = max(min(found.time for found in group) - _CLOCK_SKEW_SECONDS, 0)
            ahead = [tip for tip in self._tips if tip != base]
            commits = history.commits(
                self._workspace.repo, ahead, filter(None, [base]), limit=MOST_COMMITS, since=since
            )
            self._try(History(commits, self._tips), group, afresh=True)

    def _try(self, commits: History, candidates: Sequence[Checkpoint], *, afresh: bool) -> set[int]:
        """Returns the checkpoints that were found to have landed."""
        comparison = Comparison(self._workspace, commits, candidates)
        verdicts: list[tuple[Checkpoint, Verdict | None]] = []
        questions: list[_Question] = []
        for work in comparison.works:
            so_far = None if afresh else work.checkpoint.verdict
            verdict, undecided = comparison.verdict(work, so_far)
            if undecided and not (verdict and verdict.landed):
                questions.append((work, so_far, undecided))
            else:
                verdicts.append((work.checkpoint, verdict))
        verdicts += self._ask_merge_tree(comparison, questions)
        for checkpoint, verdict in verdicts:
            if verdict != checkpoint.verdict:
                checkpoints.set_verdict(
                    self._store, checkpoint.id, verdict, self._workspace.clone.id
                )
                self._changed.add(checkpoint.id)
        return {checkpoint.id for checkpoint, verdict in verdicts if verdict and verdict.landed}

    def _ask_merge_tree(
        self, comparison: Comparison, questions: list[_Question]
    ) -> list[tuple[Checkpoint, Verdict | None]]:
        repo, answers = self._workspace.repo, []
        held = objects.existing(repo, {work.checkpoint.tip for work, _, _ in questions})
        for number, batch in enumerate(_batches(questions)):
            pairs = [
                (c, w.checkpoint.tip) for w, _, cs in batch for c in cs if w.checkpoint.tip in held
            ]
            too_long = len(pairs) > 2 * _MERGES_AT_ONCE and not self._thorough
            if too_long or (number and self._is_late()):
                self._postpone([work.checkpoint for work, _, _ in batch])
                continue
            asked = [(commit.oid, tip) for commit, tip in pairs]
            merged = objects.merged_trees(repo, self._workspace.settings, asked) if asked else []
            no_ops = {
                (commit.oid, tip)
                for (commit, tip), tree in zip(pairs, merged, strict=True)
                # Merging an ancestor is always a no-op, even one that `-s ours` threw away.
                if tree == commit.tree and not history.is_ancestor(repo, tip, [commit.oid])
            }
            for work, so_far, _ in batch:
                answers.append((work.checkpoint, comparison.verdict(work, so_far, no_ops)[0]))
        return answers

    def _is_late(self) -> bool:
        return time.monotonic() > self._deadline

    def _postpone(self, waiting: Iterable[Checkpoint]) -> None:
        checkpoints.postpone(self._store, [found.id for found in waiting], self._workspace.clone.id)
        self.unfinished = True


def _batches(questions: list[_Question]) -> list[list[_Question]]:
    batches: list[list[_Question]] = []
    size = _MERGES_AT_ONCE
    for question in questions:
        if size >= _MERGES_AT_ONCE:
            batches.append([])
            size = 0
        batches[-1].append(question)
        size += len(question[2])
    return batches


def written(history: History) -> set[tuple[str, str]]:
    """Each (path, entry) that a history's steps write."""
    return {(path, new) for step in history.steps for path, (_, new) in step.commit.changes.items()}


def _works(workspace: Workspace, candidates: Sequence[Checkpoint]) -> list[BranchChanges]:
    store = workspace.store
    changes = checkpoints.changes(store, [found.id for found in candidates])
    empty = checkpoints.changing_nothing(store, {found.line_id for found in candidates})
    return [
        BranchChanges(
            found,
            changes[found.id],
            frozenset(
                later.tip
                for later in empty
                if (later.line_id, later.base) == (found.line_id, found.base)
                and later.seq > found.seq
            ),
        )
        for found in candidates
    ]
