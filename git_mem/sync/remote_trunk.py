"""Whether the work behind a memory is on the remote's trunk, so that the memory may follow."""

from collections.abc import Iterable, Mapping
from functools import cached_property

from git_mem.adoption.snapshot import RefSnapshot
from git_mem.git import history, objects
from git_mem.git.gitdir import is_object_id
from git_mem.git.history import Changes
from git_mem.git.object_cache import ObjectCache
from git_mem.git.repository import HEADS, REMOTES
from git_mem.model import Adoption


class RemoteTrunk:
    def __init__(
        self, cache: ObjectCache, snapshot: RefSnapshot, remote: str, listed: Mapping[str, str]
    ) -> None:
        self._cache = cache
        self._snapshot = snapshot
        self._remote = remote
        self._listed = listed
        self._is_held: dict[str, bool] = {}

    def look_up(self, oids: Iterable[str | None]) -> None:
        """Ask git about many commits at once, before `holds` is asked about each."""
        asked = {oid for oid in oids if oid and oid not in self._is_held}
        if not asked:
            return
        here = self._cache.holds(filter(is_object_id, asked))
        published = here - history.reachable(self._cache, here, self._tips)
        self._is_held |= {oid: oid in published for oid in asked}

    def holds(self, oid: str) -> bool:
        self.look_up([oid])
        return self._is_held[oid]

    def holds_merge(self, why: Adoption) -> bool:
        """An adoption by hand or by import names no merge, so any unpushed commit may be it."""
        merge = why.commit or self._snapshot.refs.get(HEADS + self._snapshot.trunk)
        return merge is None or self.holds(merge)

    def has_touched(self, changes: Changes) -> bool:
        """Whether any of these files has changed there, as some must have if they were merged."""
        for tip in self._tips:
            tree = objects.entries(self._cache, tip, set(changes))
            for path, (before, _) in changes.items():
                if tree.get(path, "") != before:
                    return True
        return False

    @cached_property
    def _tips(self) -> list[str]:
        snapshot = self._snapshot
        tip = self._listed.get(HEADS + snapshot.trunk)
        if not tip:
            # A remote that is only for memories goes by what the code's remote holds.
            tracking = [ref for ref in snapshot.trunk_refs if ref.startswith(REMOTES)]
        elif self._cache.holds([tip]):
            return [tip]
        else:
            tracking = [f"{REMOTES}{self._remote}/{snapshot.trunk}"]
        return [snapshot.refs[ref] for ref in tracking if ref in snapshot.refs]
