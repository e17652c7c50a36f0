"""Checkpoints' own commits and the text that they change, read from git when first needed."""

from collections.abc import Sequence
from functools import cached_property

from git_mem.adoption import likeness
from git_mem.adoption.first_parent import History
from git_mem.adoption.landing import BranchChanges
from git_mem.git import history, objects, patches
from git_mem.git.history import Commit
from git_mem.git.patches import Passage, Patch
from git_mem.git.repository import Repository
from git_mem.store import checkpoints
from git_mem.store.checkpoints import Checkpoint
from git_mem.store.database import Store

_MOST_COMMITS = 2_000
_MOST_VERSIONS = 3

# An old commit and a new one.
Span = tuple[str, str]


class BranchText:
    """Git is asked about all of `works` at once."""

    def __init__(self, store: Store, repo: Repository, works: Sequence[BranchChanges]) -> None:
        self._store = store
        self._repo = repo
        self._works = works
        self._hunks: dict[Span, list[Passage]] = {}
        self._patches: dict[Span, Patch] = {}

    def lacks_a_take_back(self, work: BranchChanges, commit: Commit, *, exact: bool) -> bool:
        """Whether the last commit, an amend or a reset takes back something that `commit` has.

        With `exact`, `commit` is known to have the checkpoint's content for each of its paths.
        """
        checkpoint = work.checkpoint
        if self._has_a_dropped_file(work, commit):
            return True
        if not exact and self._has_dropped_lines(checkpoint, commit):
            return True
        last = self.last_commit(checkpoint)
        if last is None or last.parents[0] == checkpoint.base:
            return False
        if exact and last.changes.keys() <= work.changes.keys():
            return False
        return _misses_a_take_back(*self._last_step(checkpoint, last, commit.oid))

    def lacks_the_last_commit(self, checkpoint: Checkpoint, trunk_tip: str) -> bool:
        last = self.last_commit(checkpoint)
        if last is None or last.parents[0] == checkpoint.base:
            return False
        return likeness.share_of_step(*self._last_step(checkpoint, last, trunk_tip)) < 0.5

    def shares(self, checkpoint: Checkpoint, commits: Sequence[Commit]) -> list[float]:
        """How much of the checkpoint's work each of these commits has."""
        whole, *taken = self.read([whole_span(checkpoint), *map(own_span, commits)])
        return [likeness.share(whole, patch) for patch in taken]

    def share_of_additions(self, checkpoint: Checkpoint, trunk_tip: str) -> float:
        """How many of the lines that it adds the trunk has gained, in their places."""
        placed = self.in_place(checkpoint, trunk_tip)
        (whole,) = self.read([whole_span(checkpoint)])
        return likeness.share(+whole, placed)

    def own_commits(self, checkpoint: Checkpoint) -> list[Commit]:
        """Oldest first; none if they have been pruned."""
        if not checkpoint.base:
            return []
        reached = self._history.ancestors(checkpoint.tip)
        return [commit for oid, commit in self._history.commits.items() if oid in reached]

    def last_commit(self, checkpoint: Checkpoint) -> Commit | None:
        """Its newest commit that does something, other than to bring in the trunk."""
        own = {commit.oid: commit for commit in self.own_commits(checkpoint)}
        commit = own.get(checkpoint.tip)
        while commit and commit.parents:
            brings_the_trunk = len(commit.parents) > 1 and commit.parents[-1] not in own
            if commit.changes and not brings_the_trunk:
                return commit
            commit = own.get(commit.parents[0])
        return None

    def earlier(self, checkpoint: Checkpoint) -> list[Checkpoint]:
        """The local checkpoints of its line that came before it."""
        every = checkpoints.of_lines(self._store, [checkpoint.line_id])
        return [each for each in every if each.seq < checkpoint.seq and not each.remote]

    def amendments(self, checkpoint: Checkpoint) -> list[Patch]:
        """How it differs from its earlier versions, any of which may be what was merged."""
        steps = []
        versions = self.with_patches(self._versions(checkpoint))
        if versions and not self.with_patches([checkpoint]):
            return []
        for _, earlier in versions:
            step = self.read([whole_span(checkpoint)])[0].copy()
            step.subtract(earlier)
            if any(step.values()):
                steps.append(step)
        return steps

    def with_patches(self, chosen: Sequence[Checkpoint]) -> list[tuple[Checkpoint, Patch]]:
        """Those whose commits have not been pruned, each with all that it changes."""
        oids: set[str] = set()
        for each in chosen:
            oids.update(whole_span(each))
        present = objects.existing(self._repo, oids)
        held = [each for each in chosen if each.base in present and each.tip in present]
        return list(zip(held, self.read([whole_span(each) for each in held]), strict=True))

    def read(self, spans: Sequence[Span]) -> list[Patch]:
        missing = [span for span in spans if span not in self._patches]
        if missing and self._repo.is_shallow:  # a teammate's branch may fork beyond its history
            present = objects.existing(self._repo, {oid for span in missing for oid in span})
            for span in missing:
                if not present.issuperset(span):
                    self._hunks[span], self._patches[span] = [], patches.total([])
            missing = [span for span in missing if span not in self._patches]
        if missing:
            for span, hunks in patches.between(self._repo, missing, self._paths).items():
                self._hunks[span] = hunks
                self._patches[span] = patches.total(hunks)
        return [self._patches[span] for span in spans]

    def in_place(self, checkpoint: Checkpoint, oid: str) -> Patch:
        """The part of its work that a later commit has, at the place where the work put it."""
        base, tip = whole_span(checkpoint)
        self.read([(base, tip), (base, oid)])
        return likeness.in_place(self._hunks[base, tip], self._hunks[base, oid])

    def _versions(self, checkpoint: Checkpoint) -> list[Checkpoint]:
        """Its latest earlier checkpoints that were rewritten, or whose commits have been pruned."""
        held = {commit.oid for commit in self.own_commits(checkpoint)}
        return [each for each in self.earlier(checkpoint) if each.tip not in held][-_MOST_VERSIONS:]

    def _has_dropped_lines(self, checkpoint: Checkpoint, commit: Commit) -> bool:
        for step in self.amendments(checkpoint):
            base, tip = whole_span(checkpoint)
            if _misses_a_take_back(step, *self.read([(base, tip), (base, commit.oid)])):
                return True
        return False

    def _has_a_dropped_file(self, work: BranchChanges, commit: Commit) -> bool:
        """Even once their commits are pruned, earlier versions tell of whole files."""
        previous = [each.id for each in self._versions(work.checkpoint)]
        for changes in checkpoints.changes(self._store, previous).values():
            for path in changes.keys() - work.changes.keys():
                if commit.changes.get(path) == changes[path]:
                    return True
        return False

    def _last_step(self, checkpoint: Checkpoint, last: Commit, trunk_oid: str) -> list[Patch]:
        """The patches of the last commit, of the whole work, and of the trunk since the fork."""
        base, tip = whole_span(checkpoint)
        return self.read([own_span(last), (base, tip), (base, trunk_oid)])

    @cached_property
    def _history(self) -> History:
        spans = [whole_span(work.checkpoint) for work in self._works if work.checkpoint.base]
        tips = [tip for _, tip in spans]
        bases = [base for base, _ in spans]
        return History(history.commits(self._repo, tips, bases, limit=_MOST_COMMITS), [])

    @cached_property
    def _paths(self) -> set[str]:
        paths: set[str] = set()
        for work in self._works:
            paths.update(work.changes)
        for commit in self._history.commits.values():
            if len(commit.parents) == 1:
                paths.update(commit.changes)
        return paths


def _misses_a_take_back(step: Patch, whole: Patch, taken: Patch) -> bool:
    return likeness.takes_back(step, whole) and likeness.share_of_step(step, whole, taken) <= 0.5


def whole_span(checkpoint: Checkpoint) -> Span:
    return checkpoint.base or checkpoint.tip, checkpoint.tip


def own_span(commit: Commit) -> Span:
    return commit.parents[0], commit.oid
