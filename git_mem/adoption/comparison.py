"""Comparing checkpoints with a stretch of history: gathering what `landing` needs to decide."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from git_mem.adoption import landing
from git_mem.adoption.first_parent import History, TrunkCommit
from git_mem.adoption.landing import BranchChanges
from git_mem.adoption.trunk import MOST_COMMITS
from git_mem.git import history, objects
from git_mem.git.history import Commit
from git_mem.git.repository import Repository
from git_mem.store import checkpoints
from git_mem.store.checkpoints import Checkpoint, Verdict
from git_mem.store.database import Store
from git_mem.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from git_mem.adoption.branch_text import BranchText

_CLOCK_SKEW_SECONDS = 3600
# A squash touches at least this part of a branch's files, however it was edited.
_LEAST_FILES = 0.25


class Comparison:
    """Some checkpoints, and one stretch of history that they may have landed in.

    `verdict` notes the costly questions that it meets. After `answer`, it knows better.
    The history is the trunk's, or else that of the line `target`. A plain commit or merge asks
    nothing of the text, so its hook does not import the modules that read it.
    """

    def __init__(
        self,
        workspace: Workspace,
        history: History,
        works: Sequence[BranchChanges],
        target: int | None = None,
    ) -> None:
        self._workspace = workspace
        self._history = history
        paths: set[str] = set()
        for work in works:
            paths.update(work.changes)
        self._starts = [self._start(chain, paths) for chain in history.chains]
        self._works = works
        self._target = target
        self._to_merge: dict[int, list[Commit]] = {}
        self._to_read: dict[int, list[TrunkCommit]] = {}
        self._no_ops: set[tuple[str, str]] = set()
        self._edited: dict[tuple[str, str], str] = {}

    def verdict(self, work: BranchChanges, so_far: Verdict | None = None) -> Verdict | None:
        self._to_merge[work.checkpoint.id] = []
        self._to_read[work.checkpoint.id] = []
        earlier = self._history.ancestors(*work.checkpoint.ruled_out)
        for chain, start in zip(self._history.chains, self._starts, strict=True):
            tree = {path: start.get(path, "") for path in work.changes}
            steps = []
            for step in chain:
                if step.commit.oid not in earlier:
                    steps.append(step)
                    continue
                for path, (_, new) in step.commit.changes.items():
                    tree[path] = new
            so_far = landing.verdict_after(work, so_far, steps, tree, self)
        return so_far

    def open_questions(self, work: BranchChanges) -> int:
        return len(self._to_merge[work.checkpoint.id]) + len(self._to_read[work.checkpoint.id])

    def answer(self, works: Sequence[BranchChanges]) -> None:
        """Put the questions that these checkpoints' verdicts met to git."""
        from git_mem.adoption.edited_landings import EditedLandings

        held = objects.existing(self._workspace.repo, {work.checkpoint.tip for work in works})
        pairs = []
        to_read = []
        for work in works:
            found = work.checkpoint
            if found.tip in held:
                pairs += [(commit, found.tip) for commit in self._to_merge[found.id]]
                to_read.append((work, self._to_read[found.id]))
            elif self._to_merge[found.id]:
                self._answer_without_its_commits(work)
        self._no_ops |= self._no_op_merges(pairs)
        edited = EditedLandings(self._workspace, self._text, self._history, self._target)
        self._edited |= edited.find(to_read)

    def merges_as_no_op(self, work: BranchChanges, commit: Commit) -> bool:
        self._to_merge[work.checkpoint.id].append(commit)
        return (commit.oid, work.checkpoint.tip) in self._no_ops

    def lacks_a_take_back(self, work: BranchChanges, commit: Commit, *, exact: bool) -> bool:
        return self._text.lacks_a_take_back(work, commit, exact=exact)

    def edited_landing(self, work: BranchChanges, step: TrunkCommit) -> str | None:
        touched = step.commit.changes.keys() & work.changes.keys()
        # The last patch of a mailed series may be small, but keeps its author's time.
        is_last_patch = step.commit.time == work.checkpoint.time
        if is_last_patch or len(touched) >= _LEAST_FILES * len(work.changes):
            self._to_read[work.checkpoint.id].append(step)
        return self._edited.get((step.commit.oid, work.checkpoint.tip))

    def _answer_without_its_commits(self, work: BranchChanges) -> None:
        from git_mem.adoption import replanting

        asked = self._to_merge[work.checkpoint.id]
        for commit in replanting.find(self._workspace.repo, self._history, work, asked):
            self._no_ops.add((commit.oid, work.checkpoint.tip))

    @cached_property
    def _text(self) -> BranchText:
        from git_mem.adoption.branch_text import BranchText

        return BranchText(self._workspace.store, self._workspace.repo, self._works)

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


def has_landed(workspace: Workspace, trunk_tips: Sequence[str], oid: str) -> bool:
    """For a commit that no line has a checkpoint of."""
    repo = workspace.repo
    base = history.merge_base(repo, oid, trunk_tips)
    if not base:
        return False
    (tip,) = history.in_range(repo, [oid], ["--no-walk"])
    work = BranchChanges(Checkpoint(0, 0, oid, base, tip.time, ""), history.diff(repo, base, oid))
    comparison = Comparison(workspace, history_since(repo, trunk_tips, [work.checkpoint]), [work])
    comparison.verdict(work)  # which notes the questions to answer
    comparison.answer([work])
    verdict = comparison.verdict(work)
    return verdict is not None and verdict.landed


def history_since(repo: Repository, tips: Sequence[str], group: Sequence[Checkpoint]) -> History:
    """The trunk's commits in which checkpoints with one base may have landed."""
    base = group[0].base
    # Work cannot land before it was written.
    since = max(min(found.time for found in group) - _CLOCK_SKEW_SECONDS, 0)
    ahead = [tip for tip in tips if tip != base]
    known = [base] if base else []
    return History(history.commits(repo, ahead, known, limit=MOST_COMMITS, since=since), tips)


def written(history: History) -> set[tuple[str, str]]:
    """Each (path, entry) that a history's steps write."""
    entries = set()
    for step in history.steps:
        for path, (_, new) in step.commit.changes.items():
            entries.add((path, new))
    return entries


def branch_changes(store: Store, candidates: Sequence[Checkpoint]) -> list[BranchChanges]:
    changes = checkpoints.changes(store, [found.id for found in candidates])
    empty = checkpoints.changing_nothing(store, {found.line_id for found in candidates})
    taken_in_by = checkpoints.taken_in_by(store, changes)
    every = []
    for found in candidates:
        cancelled_by = set()
        for later in empty:
            is_same_fork = (later.line_id, later.base) == (found.line_id, found.base)
            if is_same_fork and later.seq > found.seq:
                cancelled_by.add(later.tip)
        merges = frozenset(taken_in_by[found.id])
        every.append(BranchChanges(found, changes[found.id], frozenset(cancelled_by), merges))
    return every
