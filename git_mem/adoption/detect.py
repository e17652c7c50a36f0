"""Detecting a merge: choosing the checkpoints that may have landed, within a time budget, and
gathering what `landing` needs to decide.
"""

from collections.abc import Collection, Iterable, Sequence

from git_mem.adoption import landing
from git_mem.adoption.budget import Budget
from git_mem.adoption.first_parent import History, TrunkCommit, digest_of
from git_mem.adoption.landing import BranchChanges
from git_mem.adoption.trunk import MOST_COMMITS, Movement
from git_mem.git import history, objects
from git_mem.git.history import Commit
from git_mem.store import checkpoints
from git_mem.store.checkpoints import Checkpoint, Verdict
from git_mem.store.lines import Line
from git_mem.workspace import Workspace

_MERGES_AT_ONCE = 100
_CHECKPOINTS_AT_ONCE = 25
_CLOCK_SKEW_SECONDS = 3600

# A checkpoint, its verdict before these steps, and the commits at which merge-tree could tell.
_Question = tuple[BranchChanges, Verdict | None, list[Commit]]


class Comparison:
    """Some checkpoints, and one stretch of history that they may have landed in."""

    def __init__(
        self, workspace: Workspace, history: History, candidates: Sequence[Checkpoint]
    ) -> None:
        self._workspace = workspace
        self._history = history
        self.branch_changes = _branch_changes(workspace, candidates)
        paths: set[str] = set()
        for work in self.branch_changes:
            paths.update(work.changes)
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
        earlier = self._history.ancestors(work.checkpoint.base, *work.checkpoint.written_after)
        for chain, start in zip(self._history.chains, self._starts, strict=True):
            tree = {path: start.get(path, "") for path in work.changes}
            steps = []
            for step in chain:
                if step.commit.oid not in earlier:
                    steps.append(step)
                    continue
                for path, (_, new) in step.commit.changes.items():
                    tree[path] = new
            so_far = landing.verdict_after(work, so_far, steps, tree, merges_as_no_op)
        return so_far, candidates

    def _start(self, chain: Sequence[TrunkCommit], paths: set[str]) -> dict[str, str]:
        """The entries of `paths` just before a chain. Its own changes tell most of them."""
        start: dict[str, str] = {}
        for step in chain:
            for path in step.commit.changes.keys() & paths:
                start.setdefault(path, step.commit.changes[path][0])
        # Any step has the rest, but a treeless clone holds only the trees of those with changes.
        for step in chain:
            if step.commit.changes:
                rest = paths - start.keys()
                return start | objects.entries(self._workspace.repo, step.commit.oid, rest)
        return start


