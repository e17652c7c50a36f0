"""Telling this project's writers from those of other projects that use the same remote.

Each writer says what it knows of its project in the message of its ref's latest commit. No one
fact would do: forks differ in address, and a shallow clone does not have the first commit.
"""

import re
from collections.abc import Iterator, Mapping, Sequence

from git_mem.adoption.snapshot import RefSnapshot
from git_mem.frozen import Frozen, replace
from git_mem.git import history, objects, remotes
from git_mem.git.object_cache import ObjectCache, TreeEntry
from git_mem.git.repository import HEADS, REMOTES
from git_mem.store import projects
from git_mem.store.remote_state import RemoteState
from git_mem.store.validation import digest
from git_mem.sync import ref_format
from git_mem.text import storable
from git_mem.workspace import Workspace

_COMMITS_AT_ONCE = 10  # each may be as large as a file
_TRAILER = re.compile(r"^Project-([A-Z][a-z]+): ([0-9a-f]{32,64})$", re.MULTILINE)
_COMMIT_FIELD = re.compile(rb'"commit": ?"([0-9a-f]{40,64})"')


class ProjectIdentity(Frozen, kw_only=True):
    """What a writer knows of its project. All but the commits are digests."""

    name: str
    label: str | None = None  # mem.syncName
    root: str | None = None  # the trunk's first commit, by first parents
    commit: str | None = None  # a recent commit of the trunk
    homes: frozenset[str] = frozenset()  # remotes that hold the trunk

    def is_as_good_as(self, newer: "ProjectIdentity") -> bool:
        return (self.label, self.root) == (newer.label, newer.root)

    def as_trailers(self) -> str:
        known = [("Name", self.name), ("Label", self.label), ("Root", self.root)]
        known += [("Commit", self.commit), *(("Home", home) for home in sorted(self.homes))]
        return "".join(f"Project-{field}: {value}\n" for field, value in known if value)


def declared_at(cache: ObjectCache, tips: Sequence[str]) -> Iterator[ProjectIdentity | None]:
    """None for a ref that the first release wrote. Check the commits' sizes first."""
    for start in range(0, len(tips), _COMMITS_AT_ONCE):
        yield from map(_declared, objects.contents(cache, tips[start : start + _COMMITS_AT_ONCE]))


def _declared(commit: bytes | None) -> ProjectIdentity | None:
    trailers = _TRAILER.findall((commit or b"").decode(errors="replace"))
    values = dict(trailers)
    if "Name" not in values:
        return None
    return ProjectIdentity(
        name=values["Name"],
        label=values.get("Label"),
        root=values.get("Root"),
        commit=values.get("Commit"),
        homes=frozenset(value for field, value in trailers if field == "Home"),
    )


