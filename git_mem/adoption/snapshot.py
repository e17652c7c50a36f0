"""One look at a repository: its refs, its trunk, and which line each branch is marked as."""

from __future__ import annotations

import json

from git_mem.adoption import markers
from git_mem.config import Settings
from git_mem.frozen import Frozen, replace
from git_mem.git import gitdir, remotes
from git_mem.git.gitdir import is_object_id
from git_mem.git.repository import HEADS, REMOTES, Repository
from git_mem.paths import spelled_as
from git_mem.store import reconcile_state
from git_mem.store.database import Store
from git_mem.text import storable
from git_mem.workspace import FIRST_BRANCH_KEY

DETACHED = "HEAD"  # stands for a detached worktree's branch, which git will not let one be called
USUAL_NAMES = ("main", "master")
# On a branch: the trunk's name in the rules, which this branch stands for since a rename.
STAND_IN_KEY = ".gitmemtrunk"
# On a remote: what its default branch was renamed to, for as long as git's own HEAD dangles.
HOST_DEFAULT_KEY = ".gitmemdefault"


class RefSnapshot(Frozen):
    refs: dict[str, str]
    trunk: str
    trunk_refs: list[str]  # remote-tracking ones first
    markers: dict[str, str]
    remote: str | None
    boundaries: tuple[str, ...] = ()  # a shallow clone's commits whose parents it lacks

    @classmethod
    def of(cls, repo: Repository, settings: Settings, refs: dict[str, str]) -> RefSnapshot:
        trunk, stands_for = _trunk(repo, settings, refs)
        return cls(
            refs={name: oid for name, oid in refs.items() if not oid.startswith("refs/")},
            trunk=trunk,
            trunk_refs=_trunk_refs(settings, refs, trunk, stands_for),
            markers=markers.of_branches(settings),
            remote=remotes.address(settings, repo.root),
            boundaries=tuple(gitdir.read(repo.common_dir, "shallow").split()),
        )

    @classmethod
    def load(cls, text: str) -> RefSnapshot | None:
        """What `dump` wrote; None if `text` is anything else."""
        try:
            stored = json.loads(text)
            snapshot = cls(
                refs=stored["refs"],
                trunk=stored["trunk"],
                trunk_refs=stored["trunk_refs"],
                markers=stored["markers"],
                remote=stored["remote"],
                boundaries=tuple(stored.get("boundaries", ())),
            )
        except (ValueError, KeyError, TypeError):
            return None
        return snapshot if snapshot._is_well_formed() else None

    @classmethod
    def last_seen(cls, store: Store, clone_id: int) -> RefSnapshot | None:
        """A clone as its last reconcile found it."""
        return cls.load(reconcile_state.seen(store, clone_id) or "")

    def dump(self) -> str:
        stored: dict[str, object] = {
            "refs": self.refs,
            "trunk": self.trunk,
            "trunk_refs": self.trunk_refs,
            "markers": self.markers,
            "remote": self.remote,
        }
        if self.boundaries:
            stored["boundaries"] = self.boundaries
        return json.dumps(stored, sort_keys=True)

    def _is_well_formed(self) -> bool:
        return (
            isinstance(self.refs, dict)
            and all(isinstance(oid, str) and is_object_id(oid) for oid in self.refs.values())
            and isinstance(self.trunk, str)
            and isinstance(self.trunk_refs, list)
            and all(isinstance(ref, str) for ref in self.trunk_refs)
            and isinstance(self.markers, dict)
            and isinstance(self.remote, str | None)
            and all(isinstance(oid, str) for oid in self.boundaries)
        )

    @property
    def trunk_tips(self) -> list[str]:
        return list(dict.fromkeys(self.refs[ref] for ref in self.trunk_refs if ref in self.refs))

    @property
    def branches(self) -> dict[str, str]:
        """The tip of each local branch but the trunk."""
        tips = {}
        for ref, oid in self.refs.items():
            if ref.startswith(HEADS) and ref != HEADS + self.trunk:
                tips[ref.removeprefix(HEADS)] = oid
        return tips

    @property
    def remote_tips(self) -> dict[str, str]:
        """The tip of each remote-tracking ref."""
        return {ref: oid for ref, oid in self.refs.items() if ref.startswith(REMOTES)}

    def differs_only_in_tips(self, other: RefSnapshot) -> bool:
        return self.refs.keys() == other.refs.keys() and replace(self, refs=other.refs) == other

    def marker(self, repo: Repository, branch: str | None) -> str | None:
        """The uid of the line of a branch or, for None, of a detached worktree."""
        return self.markers.get(branch) if branch else markers.of_worktree(repo.git_dir)

    def tip(self, repo: Repository, branch: str | None) -> str | None:
        """The commit of a branch or, for None, of a detached HEAD."""
        return self.refs.get(HEADS + branch) if branch else repo.resolve()


