"""Comparing the text of checkpoints' work with the trunk's: reading what `likeness` needs."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from git_mem.adoption import likeness
from git_mem.adoption.first_parent import History, TrunkCommit
from git_mem.adoption.landing import CONTAINED, LISTED, BranchChanges
from git_mem.git import history, objects, patches
from git_mem.git.history import Commit
from git_mem.git.patches import Patch
from git_mem.git.repository import Repository
from git_mem.store import checkpoints
from git_mem.store.checkpoints import Checkpoint
from git_mem.store.database import Store

_MOST_COMMITS = 2_000
_MOST_VERSIONS = 3
_CLOCK_SKEW_SECONDS = 300

_Span = tuple[str, str]
# The evidence that some trunk commits would be, if their text bears it out.
_Claim = tuple[str, list[Commit]]


class BranchText:
    """Git is asked only when a question needs it, and for many checkpoints at once."""

    def __init__(self, store: Store, repo: Repository, works: Sequence[BranchChanges]) -> None:
        self._store = store
        self._repo = repo
        self._works = works
        self._patches: dict[_Span, Patch] = {}

    def edited_landings(
        self, trunk: History, questions: Iterable[tuple[BranchChanges, Sequence[TrunkCommit]]]
    ) -> dict[tuple[str, str], str]:
        """The evidence for each (step, tip) at which a checkpoint was taken in with edits."""
        claims = []
        spans: list[_Span] = []
        for work, steps in questions:
            checkpoint = work.checkpoint
            for step in steps:
                for claim in self._claims(checkpoint, trunk, step):
                    claims.append((checkpoint, step.commit.oid, claim))
                    spans += [_whole(checkpoint), *map(_own_span, claim[1])]
        self._read(spans)
        found: dict[tuple[str, str], str] = {}
        for checkpoint, oid, (evidence, commits) in claims:
            if (oid, checkpoint.tip) not in found and self._holds(checkpoint, evidence, commits):
                found[oid, checkpoint.tip] = evidence
        return found

    def lacks_a_take_back(self, work: BranchChanges, commit: Commit, *, exact: bool) -> bool:
        """Whether the last commit only takes back something that `commit` still has.

        With `exact`, `commit` is known to have the checkpoint's content for each of its paths.
        """
        checkpoint = work.checkpoint
        last = self._last(checkpoint)
        if last is None:
            return self._has_a_dropped_file(work, commit)
        if last.parents[0] == checkpoint.base:
            return False
        if exact and last.changes.keys() <= work.changes.keys():
            return False
        step, whole, taken = self._last_step(checkpoint, last, commit.oid)
        is_a_take_back = likeness.only_takes_back(step, whole)
        return is_a_take_back and likeness.share_of_step(step, whole, taken) <= 0.5

    def lacks_the_last_commit(self, checkpoint: Checkpoint, trunk_tip: str) -> bool:
        last = self._last(checkpoint)
        if last is None or last.parents[0] == checkpoint.base:
            return False
        return likeness.share_of_step(*self._last_step(checkpoint, last, trunk_tip)) < 0.5

    def shares(self, checkpoint: Checkpoint, commits: Sequence[Commit]) -> list[float]:
        """How much of the checkpoint's work each of these commits has."""
        whole, *taken = self._read([_whole(checkpoint), *map(_own_span, commits)])
        return [likeness.share(whole, patch) for patch in taken]

    def _claims(self, checkpoint: Checkpoint, trunk: History, step: TrunkCommit) -> list[_Claim]:
        own = [commit for commit in self._own(checkpoint) if len(commit.parents) == 1]
        if not own:
            return []
        written = self._commits[checkpoint.tip].committed - _CLOCK_SKEW_SECONDS
        claims: list[_Claim] = []
        # GitLab puts its squash beneath a merge.
        for oid in sorted(step.brought):
            commit = trunk.commits[oid]
            if len(commit.parents) != 1 or commit.committed < written:
                continue
            if likeness.lists(commit, own):
                claims.append((LISTED, [commit]))
            if likeness.is_by(commit, own) and not likeness.is_picked(commit, own):
                claims.append((CONTAINED, [commit]))
            if len(own) > 1 and likeness.copies(own[-1:], [commit]):
                reached = trunk.ancestors(oid) - trunk.ancestors(*checkpoint.ruled_out)
                earlier = [each for each in trunk.kept if each.oid in reached and each.parents]
                series = likeness.copies(own, earlier)
                if series:
                    claims.append((LISTED, series))
        return claims

    def _holds(self, checkpoint: Checkpoint, evidence: str, commits: list[Commit]) -> bool:
        whole = self._patches[_whole(checkpoint)]
        taken: Patch = Counter()
        for commit in commits:
            taken.update(self._patches[_own_span(commit)])
        least = likeness.LISTED_SHARE if evidence == LISTED else likeness.CONTAINED_SHARE
        if likeness.share(whole, taken) < least:
            return False
        steps = self._amendments(checkpoint)
        if evidence == CONTAINED:
            last = self._last(checkpoint)
            if last is None:
                return False
            steps += self._read([_own_span(last)])
        return all(
            likeness.share_of_step(step, whole, taken) >= likeness.CONTAINED_SHARE for step in steps
        )

    def _amendments(self, checkpoint: Checkpoint) -> list[Patch]:
        """How it differs from its earlier versions, any of which may be what was merged."""
        held = {commit.oid for commit in self._own(checkpoint)}
        versions = [each for each in self._earlier(checkpoint) if each.tip not in held]
        versions = [each for each in versions[-_MOST_VERSIONS:] if each.base]
        oids = [oid for each in versions for oid in _whole(each)]
        present = objects.existing(self._repo, oids)
        steps = []
        for earlier in self._read([_whole(v) for v in versions if present.issuperset(_whole(v))]):
            step = self._patches[_whole(checkpoint)].copy()
            step.subtract(earlier)
            if any(step.values()):
                steps.append(step)
        return steps

    def _has_a_dropped_file(self, work: BranchChanges, commit: Commit) -> bool:
        """Once its commits are pruned, the checkpoint before still tells of whole files."""
        earlier = [each.id for each in self._earlier(work.checkpoint)[-1:]]
        for changes in checkpoints.changes(self._store, earlier).values():
            for path in changes.keys() - work.changes.keys():
                if commit.changes.get(path) == changes[path]:
                    return True
        return False

    def _earlier(self, checkpoint: Checkpoint) -> list[Checkpoint]:
        every = checkpoints.of_lines(self._store, [checkpoint.line_id])
        return [each for each in every if each.seq < checkpoint.seq and not each.remote]

    def _last_step(self, checkpoint: Checkpoint, last: Commit, trunk_oid: str) -> list[Patch]:
        """The patches of the last commit, of the whole work, and of the trunk since the fork."""
        whole = _whole(checkpoint)
        return self._read([_own_span(last), whole, (whole[0], trunk_oid)])

    def _last(self, checkpoint: Checkpoint) -> Commit | None:
        """Its newest commit that does something, other than to bring in the trunk."""
        own = {commit.oid: commit for commit in self._own(checkpoint)}
        commit = own.get(checkpoint.tip)
        while commit and commit.parents:
            if commit.changes and commit.parents[-1] in (commit.parents[0], *own):
                return commit
            commit = own.get(commit.parents[0])
        return None

    def _own(self, checkpoint: Checkpoint) -> list[Commit]:
        """Its commits, oldest first; none if they have been pruned."""
        if not checkpoint.base:
            return []
        reached = self._history.ancestors(checkpoint.tip)
        return [commit for oid, commit in self._commits.items() if oid in reached]

    @property
    def _commits(self) -> dict[str, Commit]:
        return self._history.commits

    @cached_property
    def _history(self) -> History:
        spans = [_whole(work.checkpoint) for work in self._works if work.checkpoint.base]
        tips = [tip for _, tip in spans]
        bases = [base for base, _ in spans]
        return History(history.commits(self._repo, tips, bases, limit=_MOST_COMMITS), [])

    def _read(self, spans: Sequence[_Span]) -> list[Patch]:
        missing = [span for span in spans if span not in self._patches]
        if missing:
            paths: set[str] = set()
            for work in self._works:
                paths.update(work.changes)
            for commit in self._commits.values():
                if len(commit.parents) == 1:
                    paths.update(commit.changes)
            self._patches.update(patches.between(self._repo, missing, paths))
        return [self._patches[span] for span in spans]


def _whole(checkpoint: Checkpoint) -> _Span:
    return checkpoint.base or checkpoint.tip, checkpoint.tip


def _own_span(commit: Commit) -> _Span:
    return commit.parents[0], commit.oid