class Membership:
    """Decides which refs on one remote belong to this project."""

    def __init__(
        self,
        workspace: Workspace,
        remote_state: RemoteState,
        cache: ObjectCache,
        snapshot: RefSnapshot,
        listed: Mapping[str, str],
    ) -> None:
        self._cache = cache
        self._neighbours = remote_state.refs_written_for_other_projects()
        self._own_ref = ref_format.own_ref(workspace)
        self._tips = _trunk_tips(cache, snapshot)
        self.identity = _identity(workspace, cache, snapshot, self._tips, listed)

    def strangers(self, tips: Mapping[str, str]) -> set[str]:
        """Those of these refs that are other projects'. Each must be a well-formed writer's."""
        declared = dict(zip(tips, declared_at(self._cache, list(tips.values())), strict=True))
        named = {ref: theirs for ref, theirs in declared.items() if theirs}
        self._learn_root(named)
        found = set()
        for ref, theirs in named.items():
            if ref != self._own_ref and not self._is_same(theirs, ref in self._neighbours):
                found.add(ref)
        # A ref that names no project is taken on trust, unless the remote is known to be shared.
        if found or self._neighbours:
            for ref in tips.keys() - named.keys() - {self._own_ref}:
                if not self._names_a_commit_of_ours(
                    ref_format.record_files(self._cache, tips[ref])
                ):
                    found.add(ref)
        return found

    def _learn_root(self, named: Mapping[str, ProjectIdentity]) -> None:
        """A shallow clone takes it from a writer that is surely a teammate, and passes it on."""
        for ref, theirs in named.items():
            if self.identity.root:
                return
            if theirs.root and (ref == self._own_ref or self._shares_home_or_history(theirs)):
                self.identity = replace(self.identity, root=theirs.root)

    def _is_same(self, theirs: ProjectIdentity, is_neighbour: bool) -> bool:
        ours = self.identity
        if ours.label or theirs.label:
            return ours.label == theirs.label
        if ours.homes & theirs.homes:
            return True
        if is_neighbour:
            return False
        if ours.root and theirs.root:
            return ours.root == theirs.root
        return ours.name == theirs.name or self._shares_home_or_history(theirs)

    def _shares_home_or_history(self, theirs: ProjectIdentity) -> bool:
        if self.identity.homes & theirs.homes:
            return True
        return theirs.commit is not None and self._has_any([theirs.commit])

    def _names_a_commit_of_ours(self, files: Sequence[TreeEntry]) -> bool:
        for _, content in ref_format.read(self._cache, files):
            if self._has_any([oid.decode() for oid in set(_COMMIT_FIELD.findall(content))]):
                return True
        return False

    def _has_any(self, oids: Sequence[str]) -> bool:
        """On the trunk: having fetched another project's branch does not make this that project."""
        headers = objects.headers(self._cache, oids)
        here = {oid for oid, (kind, _) in headers.items() if kind == "commit"}
        return bool(here and here - history.reachable(self._cache, here, self._tips))


def _trunk_tips(cache: ObjectCache, snapshot: RefSnapshot) -> list[str]:
    """Remote-tracking ones first, and none that has nothing in common with the local trunk."""
    tips = list(dict.fromkeys(snapshot.refs[ref] for ref in snapshot.trunk_refs))
    local = snapshot.refs.get(HEADS + snapshot.trunk)
    if local is None:
        return tips
    return [tip for tip in tips if tip == local or history.merge_base(cache, tip, [local])]


def _identity(
    workspace: Workspace,
    cache: ObjectCache,
    snapshot: RefSnapshot,
    tips: Sequence[str],
    listed: Mapping[str, str],
) -> ProjectIdentity:
    homes = set()
    for ref in snapshot.trunk_refs:
        if ref.startswith(REMOTES) and snapshot.refs[ref] in tips:
            address = _address(workspace, ref.removeprefix(REMOTES), snapshot.trunk)
            if address:
                homes.add(_digest(f"{address} {snapshot.trunk}"))
    # However each writer spells its address, the remote that is being synced with is the same.
    there = listed.get(HEADS + snapshot.trunk)
    if there and cache.holds([there]) and history.merge_base(cache, there, tips):
        homes.add(_digest(f"here {snapshot.trunk}"))
    label = workspace.settings.text("syncName")
    last_part = re.split(r"[/\\]", snapshot.remote or workspace.project.name)[-1]
    return ProjectIdentity(
        name=_digest(projects.normalise_name(last_part.removesuffix(".git"))),
        label=_digest(label) if label else None,
        root=_root(cache, tips[0]) if tips else None,
        commit=tips[0] if tips else None,
        homes=frozenset(homes),
    )


def _address(workspace: Workspace, tracking: str, trunk: str) -> str | None:
    urls = workspace.settings.git.get(f"remote.{tracking.removesuffix(f'/{trunk}')}.url")
    return remotes.normalise(urls[0], workspace.repo.root) if urls else None


def _root(cache: ObjectCache, tip: str) -> str | None:
    """None where the history is cut off. The commit itself says whether it had a parent."""
    oldest = cache.git("rev-list", "--first-parent", "--max-parents=0", tip, "--")
    (content,) = objects.contents(cache, [oldest])
    header = (content or b"").partition(b"\n\n")[0]
    return None if b"\nparent " in header else oldest


def _digest(text: str) -> str:
    return digest(storable(text))
