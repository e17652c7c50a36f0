"""Deciding which checkpoints to judge against the trunk, within a time budget."""

import time
from collections.abc import Iterable, Sequence

from git_mem.adoption.landing import Work
from git_mem.adoption.steps import History, digest_of
from git_mem.adoption.trial import Trial, written
from git_mem.adoption.trunk import MOST_COMMITS, Movement
from git_mem.git import history, trees
from git_mem.git.history import Commit
from git_mem.store import checkpoints
from git_mem.store.checkpoints import Checkpoint, Verdict
from git_mem.workspace import Workspace

_MERGES_AT_ONCE = 100
_CLOCK_SKEW_SECONDS = 3600

# A checkpoint, its verdict before these steps, and the commits at which merge-tree could tell.
_Question = tuple[Work, Verdict | None, list[Commit]]


class Judge:
    """Gives checkpoints their verdicts. What it has no time for goes into the clone's backlog."""

    def __init__(
        self, workspace: Workspace, trunk_tips: list[str], deadline: float, *, thorough: bool
    ) -> None:
        self._workspace, self._store = workspace, workspace.store
        self._tips, self._deadline, self._thorough = trunk_tips, deadline, thorough
        self._changed: set[int] = set()
        self.unfinished = False

    def judge(self, moved: Movement, doubtful: Iterable[int]) -> list[Checkpoint]:
        """Returns the checkpoints whose verdict changed.

        Most are compared with the trunk's new commits alone. The `doubtful` ones, which are new or
        have new evidence, are compared with all that it has gained since they forked.
        """
        workspace, again = self._workspace, set(doubtful)
        shaken = checkpoints.judged_by(self._store, workspace.clone.id, moved.lost)
        siblings = checkpoints.of_lines(self._store, {found.line_id for found in shaken})
        again |= {found.id for found in shaken} | {c.id for c in siblings if not c.verdict}
        if moved.history.chains:
            concerned = self._concerned(moved.history) - {found.id for found in shaken}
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

    def _try(self, commits: History, accused: Sequence[Checkpoint], *, afresh: bool) -> set[int]:
        """Returns the checkpoints that were found to have landed."""
        trial = Trial(self._workspace, commits, accused)
        verdicts: list[tuple[Checkpoint, Verdict | None]] = []
        questions: list[_Question] = []
        for work in trial.works:
            so_far = None if afresh else work.checkpoint.verdict
            verdict, candidates = trial.verdict(work, so_far)
            if candidates and not (verdict and verdict.landed):
                questions.append((work, so_far, candidates))
            else:
                verdicts.append((work.checkpoint, verdict))
        verdicts += self._ask_merge_tree(trial, questions)
        for checkpoint, verdict in verdicts:
            if verdict != checkpoint.verdict:
                checkpoints.set_verdict(
                    self._store, checkpoint.id, verdict, self._workspace.clone.id
                )
                self._changed.add(checkpoint.id)
        return {checkpoint.id for checkpoint, verdict in verdicts if verdict and verdict.landed}

    def _ask_merge_tree(
        self, trial: Trial, questions: list[_Question]
    ) -> list[tuple[Checkpoint, Verdict | None]]:
        repo, answers = self._workspace.repo, []
        held = trees.existing(repo, {work.checkpoint.tip for work, _, _ in questions})
        for number, batch in enumerate(_batches(questions)):
            pairs = [
                (c, w.checkpoint.tip) for w, _, cs in batch for c in cs if w.checkpoint.tip in held
            ]
            too_long = len(pairs) > 2 * _MERGES_AT_ONCE and not self._thorough
            if too_long or (number and self._is_late()):
                self._postpone([work.checkpoint for work, _, _ in batch])
                continue
            asked = [(commit.oid, tip) for commit, tip in pairs]
            merged = trees.merged_trees(repo, self._workspace.settings, asked) if asked else []
            no_ops = {
                (commit.oid, tip)
                for (commit, tip), tree in zip(pairs, merged, strict=True)
                # Merging an ancestor is always a no-op, even one that `-s ours` threw away.
                if tree == commit.tree and not history.is_ancestor(repo, tip, [commit.oid])
            }
            for work, so_far, _ in batch:
                answers.append((work.checkpoint, trial.verdict(work, so_far, no_ops)[0]))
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