def upstream(settings: Settings, branch: str) -> str | None:
    """The remote-tracking ref that a branch is set to follow."""
    remote = settings.get(f"branch.{branch}.remote")
    merge = settings.get(f"branch.{branch}.merge")
    if not (remote and merge):
        return None
    return f"{REMOTES}{remote}/{merge.removeprefix(HEADS)}"


def branch_of_remote_ref(ref: str) -> str:
    return ref.removeprefix(REMOTES).partition("/")[2]


def default_branch(settings: Settings, refs: dict[str, str], remote: str) -> str | None:
    """A remote's default branch, as far as this clone knows."""
    prefix = f"{REMOTES}{remote}/"
    head = refs.get(prefix + "HEAD", "")
    if head.startswith(REMOTES):
        return head.removeprefix(prefix)
    renamed = storable(settings.get(f"remote.{remote}{HOST_DEFAULT_KEY}") or "")
    return renamed if prefix + renamed in refs else None


def stand_ins(settings: Settings) -> dict[str, str]:
    """The branches that stand for a trunk of another name, and that name."""
    found = {}
    for key, values in settings.git.items():
        if key.endswith(STAND_IN_KEY):
            branch = key.removeprefix("branch.").removesuffix(STAND_IN_KEY)
            found[storable(branch)] = storable(values[-1])
    return found


def _trunk(repo: Repository, settings: Settings, refs: dict[str, str]) -> tuple[str, str]:
    """The trunk's name here, and the one that it stands for. They differ after a rename."""
    named = _named_trunk(settings, refs)
    for branch, name in stand_ins(settings).items():
        if named in (None, name) and HEADS + branch in refs and HEADS + name not in refs:
            return branch, name
    main_remote = [f"{REMOTES}{name}/" for name in remotes.names(settings)[:1]]
    trunk = named or _usual(refs, [HEADS, *main_remote]) or settings.get(FIRST_BRANCH_KEY)
    trunk = trunk or repo.branch() or USUAL_NAMES[0]
    return trunk, trunk


def _named_trunk(settings: Settings, refs: dict[str, str]) -> str | None:
    """What the user, or else the main remote, says that it is."""
    names = remotes.names(settings)
    chosen = storable(settings.text("trunk")).strip().removeprefix(HEADS)
    if chosen:
        chosen = spelled_as(HEADS + chosen, refs).removeprefix(HEADS)
        remote, _, rest = chosen.partition("/")
        if remote in names and HEADS + chosen not in refs:
            return rest
        return chosen
    return default_branch(settings, refs, names[0]) if names else None


def _usual(refs: dict[str, str], prefixes: list[str]) -> str | None:
    for prefix in prefixes:
        for name in USUAL_NAMES:
            if prefix + name in refs:
                return name
    return None


def _trunk_refs(settings: Settings, refs: dict[str, str], trunk: str, stands_for: str) -> list[str]:
    """A deploy target's or a colleague's branch of the same name is not the trunk."""
    wanted = [upstream(settings, trunk) or ""]
    for remote in (*remotes.names(settings)[:1], "upstream"):
        wanted += [f"{REMOTES}{remote}/{trunk}", f"{REMOTES}{remote}/{stands_for}"]
    wanted += [_upstreams_default(settings, refs, stands_for), HEADS + trunk]
    return [ref for ref in dict.fromkeys(wanted) if ref in refs]


def _upstreams_default(settings: Settings, refs: dict[str, str], trunk: str) -> str:
    """A fork's work lands on the default branch of `upstream`, whatever that is called."""
    prefix = f"{REMOTES}upstream/"
    has_namesake = prefix + trunk in refs
    if settings.text("trunk"):
        # The user may have passed over the default branch on purpose.
        forks_default = default_branch(settings, refs, "origin")
        if has_namesake or trunk not in (forks_default, *USUAL_NAMES):
            return ""
    name = default_branch(settings, refs, "upstream")
    if not (name or has_namesake):
        name = _usual(refs, [prefix])
    return prefix + name if name else ""