class LandingDetector:
    """Gives checkpoints their verdicts. What it has no time for goes into the clone's backlog."""

    def __init__(
        self, workspace: Workspace, trunk_tips: list[str], budget: Budget, current: Line | None
    ) -> None:
        self._workspace = workspace
        self._store = workspace.store
        self._tips = trunk_tips
        self._budget = budget
        self._current = current.id if current else None
        self._changed: set[int] = set()
        self.unfinished = False

    def detect(self, moved: Movement, to_recheck: Iterable[int]) -> list[Checkpoint]:
        """Returns the checkpoints whose verdict changed.

        Most are compared with the trunk's new commits alone. Those in `to_recheck`, which are new
        or have new evidence, are compared with all that it has gained since they forked.
        """
        workspace = self._workspace
        invalidated = checkpoints.judged_by(self._store, workspace.clone.id, moved.lost)
        invalidated_ids = {found.id for found in invalidated}
        again = set(to_recheck) | invalidated_ids
        for found in checkpoints.of_lines(self._store, {found.line_id for found in invalidated}):
            if not found.verdict:
                again.add(found.id)
        if moved.history.chains:
            affected = self._affected_by(moved.history) - invalidated_ids
            again -= self._compare_with_gains(moved.history, self._ours(affected))
        if self._budget.thorough:
            backlog = checkpoints.backlog(self._store, workspace.project, workspace.clone.id)
            again |= {found.id for found in backlog}
        self._catch_up(again)
        return checkpoints.with_ids(self._store, self._changed)

    def _compare_with_gains(self, gained: History, affected: list[Checkpoint]) -> set[int]:
        """Returns the checkpoints that were found to have landed."""
        # A verdict is never postponed: the objects that would give it again may be gone.
        judged = [found for found in affected if found.verdict]
        landed = self._compare(gained, judged, afresh=False) if judged else set()
        unjudged = [found for found in affected if not found.verdict]
        for number, group in enumerate(_in_groups(unjudged)):
            if number and self._budget.is_spent():
                self._postpone(group)
            else:
                landed |= self._compare(gained, group, afresh=False)
        return landed

    def _affected_by(self, gained: History) -> set[int]:
        """The checkpoints that the trunk's new commits may have landed or reverted."""
        workspace = self._workspace
        steps = gained.steps
        entries = written(gained)
        suspected: list[tuple[str, str]] = []
        named: list[str] = []
        for step in steps:
            named += step.reverts
            if step.sounds_like_a_revert:
                suspected += [(path, "") for path in step.commit.changes]
        found = checkpoints.that_may_land(
            self._store, workspace.project, gained.brought, entries, exact=False
        )
        found += checkpoints.that_may_be_reverted(
            self._store,
            workspace.clone.id,
            restored=entries,
            suspected=suspected,
            named=named,
            digests=[digest_of(step.commit.changes) for step in steps],
        )
        return {checkpoint.id for checkpoint in found}

    def _ours(self, ids: Iterable[int]) -> list[Checkpoint]:
        """The current line's, then the newest. Only the clone that gave a verdict may change it."""
        every = checkpoints.with_ids(self._store, ids)
        every.sort(key=lambda found: (found.line_id != self._current, -found.id))
        return [found for found in every if found.verdict_by in (None, self._workspace.clone.id)]

    def _catch_up(self, ids: set[int]) -> None:
        checkpoints.postpone(self._store, ids, None)
        by_base: dict[str | None, list[Checkpoint]] = {}
        for found in self._ours(ids):
            by_base.setdefault(found.base, []).append(found)
        groups = []
        for same_base in by_base.values():
            groups += _in_groups(same_base)
        for number, group in enumerate(groups):
            if number and self._budget.is_spent():
                self._postpone(group)
                continue
            base = group[0].base
            # Work cannot land before it was written.
            since = max(min(found.time for found in group) - _CLOCK_SKEW_SECONDS, 0)
            ahead = [tip for tip in self._tips if tip != base]
            known = [base] if base else []
            commits = history.commits(
                self._workspace.repo, ahead, known, limit=MOST_COMMITS, since=since
            )
            self._compare(History(commits, self._tips), group, afresh=True)

    def _compare(
        self, commits: History, candidates: Sequence[Checkpoint], *, afresh: bool
    ) -> set[int]:
        """Returns the checkpoints that were found to have landed."""
        comparison = Comparison(self._workspace, commits, candidates)
        verdicts: list[tuple[Checkpoint, Verdict | None]] = []
        questions: list[_Question] = []
        for work in comparison.branch_changes:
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
        tips = {work.checkpoint.tip for work, _, _ in questions}
        held = objects.existing(self._workspace.repo, tips)
        answers = []
        for number, batch in enumerate(_batches(questions)):
            pairs = []
            for work, _, commits in batch:
                if work.checkpoint.tip in held:
                    pairs += [(commit, work.checkpoint.tip) for commit in commits]
            too_long = len(pairs) > 2 * _MERGES_AT_ONCE and not self._budget.thorough
            if too_long or (number and self._budget.is_spent()):
                self._postpone([work.checkpoint for work, _, _ in batch])
                continue
            no_ops = self._no_op_merges(pairs)
            for work, so_far, _ in batch:
                verdict, _ = comparison.verdict(work, so_far, no_ops)
                answers.append((work.checkpoint, verdict))
        return answers

    def _no_op_merges(self, pairs: Sequence[tuple[Commit, str]]) -> set[tuple[str, str]]:
        """Each (commit, tip) where merging the tip into the commit would change nothing."""
        if not pairs:
            return set()
        repo = self._workspace.repo
        oids = [(commit.oid, tip) for commit, tip in pairs]
        trees = objects.merged_trees(repo, self._workspace.settings, oids)
        no_ops = set()
        for (commit, tip), tree in zip(pairs, trees, strict=True):
            # Merging an ancestor is always a no-op, even one that `-s ours` threw away.
            if tree == commit.tree and not history.is_ancestor(repo, tip, [commit.oid]):
                no_ops.add((commit.oid, tip))
        return no_ops

    def _postpone(self, waiting: Iterable[Checkpoint]) -> None:
        checkpoints.postpone(self._store, [found.id for found in waiting], self._workspace.clone.id)
        self.unfinished = True


def _in_groups(every: list[Checkpoint]) -> list[list[Checkpoint]]:
    starts = range(0, len(every), _CHECKPOINTS_AT_ONCE)
    return [every[start : start + _CHECKPOINTS_AT_ONCE] for start in starts]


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
    entries = set()
    for step in history.steps:
        for path, (_, new) in step.commit.changes.items():
            entries.add((path, new))
    return entries


def _branch_changes(workspace: Workspace, candidates: Sequence[Checkpoint]) -> list[BranchChanges]:
    store = workspace.store
    changes = checkpoints.changes(store, [found.id for found in candidates])
    empty = checkpoints.changing_nothing(store, {found.line_id for found in candidates})
    every = []
    for found in candidates:
        cancelled_by = set()
        for later in empty:
            if (
                later.line_id == found.line_id
                and later.base == found.base
                and later.seq > found.seq
            ):
                cancelled_by.add(later.tip)
        every.append(BranchChanges(found, changes[found.id], frozenset(cancelled_by)))
    return every
