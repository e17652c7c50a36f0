"""Finding work that was edited on its way to the trunk: the evidence `listed` and `contained`.

A commit's author and message make a claim, and its text must then bear the claim out.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

from git_mem.adoption import likeness
from git_mem.adoption.branch_text import BranchText, Span, own_span, whole_span
from git_mem.adoption.first_parent import History, TrunkCommit
from git_mem.adoption.landing import BranchChanges
from git_mem.frozen import Frozen
from git_mem.git import history
from git_mem.git.history import Commit
from git_mem.git.patches import Patch
from git_mem.model import CONTAINED, LISTED
from git_mem.store import checkpoints
from git_mem.store.checkpoints import Checkpoint
from git_mem.workspace import Workspace

_MOST_STAGES = 10
_MOST_RIVALS = 50
_CLOCK_SKEW_SECONDS = 300


class Claim(Frozen):
    work: BranchChanges
    step: TrunkCommit
    evidence: str
    commits: list[Commit]  # those of the trunk that would hold the work


class EditedLandings:
    def __init__(
        self, workspace: Workspace, text: BranchText, trunk: History, target: int | None
    ) -> None:
        self._workspace = workspace
        self._text = text
        self._trunk = trunk
        self._target = target

    def find(
        self, questions: Iterable[tuple[BranchChanges, Sequence[TrunkCommit]]]
    ) -> dict[tuple[str, str], str]:
        """The evidence for each (step, tip) at which a checkpoint was taken in with edits."""
        claims: list[Claim] = []
        for work, steps in questions:
            for step in steps:
                claims += self._claims(work, step)
        spans: list[Span] = []
        for claim in claims:
            spans += [whole_span(claim.work.checkpoint), *map(own_span, claim.commits)]
        self._text.read(spans)
        found: dict[tuple[str, str], str] = {}
        for claim in claims:
            key = (claim.step.commit.oid, claim.work.checkpoint.tip)
            if key not in found and self._holds(claim):
                found[key] = claim.evidence
        return found

    def _claims(self, work: BranchChanges, step: TrunkCommit) -> list[Claim]:
        every = self._text.own_commits(work.checkpoint)
        own = [commit for commit in every if len(commit.parents) == 1]
        if not own:
            return []
        written = every[-1].committed - _CLOCK_SKEW_SECONDS
        claims = []
        # GitLab puts its squash beneath a merge.
        for oid in sorted(step.brought):
            commit = self._trunk.commits[oid]
            if len(commit.parents) != 1 or commit.committed < written:
                continue
            if step.names_as_reverted(oid):
                continue
            if likeness.lists(commit, own):
                claims.append(Claim(work, step, LISTED, [commit]))
            if likeness.is_by(commit, own) and not likeness.is_picked(commit, own):
                claims.append(Claim(work, step, CONTAINED, [commit]))
            series = self._series_ending_at(commit, work.checkpoint, own)
            if series:
                claims.append(Claim(work, step, LISTED, series))
        return claims

    def _series_ending_at(
        self, last: Commit, checkpoint: Checkpoint, own: list[Commit]
    ) -> list[Commit]:
        """The trunk's copy of each of several commits, as `git am` makes them."""
        if len(own) < 2 or not likeness.copies(own[-1:], [last]):
            return []
        reached = self._trunk.ancestors(last.oid) - self._trunk.ancestors(*checkpoint.ruled_out)
        earlier = [each for each in self._trunk.kept if each.oid in reached and each.parents]
        return likeness.copies(own, earlier)

    def _holds(self, claim: Claim) -> bool:
        checkpoint = claim.work.checkpoint
        whole, *parts = self._text.read([whole_span(checkpoint), *map(own_span, claim.commits)])
        taken: Patch = Counter()
        for part in parts:
            taken.update(part)
        least = likeness.LISTED_SHARE if claim.evidence == LISTED else likeness.CONTAINED_SHARE
        if likeness.share(whole, taken) < least:
            return False
        placed = self._text.in_place(checkpoint, claim.step.commit.oid)
        kept = likeness.less_the_misplaced(taken, whole, placed)
        if likeness.share(whole, kept) < least and not likeness.is_no_coincidence(whole, kept):
            return False
        for step in self._text.amendments(checkpoint):
            if likeness.share_of_step(step, whole, kept) < likeness.CONTAINED_SHARE:
                return False
        if claim.evidence == CONTAINED and not self._reaches_the_tip(checkpoint, whole, kept):
            return False
        if not self._has_what_it_carries(checkpoint, whole, placed):
            return False
        return not self._has_a_rival(claim, whole, taken)

    def _reaches_the_tip(self, checkpoint: Checkpoint, whole: Patch, taken: Patch) -> bool:
        """Whether the last commit was taken, and the branch never looked more like `taken`."""
        last = self._text.last_commit(checkpoint)
        if last is None:
            return False
        base, _ = whole_span(checkpoint)
        spans = []
        for commit in reversed(self._text.own_commits(checkpoint)[-_MOST_STAGES:]):
            if len(commit.parents) != 1:
                break  # before a merge, the branch stood on another base
            spans.append((base, commit.oid))
        step, *stages = self._text.read([own_span(last), *spans])
        if likeness.share_of_step(step, whole, taken) < likeness.CONTAINED_SHARE:
            return False
        return not any(likeness.is_closer(stage, whole, taken) for stage in stages)

    def _has_what_it_carries(self, checkpoint: Checkpoint, whole: Patch, placed: Patch) -> bool:
        """A branch beneath this one would be adopted with it, however small a part it is."""
        store = self._workspace.store
        carried = checkpoints.with_ids(store, checkpoints.carried_by(store, checkpoint.id))
        for _, patch in self._text.with_patches(carried):
            kept = likeness.common(patch, whole)
            if kept and likeness.share(kept, placed) < likeness.LISTED_SHARE:
                return False
        return True

    def _has_a_rival(self, claim: Claim, whole: Patch, taken: Patch) -> bool:
        """Whether the commits are more like another attempt at the same work, on another line."""
        workspace = self._workspace
        checkpoint = claim.work.checkpoint
        others = checkpoints.that_may_have_landed_at(
            workspace.store, workspace.project, claim.step.commit.oid, claim.work.changes
        )
        others = [each for each in others if each.line_id not in (checkpoint.line_id, self._target)]
        for other, patch in self._text.with_patches(others[-_MOST_RIVALS:]):
            if not likeness.is_closer(patch, whole, taken):
                continue
            if not history.is_ancestor(workspace.repo, checkpoint.tip, [other.tip]):
                return True
        return False
