"""Where transcripts are, and which of them are about this repository."""

import hashlib
import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from git_mem.adoption.snapshot import DETACHED
from git_mem.capture.in_hook.payloads import Json, string
from git_mem.errors import InputError
from git_mem.git import gitdir, history
from git_mem.git.gitdir import GitDir
from git_mem.git.repository import Repository
from git_mem.paths import real_path
from git_mem.store.projects import normalise_name
from git_mem.workspace import Workspace

_AGENT_WORKTREES = os.path.join(os.sep, ".claude", "worktrees", "")


def files(path: str | None, usual: Mapping[str, str]) -> list[Path]:
    """The transcripts at `path`, or else in the `usual` folders, each of which has a glob."""
    if path is None:
        found: list[Path] = []
        for folder, pattern in usual.items():
            found += Path(folder).glob(pattern)
    elif os.path.isdir(path):
        found = [*Path(path).glob("**/*.jsonl"), *Path(path).glob("**/session-*.json")]
    elif os.path.exists(path):
        return [Path(path)]
    else:
        raise InputError(f"there is no {path}; name a transcript, or a folder of them")
    return sorted(file for file in found if file.is_file())


class Locator:
    """Tells in which of this repository's worktrees, present or past, an event took place."""

    def __init__(self, workspace: Workspace, *, were_chosen: bool) -> None:
        """With `were_chosen`, a transcript that names no folder is taken to be from this one."""
        self._repo = workspace.repo
        self._were_chosen = were_chosen
        self._main = workspace.clone.folder
        self._names = {workspace.project.name, normalise_name(os.path.basename(self._main))}
        self.root_of = cache(self._root_of)
        self._checkouts = cache(self._checkouts_in)

    def folder(self, file: Path, event: Json) -> str:
        """Where the agent was; empty if that cannot be told."""
        folder = string(event, "cwd") or gitdir.read(str(file.parent.parent), ".project_root")
        if folder:
            return folder
        for root in (self._main, self._repo.root):
            if hashlib.sha256(os.fsencode(root)).hexdigest() == event.get("root_hash"):
                return root
        if file.parent.name == "chats":
            if normalise_name(file.parent.parent.name) in self._names:
                return self._main
        elif self._were_chosen:
            return self._repo.root
        return ""

    def branch_at(self, root: str, seconds: float) -> str:
        """What the worktree had checked out then; empty if git no longer knows."""
        earlier = [name for since, name in self._checkouts(root) if since <= seconds]
        if not earlier:
            return ""
        return DETACHED if gitdir.is_object_id(earlier[-1]) else earlier[-1]

    def _checkouts_in(self, root: str) -> list[tuple[int, str]]:
        tree = GitDir.around(root)
        if tree is None or tree.root != root:
            return []
        return history.checkouts(Repository(root, tree.git_dir, tree.common_dir))

    def may_be_in_another(self, path: str) -> bool:
        """Whether it is in another repository, or in a lost folder that may have been one."""
        if not os.path.isabs(path) or self.root_of(path):
            return False
        return GitDir.around(path) is not None or _is_lost_in_a_home(path)

    def _root_of(self, folder: str) -> str | None:
        if not os.path.isabs(folder) or "\0" in folder:
            return None
        tree = GitDir.around(folder)
        real = real_path(folder)
        root: str | None
        if tree and tree.common_dir == self._repo.common_dir:
            root = tree.root
        elif tree and os.path.exists(folder):  # it is in another repository
            return None
        else:
            root = self._former_root(real)
        if root and real.startswith(root + _AGENT_WORKTREES):
            name = real.removeprefix(root + _AGENT_WORKTREES).split(os.sep)[0]
            return root + _AGENT_WORKTREES + name
        return root

    def _former_root(self, folder: str) -> str | None:
        """A folder that is gone, or is on another machine, is known only by its name."""
        for path in (Path(folder), *Path(folder).parents):
            if not os.path.exists(path) and normalise_name(path.name) in self._names:
                return str(path)
        return None


def _is_lost_in_a_home(path: str) -> bool:
    """Hidden folders there are tools' own, as for plans and caches."""
    parts = Path(os.path.normpath(path)).parts[1:]
    is_in_a_home = parts[:1] in (("Users",), ("home",), ("root",))
    is_hidden = any(part.startswith(".") for part in parts)
    return is_in_a_home and not is_hidden and not os.path.exists(os.path.dirname(path))


def conventional_branch(root: str) -> str | None:
    """The branch of one of Claude Code's own worktrees, which a transcript may get wrong."""
    if _AGENT_WORKTREES not in root:
        return None
    return f"worktree-{os.path.basename(root)}"
