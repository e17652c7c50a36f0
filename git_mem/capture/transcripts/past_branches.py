"""Which branch a worktree was on, at some moment of a past conversation.

A transcript names at most one branch at a time: that of the folder where its conversation was.
Claude Code gives a subagent its parent's, and Codex gives every turn that of the first.
"""

from functools import cache

from git_mem.adoption.snapshot import DETACHED
from git_mem.capture.in_hook.payloads import Json, string
from git_mem.capture.transcripts.locate import Locator
from git_mem.frozen import Frozen
from git_mem.git import gitdir, history
from git_mem.git.gitdir import GitDir
from git_mem.git.repository import Repository
from git_mem.text import storable


class _Naming(Frozen):
    """Where and when a transcript began to name a branch."""

    branch: str
    root: str | None
    at: int


class PastBranches:
    def __init__(self, locator: Locator, trunk: str) -> None:
        self._locator = locator
        self._trunk = trunk
        self._namings: dict[tuple[str, str], _Naming] = {}
        self._checkouts = cache(_checkouts)

    def of(self, event: Json, root: str, at: float) -> str | None:
        """None if it was detached, or cannot be told. Give it a transcript's events in order."""
        naming = self._naming(event, at)
        named = naming.branch if naming.root == root else ""
        checkouts = self._checkouts(root)
        earlier = [(since, name) for since, name in checkouts if since <= at]
        logged = earlier[-1][1] if earlier else ""
        if earlier and earlier[-1][0] >= naming.at:
            named = ""  # it has switched since
        if not self._locator.is_linked(root):
            branch = named or logged or self._trunk
        elif named and named != self._trunk and not event.get("agent_id"):
            branch = named
        else:
            first = checkouts[0][1] if checkouts else ""
            branch = logged or first or self._locator.last_branch(root)
            branch = branch or (named if named != self._trunk else "")
        is_detached = branch in ("", DETACHED) or gitdir.is_object_id(branch)
        return None if is_detached else storable(self._locator.spelling(branch))

    def _naming(self, event: Json, at: float) -> _Naming:
        agent = (string(event, "session_id"), string(event, "agent_id"))
        branch = self._locator.spelling(string(event, "branch"))
        last = self._namings.get(agent)
        if last is None or last.branch != branch or at < last.at:
            root = self._locator.root_of(string(event, "cwd"))
            last = self._namings[agent] = _Naming(branch, root, int(at))
        return last


def _checkouts(root: str) -> list[tuple[int, str]]:
    tree = GitDir.around(root)
    if tree is None or tree.root != root:
        return []
    return history.checkouts(Repository(root, tree.git_dir, tree.common_dir))
