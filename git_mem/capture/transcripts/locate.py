"""Where transcripts are, and which of them are about this repository."""

import hashlib
import os
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from git_mem.capture.in_hook import step_places, tool_use
from git_mem.capture.in_hook.payloads import Json, mapping, string
from git_mem.capture.in_hook.tool_use import ToolUse
from git_mem.errors import InputError
from git_mem.git import gitdir, worktrees
from git_mem.git.gitdir import HEADS, GitDir
from git_mem.paths import real_path, spelled_as
from git_mem.store import lines
from git_mem.store.projects import normalise_name
from git_mem.workspace import Workspace

# Where tools keep worktrees, as in `.claude/worktrees/NAME` and `.worktrees/NAME`.
_NESTED = r"(?:/\.[^/]+/|/\.)worktrees/[^/]+"
_WITH_PREFIXED_BRANCH = r".*/\.(?:claude|gemini)/worktrees/([^/]+)"
_COMPRESSED = ".zst"


def files(path: str | None, usual: Mapping[str, str]) -> list[Path]:
    """The transcripts at `path`, or else in the `usual` folders, each of which has a glob."""
    if path is None:
        found: list[Path] = []
        for folder, pattern in usual.items():
            found += Path(folder).glob(pattern)
    elif os.path.isdir(path):
        patterns = ("**/*.jsonl", f"**/*.jsonl{_COMPRESSED}", "**/session-*.json")
        found = [file for pattern in patterns for file in Path(path).glob(pattern)]
    elif os.path.exists(path):
        return [Path(path)]
    else:
        raise InputError(f"there is no {path}; name a transcript, or a folder of them")
    return _one_of_each([file for file in found if file.is_file()])


def _one_of_each(found: list[Path]) -> list[Path]:
    """While Codex archives or compresses a rollout, there are two. The fuller one is taken."""
    chosen: dict[str, Path] = {}
    for file in sorted(found, key=lambda file: (file.suffix != _COMPRESSED, file.stat().st_size)):
        name = file.name if re.match(r"rollout-.*[0-9a-f-]{36}", file.name) else str(file)
        chosen[name.removesuffix(_COMPRESSED)] = file
    return sorted(chosen.values())


