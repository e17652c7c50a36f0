"""One look at a repository: its refs, its trunk, and which line each branch is marked as."""

from __future__ import annotations

import json
from typing import NamedTuple

from git_mem.adoption import markers
from git_mem.config import Settings
from git_mem.git import remotes
from git_mem.git.gitdir import is_object_id
from git_mem.git.repository import HEADS, REMOTES, Repository
from git_mem.text import storable
from git_mem.workspace import FIRST_BRANCH_KEY

DETACHED = "HEAD"  # stands for a detached worktree's branch, which git will not let one be called


class RefSnapshot(NamedTuple):
    refs: dict[str, str]
    trunk: str
    trunk_refs: list[str]  # remote-tracking ones first
    markers: dict[str, str]
    remote: str | None

    @classmethod
    def of(cls, repo: Repository, settings: Settings, refs: dict[str, str]) -> RefSnapshot:
        trunk = (
            _trunk(settings, refs) or _first_branch(repo, settings, refs) or repo.branch() or "main"
        )
        return cls(
            refs={name: oid for name, oid in refs.items() if not oid.startswith("refs/")},
            trunk=trunk,
            trunk_refs=[ref for ref in _trunk_refs(settings, trunk) if ref in refs],
            markers=markers.of_branches(settings),
            remote=remotes.address(settings, repo.root),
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
            )
        except (ValueError, KeyError, TypeError):
            return None
        return snapshot if snapshot._is_well_formed() else None

    def dump(self) -> str:
        stored = {
            "refs": self.refs,
            "trunk": self.trunk,
            "trunk_refs": self.trunk_refs,
            "markers": self.markers,
            "remote": self.remote,
        }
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


def _trunk(settings: Settings, refs: dict[str, str]) -> str | None:
    names = remotes.names(settings)
    chosen = storable(settings.text("trunk")).strip().removeprefix(HEADS)
    if chosen:
        remote, _, rest = chosen.partition("/")
        if remote in names and HEADS + chosen not in refs:
            return rest
        return chosen
    prefixes = [HEADS]
    if names:
        remote_prefix = f"{REMOTES}{names[0]}/"
        default = refs.get(remote_prefix + "HEAD", "")
        if default.startswith(REMOTES):
            return default.removeprefix(remote_prefix)
        prefixes.append(remote_prefix)
    for prefix in prefixes:
        for usual in ("main", "master"):
            if prefix + usual in refs:
                return usual
    return None


def _first_branch(repo: Repository, settings: Settings, refs: dict[str, str]) -> str | None:
    """The branch that was current at `init`, under the name that it has now."""
    first = settings.get(FIRST_BRANCH_KEY)
    if not first or not refs or HEADS + first in refs:
        return first
    from git_mem.git import history

    renamed = history.renamed_from(repo, first)
    if renamed:
        repo.configure(FIRST_BRANCH_KEY, renamed)  # the reflog will expire
    return renamed or first


def _trunk_refs(settings: Settings, trunk: str) -> list[str]:
    """A deploy target's or a colleague's branch of the same name is not the trunk."""
    trusted = [*remotes.names(settings)[:1], "upstream"]
    refs = [f"{REMOTES}{name}/{trunk}" for name in trusted]
    followed = upstream(settings, trunk)
    if followed:
        refs.insert(0, followed)
    return [*dict.fromkeys(refs), HEADS + trunk]
