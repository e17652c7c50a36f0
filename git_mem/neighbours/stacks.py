"""Where branches part from one another. Checkpoints know that only if a hook saw that commit."""

from collections.abc import Iterable

from git_mem.adoption.snapshot import RefSnapshot
from git_mem.git.history import OFFLINE
from git_mem.git.repository import Repository

_MOST_COMMITS = 5000


class Stacks:
    """Git is asked once, about all of the `tips`."""

    def __init__(self, repo: Repository, snapshot: RefSnapshot, tips: Iterable[str]) -> None:
        self._held: dict[str, set[str]] = {tip: set() for tip in tips}
        asked = [*self._held, *(f"^{tip}" for tip in snapshot.trunk_tips)]
        options = ("--topo-order", "--parents", f"--max-count={_MOST_COMMITS}", "--stdin")
        listing = repo.git("rev-list", *options, stdin="\n".join(asked) + "\n", env=OFFLINE)
        self._order: dict[str, int] = {}  # a commit comes before its parents
        holders = {tip: {tip} for tip in self._held}
        for row in listing.splitlines():
            commit, *parents = row.split()
            self._order[commit] = len(self._order)
            for tip in holders[commit]:
                self._held[tip].add(commit)
            for parent in parents:
                holders.setdefault(parent, set()).update(holders[commit])

    def fork(self, one: str, other: str) -> str | None:
        """The last commit that two tips have in common, unless the trunk has it too."""
        return min(self._held[one] & self._held[other], key=self._order.__getitem__, default=None)
