"""Detecting a merge: choosing the checkpoints that may have landed, within a time budget."""

from collections.abc import Iterable, Sequence

from git_mem.adoption.budget import Budget
from git_mem.adoption.comparison import Comparison, branch_changes, history_since, written
from git_mem.adoption.first_parent import History, digest_of
from git_mem.adoption.landing import BranchChanges
from git_mem.adoption.trunk import Movement
from git_mem.git import history, objects
from git_mem.store import checkpoints
from git_mem.store.checkpoints import Checkpoint, Verdict
from git_mem.store.lines import Line
from git_mem.workspace import Workspace

_QUESTIONS_AT_ONCE = 200
_CHECKPOINTS_AT_ONCE = 25

# A checkpoint, and its verdict before these steps.
_Question = tuple[BranchChanges, Verdict | None]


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
            affected = affected_by(workspace, moved.history) - invalidated_ids
            again -= self._compare_with_gains(moved.history, self._by_urgency(affected))
        if self._budget.thorough:
            backlog = checkpoints.backlog(self._store, workspace.project, workspace.clone.id)
            again |= {found.id for found in backlog}
        self._catch_up(again)
        return checkpoints.with_ids(self._store, self._changed)

    def detect_reverts(self, gained: History) -> None:
        """Before `detect`, in a new clone: `gained` is what other clones have not seen."""
        affected = self._by_urgency(affected_by(self._workspace, gained))
        self._compare_with_gains(gained, [found for found in affected if found.verdict])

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

    def _by_urgency(self, ids: Iterable[int]) -> list[Checkpoint]:
        """The current line's, then the newest."""
        every = checkpoints.with_ids(self._store, ids)
        return sorted(every, key=lambda found: (found.line_id != self._current, -found.id))

    def _catch_up(self, ids: set[int]) -> None:
        checkpoints.postpone(self._store, ids, None)
        by_base: dict[str | None, list[Checkpoint]] = {}
        for found in self._by_urgency(ids):
            # This clone may never have had the commit on which another based its verdict.
            if found.verdict_by in (None, self._workspace.clone.id):
                by_base.setdefault(found.base, []).append(found)
        groups = []
        for same_base in by_base.values():
            groups += _in_groups(same_base)
        for number, group in enumerate(groups):
            if number and self._budget.is_spent():
                self._postpone(group)
                continue
            commits = history_since(self._workspace.repo, self._tips, group)
            self._compare(commits, group, afresh=True)

    def _compare(
        self, commits: History, candidates: Sequence[Checkpoint], *, afresh: bool
    ) -> set[int]:
        """Returns the checkpoints that were found to have landed."""
        works = branch_changes(self._store, candidates)
        comparison = Comparison(self._workspace, commits, works)
        verdicts: list[tuple[Checkpoint, Verdict | None]] = []
        questions: list[_Question] = []
        for work in works:
            so_far = None if afresh else work.checkpoint.verdict
            verdict = comparison.verdict(work, so_far)
            if comparison.open_questions(work) and not (verdict and verdict.landed):
                questions.append((work, so_far))
            else:
                verdicts.append((work.checkpoint, verdict))
        answers = self._ask_git(comparison, questions)
        resembled = [checkpoint.id for checkpoint, verdict in answers if not verdict]
        checkpoints.set_resembled(self._store, resembled, self._workspace.clone.id)
        verdicts += answers
        landed = set()
        for checkpoint, verdict in verdicts:
            if verdict and verdict.landed:
                landed.add(checkpoint.id)
            if verdict != checkpoint.verdict and self._may_overturn(checkpoint, verdict):
                self._record(checkpoint, verdict)
        return landed

    def _record(self, checkpoint: Checkpoint, verdict: Verdict | None) -> None:
        checkpoints.set_verdict(self._store, checkpoint.id, verdict, self._workspace.clone.id)
        self._changed.add(checkpoint.id)
        if verdict and verdict.landed and not checkpoint.verdict:
            checkpoints.leave_later_behind(self._store, checkpoint)

    def _may_overturn(self, checkpoint: Checkpoint, verdict: Verdict | None) -> bool:
        """Another clone's verdict yields only to a commit that came after its own."""
        if not checkpoint.verdict or checkpoint.verdict_by == self._workspace.clone.id:
            return True
        repo = self._workspace.repo
        theirs = checkpoint.verdict.commit
        if not (verdict and objects.existing(repo, [theirs])):
            return False
        return history.is_ancestor(repo, theirs, [verdict.commit])

    def _ask_git(
        self, comparison: Comparison, questions: list[_Question]
    ) -> list[tuple[Checkpoint, Verdict | None]]:
        answers = []
        for number, batch in enumerate(_batches(comparison, questions)):
            works = [work for work, _ in batch]
            size = sum(map(comparison.open_questions, works))
            too_long = size > 2 * _QUESTIONS_AT_ONCE and not self._budget.thorough
            must_wait = too_long or (number > 0 and self._budget.is_spent())
            if must_wait:
                self._postpone([work.checkpoint for work in works])
            else:
                comparison.answer(works)
            for work, so_far in batch:
                # Without the answers, a revert can still be told.
                if so_far or not must_wait:
                    answers.append((work.checkpoint, comparison.verdict(work, so_far)))
        return answers

    def _postpone(self, waiting: Iterable[Checkpoint]) -> None:
        checkpoints.postpone(self._store, [found.id for found in waiting], self._workspace.clone.id)
        self.unfinished = True


def affected_by(workspace: Workspace, gained: History) -> set[int]:
    """The checkpoints that the trunk's new commits may have landed or reverted."""
    steps = gained.steps
    entries = written(gained)
    suspected: list[tuple[str, str]] = []
    named: list[str] = []
    merged = gained.brought
    for step in steps:
        merged |= step.discarded
        named += step.reverts
        if step.sounds_like_a_revert:
            suspected += [(path, "") for path in step.commit.changes]
    found = checkpoints.that_may_land(
        workspace.store, workspace.project, merged, entries, exact=False
    )
    found += checkpoints.that_may_be_reverted(
        workspace.store,
        workspace.project,
        restored=entries,
        suspected=suspected,
        named=named,
        digests=[digest_of(step.commit.changes) for step in steps],
    )
    if named:
        found += checkpoints.taken_in_at(workspace.store, workspace.project, named)
    return {checkpoint.id for checkpoint in found}


def _in_groups(every: list[Checkpoint]) -> list[list[Checkpoint]]:
    starts = range(0, len(every), _CHECKPOINTS_AT_ONCE)
    return [every[start : start + _CHECKPOINTS_AT_ONCE] for start in starts]


def _batches(comparison: Comparison, questions: list[_Question]) -> list[list[_Question]]:
    batches: list[list[_Question]] = []
    size = _QUESTIONS_AT_ONCE
    for question in questions:
        if size >= _QUESTIONS_AT_ONCE:
            batches.append([])
            size = 0
        batches[-1].append(question)
        size += comparison.open_questions(question[0])
    return batches
