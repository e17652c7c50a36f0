"""How much one reconcile may do, and the record of what it left for a later one."""

from __future__ import annotations

import json
import time

from git_mem.store import reconcile_state
from git_mem.workspace import Workspace

# Even where git starts quickly, nobody should wait for it to start hundreds of times.
_MOST_REFS = 20


class Budget:
    """`thorough` work is the worker's, or was asked for: only its hold on the lock is limited."""

    def __init__(self, seconds: float, *, thorough: bool) -> None:
        self.thorough = thorough
        self._deadline = time.monotonic() + seconds
        self._refs = 0

    def is_spent(self) -> bool:
        return time.monotonic() > self._deadline

    def take_ref(self) -> bool:
        """Whether one more ref may be followed. The first always may, so that work advances."""
        self._refs += 1
        if self._refs == 1:
            return True
        return not self.is_spent() and (self.thorough or self._refs <= _MOST_REFS)


class Postponed:
    """A clone's unfinished work, besides the checkpoints in its backlog."""

    def __init__(self) -> None:
        self.refs: dict[str, str] = {}  # each that has moved and was not followed, with its tip
        self.refs_since = ""  # the snapshot from before the first of them moved
        self.trunk_since = ""  # the snapshot from before a move of the trunk that was not read
        self.commits: list[str] = []  # the trunk's that have no memory yet, oldest first

    def __bool__(self) -> bool:
        return bool(self.refs or self.trunk_since or self.commits)

    @classmethod
    def load(cls, workspace: Workspace) -> Postponed:
        postponed = cls()
        try:
            stored = json.loads(reconcile_state.postponed(workspace.store, workspace.clone.id))
        except ValueError:
            return postponed
        match stored:
            case {
                "refs": dict(refs),
                "refs_since": str(refs_since),
                "trunk_since": str(trunk_since),
                "commits": list(commits),
            }:
                postponed.refs = refs
                postponed.refs_since = refs_since
                postponed.trunk_since = trunk_since
                postponed.commits = commits
        return postponed

    def save(self, workspace: Workspace) -> None:
        stored = {
            "refs": self.refs,
            "refs_since": self.refs_since,
            "trunk_since": self.trunk_since,
            "commits": self.commits,
        }
        text = json.dumps(stored) if self else None
        reconcile_state.set_postponed(workspace.store, workspace.clone.id, text)
