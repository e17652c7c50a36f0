"""Whether the work behind a memory is on one of the remote's branches, or in a request there."""

from collections.abc import Iterable, Mapping
from functools import cached_property

from git_mem.adoption.snapshot import RefSnapshot, branch_of_remote_ref, upstream
from git_mem.git import history, hosts
from git_mem.git.gitdir import is_object_id
from git_mem.git.repository import HEADS, REMOTES
from git_mem.git.transport import Remote
from git_mem.store.lines import Line

_RECENT_MOVES = 200


class RemoteBranches:
    def __init__(self, remote: Remote, snapshot: RefSnapshot, listed: Mapping[str, str]) -> None:
        self._remote = remote
        self._cache = remote.cache
        self._snapshot = snapshot
        self._listed = listed
        self.boundaries = snapshot.boundaries  # of a shallow clone
        self._is_held: dict[str, bool] = {}

    def look_up(self, oids: Iterable[str]) -> None:
        """Ask git about many commits at once, before `holds` is asked about each."""
        asked = {oid for oid in oids if oid not in self._is_held}
        if not asked:
            return
        here = self._cache.holds(filter(is_object_id, asked))
        lacking = here & history.reachable(self._cache, here, self._tips.values())
        if lacking and self._requests:
            lacking &= history.reachable(self._cache, lacking, self._requests)
        self._is_held |= {oid: oid in here and oid not in lacking for oid in asked}

    def holds(self, oid: str) -> bool:
        self.look_up([oid])
        return self._is_held[oid]

    def has_branch(self, name: str) -> bool:
        """By its name alone, which may have been used again."""
        return HEADS + name in self._listed or name in self._tracked

    def name_at(self, tip: str) -> str | None:
        """That of a branch at this very commit, which this clone need not have."""
        for ref, oid in self._listed.items():
            if oid == tip and ref.startswith(HEADS) and ref != HEADS + self._snapshot.trunk:
                return ref.removeprefix(HEADS)
        return None

    def name_of(self, line: Line) -> str | None:
        """What the remote calls a line's branch, if it seems to have one."""
        followed = branch_of_remote_ref(upstream(self._remote.settings, line.name) or "")
        at_its_tip = [name for name, tip in self._tips.items() if tip == line.tip]
        for name in (line.name, *at_its_tip, followed):
            if name != self._snapshot.trunk and self.has_branch(name):
                return name
        return None

    def was_pushed_from_here(self, line: Line, name: str, tips: set[str]) -> bool:
        """Whether this clone pushed any of `tips`, and did not only check a teammate's out."""
        tracking = [ref for ref in self._snapshot.remote_tips if branch_of_remote_ref(ref) == name]
        logs = dict.fromkeys(tracking, "update by push")
        # Git logs no push of a branch that the clone does not fetch.
        for ref, deed in (logs or {HEADS + line.name: "commit"}).items():
            for oid, reason in history.reflog(self._cache, ref, _RECENT_MOVES):
                if oid in tips and reason.startswith(deed):
                    return True
        return False

    @cached_property
    def _tips(self) -> dict[str, str]:
        """By name. For a branch that has moved on, the commit that was last fetched of it."""
        heads = {r.removeprefix(HEADS): t for r, t in self._listed.items() if r.startswith(HEADS)}
        here = self._cache.holds(heads.values())
        tips = dict(self._tracked)
        for name, tip in heads.items():
            fetched = self._snapshot.refs.get(f"{REMOTES}{self._remote.name}/{name}")
            if tip in here or fetched:
                tips[name] = tip if tip in here else fetched or ""
        return tips

    @cached_property
    def _tracked(self) -> dict[str, str]:
        """A remote that is only for memories goes by what the code's remotes hold."""
        snapshot = self._snapshot
        if HEADS + snapshot.trunk in self._listed:
            return {}
        with_the_trunk = {_remote_of(ref) for ref in snapshot.trunk_refs if ref.startswith(REMOTES)}
        tips = {}
        for ref, tip in snapshot.remote_tips.items():
            if _remote_of(ref) in with_the_trunk:
                tips[branch_of_remote_ref(ref)] = tip
        return tips

    @cached_property
    def _requests(self) -> set[str]:
        """A fork's branch is on the remote only as the head of its request."""
        folders = tuple(pattern.removesuffix("*") for pattern in hosts.EVERY_REQUEST)
        return self._cache.holds(t for ref, t in self._listed.items() if ref.startswith(folders))


def _remote_of(ref: str) -> str:
    return ref.removeprefix(REMOTES).partition("/")[0]