class Locator:
    """Tells in which of this repository's worktrees, present or past, an event took place."""

    def __init__(self, workspace: Workspace, trunk: str, *, were_chosen: bool) -> None:
        """With `were_chosen`, a transcript that names no folder is taken to be from this one."""
        self._repo = workspace.repo
        self._were_chosen = were_chosen
        self._main = workspace.clone.folder
        self._names = {workspace.project.name, normalise_name(os.path.basename(self._main))}
        # With their last branches. Git goes on listing a deleted one until it is pruned.
        main, *linked = worktrees.listed(self._repo)
        self._linked = {entry.path: entry.branch or "" for entry in linked}
        self._roots = (self._main, self._repo.root, main.path, *self._linked)
        heads = self._repo.git("for-each-ref", "--format=%(refname)", HEADS).splitlines()
        known = [line.name for line in lines.of_project(workspace.store, workspace.project)]
        self._present = [trunk, *(head.removeprefix(HEADS) for head in heads)]
        self._branches = sorted({*known, *self._present} - {trunk})
        self.root_of = cache(self._root_of)
        self._recognise = cache(self._recognise_removed)

    def spelling(self, branch: str) -> str:
        """Transcripts and git's logs have a branch's name as it was typed."""
        return spelled_as(branch, self._present)

    def folder(self, file: Path, event: Json) -> str:
        """Where the agent was; empty if that cannot be told."""
        folder = string(event, "cwd") or gitdir.read(str(file.parent.parent), ".project_root")
        if folder:
            self._recognise(folder, string(event, "branch"))
            return folder
        for root in self._roots:
            if hashlib.sha256(os.fsencode(root)).hexdigest() == event.get("root_hash"):
                return root
        if file.parent.name == "chats":
            if normalise_name(file.parent.parent.name) in self._names:
                return self._main
        elif self._were_chosen:
            return self._repo.root
        return ""

    def root_of_step(self, step: ToolUse, event: Json) -> str | None:
        """An agent may work on one worktree from the folder of another."""
        cwd = string(event, "cwd")
        place = cwd
        if step.action == tool_use.RUN:
            workdir = string(mapping(event.get("tool_input")), "workdir")
            is_gone = os.path.isabs(workdir) and not os.path.isdir(workdir)
            place = workdir if is_gone else step_places.folder_of_command(step.text, event)
        elif step.paths:
            place = os.path.join(cwd, step.paths[0])
        self._recognise(place if step.action == tool_use.RUN else os.path.dirname(place), None)
        return self.root_of(place) or self.root_of(cwd)

    def is_linked(self, root: str) -> bool:
        """Whether it is, or was, a linked worktree."""
        if root in self._linked or root == self._main:
            return root != self._main
        return re.search(_NESTED, Path(root).as_posix()) is not None

    def last_branch(self, root: str) -> str:
        """That of a linked worktree, as far as git or the folder's name tells."""
        usual = re.fullmatch(_WITH_PREFIXED_BRANCH, Path(root).as_posix())
        if self._linked.get(root) or not usual:
            return self._linked.get(root) or self._branch_named_like(root)
        return f"worktree-{usual[1]}"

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
        is_ours = tree is not None and tree.common_dir == self._repo.common_dir
        if tree and not is_ours and os.path.exists(folder):  # it is in another repository
            return None
        holders = [root for root in self._linked if Path(real).is_relative_to(root)]
        if tree and is_ours:
            holders.append(tree.root)
        root = max(holders, key=len) if holders else self._former_root(real)
        if root is None:
            return None
        nested = re.match(_NESTED, real.removeprefix(root).replace(os.sep, "/"))
        return real[: len(root) + nested.end()] if nested else root

    def _recognise_removed(self, folder: str, branch: str | None) -> None:
        """Note the worktree that a folder was in, if that is gone and git has forgotten it.

        `branch` is the one that the transcript names there, and None for a folder only reached.
        """
        if not os.path.isabs(folder) or "\0" in folder or os.path.exists(folder):
            return
        gone = Path(real_path(folder))
        while not os.path.exists(gone.parent):
            gone = gone.parent
        main = Path(self._main)
        like = self._branch_named_like(str(gone))
        if gone.parent in (main.parent, Path(f"{main}.worktrees")):
            # Another repository beside this one may have had a branch of the same name.
            is_kin = normalise_name(gone.name).startswith(tuple(self._names))
            if branch in self._branches and (is_kin or branch == like):
                self._add_linked(str(gone), branch)
            elif like and not branch:
                self._add_linked(str(gone), like)
        elif branch == "" and self.root_of(folder) == self._main and not self._has_had(folder):
            self._add_linked(real_path(folder), self._branch_named_like(folder))

    def _add_linked(self, root: str, branch: str) -> None:
        self._linked.setdefault(root, branch)
        self.root_of.cache_clear()

    def _has_had(self, folder: str) -> bool:
        """Whether any commit has it as a folder of the project."""
        path = os.path.relpath(real_path(folder), self._main)
        return bool(self._repo.git("rev-list", "-1", "--all", "--", path, allow=[128]))

    def _branch_named_like(self, folder: str) -> str:
        """The branch `fix/tax` for a folder `tax`, `fix-tax` or `shop-tax`; empty if none is."""
        own = normalise_name(os.path.basename(folder).replace(".", "-"))
        names = {own, *(own.removeprefix(f"{project}_") for project in self._names)}
        for branch in self._branches:
            spellings = (branch.replace("/", "-"), branch.rpartition("/")[2])
            if any(normalise_name(each.replace(".", "-")) in names for each in spellings):
                return branch
        return ""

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
