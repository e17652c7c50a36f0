"""One look at a repository: its refs, its trunk, and which line each branch is marked as."""

from __future__ import annotations

import json
from dataclasses import dataclass

from git_mem.adoption import markers
from git_mem.config import Settings
from git_mem.git import remotes
from git_mem.git.repository import HEADS, REMOTES, Repository
from git_mem.text import storable
from git_mem.workspace import FIRST_BRANCH_KEY

DETACHED = "HEAD"  # stands for a detached worktree's branch, which git will not let one be called


@dataclass(frozen=True)
class RefSnapshot:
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
    def load(cls, text: str) -> RefSnapshot:
        return cls(**json.loads(text))

    def dump(self) -> str:
        return json.dumps(vars(self), sort_keys=True)

    @property
    def trunk_tips(self) -> list[str]:
        return list(dict.fromkeys(self.refs[ref] for ref in self.trunk_refs if ref in self.refs))

    @property
    def branches(self) -> dict[str, str]:
        """The tip of each local branch but the trunk."""
        local = {r.removeprefix(HEADS): oid for r, oid in self.refs.items() if r.startswith(HEADS)}
        return {name: oid for name, oid in local.items() if name != self.trunk}

    def tip(self, repo: Repository, branch: str | None) -> str | None:
        """The commit of a branch or, for None, of a detached HEAD."""
        return self.refs.get(HEADS + branch) if branch else repo.resolve()


def upstream(settings: Settings, branch: str) -> str | None:
    """The remote-tracking ref that a branch is set to follow."""
    remote, merge = (settings.get(f"branch.{branch}.{key}") for key in ("remote", "merge"))
    return f"{REMOTES}{remote}/{merge.removeprefix(HEADS)}" if remote and merge else None


def branch_of_remote_ref(ref: str) -> str:
    return ref.removeprefix(REMOTES).partition("/")[2]


def _trunk(settings: Settings, refs: dict[str, str]) -> str | None:
    names = remotes.names(settings)
    if chosen := storable(settings.text("trunk")).strip().removeprefix(HEADS):
        remote, _, rest = chosen.partition("/")
        return rest if remote in names and HEADS + chosen not in refs else chosen
    if names and (default := refs.get(f"{REMOTES}{names[0]}/HEAD", "")).startswith(REMOTES):
        return default.removeprefix(f"{REMOTES}{names[0]}/")
    for prefix in (HEADS, *(f"{REMOTES}{name}/" for name in names[:1])):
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

    if renamed := history.renamed_from(repo, first):
        repo.configure(FIRST_BRANCH_KEY, renamed)  # the reflog will expire
    return renamed or first


def _trunk_refs(settings: Settings, trunk: str) -> list[str]:
    """A deploy target's or a colleague's branch of the same name is not the trunk."""
    trusted = [*remotes.names(settings)[:1], "upstream"]
    tracking = [upstream(settings, trunk), *(f"{REMOTES}{name}/{trunk}" for name in trusted)]
    return [*dict.fromkeys(filter(None, tracking)), HEADS + trunk]
