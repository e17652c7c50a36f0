"""Gathering from git and the store what `landing` needs to judge checkpoints against a history."""

from collections.abc import Collection, Sequence

from git_mem.adoption import landing
from git_mem.adoption.landing import Work
from git_mem.adoption.steps import History, Step
from git_mem.git import trees
from git_mem.git.history import Commit
from git_mem.store import checkpoints
from git_mem.store.checkpoints import Checkpoint, Verdict
from git_mem.workspace import Workspace


class Trial:
    def __init__(
        self, workspace: Workspace, history: History, accused: Sequence[Checkpoint]
    ) -> None:
        self._workspace, self._history = workspace, history
        self.works = _works(workspace, accused)
        paths = {path for work in self.works for path in work.changes}
        self._starts = [self._start(chain, paths) for chain in history.chains]

    def verdict(
        self, work: Work, so_far: Verdict | None = None, no_ops: Collection[tuple[str, str]] = ()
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

    def _start(self, chain: Sequence[Step], paths: set[str]) -> dict[str, str]:
        """The entries of `paths` just before a chain. Its own changes tell most of them."""
        start: dict[str, str] = {}
        for step in chain:
            for path in step.commit.changes.keys() & paths:
                start.setdefault(path, step.commit.changes[path][0])
        # Any step has the rest, but a treeless clone holds only the trees of those with changes.
        if witness := next((step.commit.oid for step in chain if step.commit.changes), None):
            start |= trees.entries(self._workspace.repo, witness, paths - start.keys())
        return start


def written(history: History) -> set[tuple[str, str]]:
    """Each (path, entry) that a history's steps write."""
    return {(path, new) for step in history.steps for path, (_, new) in step.commit.changes.items()}


def _works(workspace: Workspace, accused: Sequence[Checkpoint]) -> list[Work]:
    store = workspace.store
    changes = checkpoints.changes(store, [found.id for found in accused])
    empty = checkpoints.changing_nothing(store, {found.line_id for found in accused})
    return [
        Work(
            found,
            changes[found.id],
            frozenset(
                later.tip
                for later in empty
                if (later.line_id, later.base) == (found.line_id, found.base)
                and later.seq > found.seq
            ),
        )
        for found in accused
    ]
