"""Looking for any trace of a line's work, before anyone is told that it was not merged.

That no landing was recognised proves nothing: a squash may have been edited past recognition. So
"not merged" needs evidence of its own, and whatever git cannot show counts as a trace.
"""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from itertools import chain

from git_mem.adoption import likeness, live_lines
from git_mem.adoption.landing import DISCARDED
from git_mem.adoption.snapshot import RefSnapshot
from git_mem.adoption.trunk import MOST_COMMITS
from git_mem.git import history, objects, patches
from git_mem.git.patches import Passage
from git_mem.git.process import NotFetchedError
from git_mem.git.repository import HEADS, REMOTES, Repository
from git_mem.store import checkpoints, dead_end_lines
from git_mem.store.checkpoints import Checkpoint
from git_mem.store.database import Store
from git_mem.store.lines import Line

_TAGS = "refs/tags/"
_CLOCK_SKEW_SECONDS = 3600
_MOST_SUSPECTS = 50
_MOST_SEARCHED_LINES = 20


class TraceSearch:
    """What the trunk and the long-lived branches show of some lines."""

    def __init__(
        self, store: Store, repo: Repository, snapshot: RefSnapshot, chosen: Sequence[Line]
    ) -> None:
        self._store = store
        self._repo = repo
        self._snapshot = snapshot
        self._own: dict[int, list[Checkpoint]] = {line.id: [] for line in chosen}
        tips = {line.tip for line in chosen if line.tip}
        bases = set()
        for found in checkpoints.of_lines(store, self._own):
            self._own[found.line_id].append(found)
            tips.add(found.tip)
            if found.base:
                bases.add(found.base)
        self._present = objects.existing(repo, tips | bases)
        self._referenced = history.referenced(repo, tips & self._present)
        names = {line.name for line in chosen if not line.gone_at}
        others = [tip for name, tip in live_lines.long_lived_tips(snapshot) if name not in names]
        self._targets = history.commit_times(repo, [*snapshot.trunk_tips, *others])

    def kept_in(self, line: Line) -> str | None:
        """A tag or another branch that has a deleted line's last commit."""
        last = max(self._own[line.id], key=lambda found: found.seq, default=None)
        if not (line.gone_at and last and last.tip in self._referenced) or last.verdict:
            return None
        for prefix in (_TAGS, HEADS, REMOTES):
            for ref in history.refs_containing(self._repo, last.tip, prefix):
                name = ref.removeprefix(prefix)
                return f"tag {name}" if prefix == _TAGS else name
        return None

    def was_never_merged(self, line: Line) -> bool:
        own = self._own[line.id]
        if not self._targets:
            return False
        # One that a merge threw away needs no more looking for.
        if any(found.verdict and found.verdict.how != DISCARDED for found in own):
            return False
        undecided = [found for found in own if not found.verdict]
        # A request, or a commit that has another name, lives on without this branch.
        lives_on = any(found.is_request or found.tip in self._referenced for found in undecided)
        if line.gone_at and lives_on:
            return False
        by_base: dict[str | None, list[Checkpoint]] = {}
        for found in undecided:
            by_base.setdefault(found.base, []).append(found)
        try:
            if not own:
                return self._has_no_trace_of_edits(line)
            return all(self._has_no_trace_of(line, base, group) for base, group in by_base.items())
        except NotFetchedError:
            return False

    def is_unlanded(self, tip: str) -> bool:
        """Whether there is no trace of what a commit has added since its line last landed."""
        own = list(chain.from_iterable(self._own.values()))
        landed = [found.tip for found in own if found.landed]
        known = [*self._snapshot.trunk_tips, *self._present.intersection(landed)]
        base = history.merge_base(self._repo, tip, known)
        made = history.commits(self._repo, [tip], known, limit=MOST_COMMITS)
        if not made:  # it is an ancestor of the trunk, so only its verdict tells
            return any(found.verdict for found in own if found.tip == tip and not found.landed)
        if not (base and self._targets):
            return False
        paths = set(history.diff(self._repo, base, tip))
        try:
            return self._has_no_trace(base, [tip], paths, min(commit.time for commit in made))
        except NotFetchedError:
            return False

    def _has_no_trace_of_edits(self, line: Line) -> bool:
        """A line with no commit of its own may still have edits that were carried elsewhere."""
        if not line.tip or line.tip not in self._present:
            return False
        if not history.is_ancestor(self._repo, line.tip, list(self._targets)):
            return False  # it stood on someone else's work
        paths = dead_end_lines.files_modified(self._store, line.id)
        began = int(datetime.fromisoformat(line.created_at).timestamp())
        return not self._later_commits(line.tip, paths, began)

    def _has_no_trace_of(self, line: Line, base: str | None, group: list[Checkpoint]) -> bool:
        if not (base and base in self._present):
            return False
        changes = checkpoints.changes(self._store, [found.id for found in group])
        paths: set[str] = set().union(*changes.values())
        began = min(found.time for found in group)
        tips = [found.tip for found in group if changes[found.id]]
        # It may have been squashed into a release branch, of which only the tag is left.
        tags = history.refs_containing(self._repo, base, _TAGS).values() if line.gone_at else ()
        if not self._present.issuperset(tips):  # they were pruned, and only their paths are known
            return not self._later_commits(base, paths, began, tags)
        return self._has_no_trace(base, tips, paths, began, tags)

    def _has_no_trace(
        self, base: str, tips: list[str], paths: set[str], began: int, tags: Iterable[str] = ()
    ) -> bool:
        later = self._later_commits(base, paths, began, tags)
        if len(later) > _MOST_SUSPECTS:
            return False
        hunks = patches.between(self._repo, [(base, oid) for oid in (*tips, *later)], paths)
        # What another line's landing did to a place is that line's work, and not an edit of this.
        explained = checkpoints.landed_at(self._store, later)
        for tip in tips:
            work = hunks[base, tip]
            if later and not work:  # a partial clone lacks the content
                return False
            for oid, parent in later.items():
                before = hunks[base, parent] if parent in later else []
                if likeness.has_a_trace(work, hunks[base, oid]):
                    return False
                if oid not in explained and likeness.rewrites(work, before, hunks[base, oid]):
                    return False
        return not (tips and self._has_text_elsewhere(base, hunks[base, tips[-1]], began))

    def _later_commits(
        self, base: str, paths: Collection[str], began: int, tags: Iterable[str] = ()
    ) -> dict[str, str]:
        since = max(began - _CLOCK_SKEW_SECONDS, 0)
        return history.changing(
            self._repo, [*self._targets, *tags], base, paths, since=since, limit=_MOST_SUSPECTS + 1
        )

    def _has_text_elsewhere(self, base: str, work: Sequence[Passage], began: int) -> bool:
        """A review may have moved the work to another file."""
        added = sorted({text for _, text in +patches.total(work)}, key=lambda t: (-len(t), t))
        sample = added[:_MOST_SEARCHED_LINES]
        for tip, committed in self._targets.items():
            if not sample or tip == base or committed < began - _CLOCK_SKEW_SECONDS:
                continue
            found = objects.count_lines(self._repo, tip, sample)
            if 2 * len(found) >= len(sample):
                gained = found - objects.count_lines(self._repo, base, sample)
                if 2 * len(gained) >= len(sample):
                    return True
        return False
