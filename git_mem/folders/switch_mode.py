"""Turning folder blocks on and off, and noticing when their set-up is broken."""

import os
import shutil
from dataclasses import replace

from git_mem.errors import InputError, MemError
from git_mem.folders import edits, files, git_filter, planning, state
from git_mem.folders.edits import Edit
from git_mem.folders.options import MODES, FolderOptions
from git_mem.folders.refresh import refresh
from git_mem.folders.targets import context_files
from git_mem.git import index, info_files, path_rules, siblings
from git_mem.git.repository import Repository
from git_mem.text import count
from git_mem.workspace import Workspace

_MODE_KEY = "mem.folders"
_ADVICE = {
    "off": [],
    "on": [
        "Blocks go in each folder's {name}. Tracked files stay unmodified; new ones are untracked.",
        "As with any untracked file, a merge that adds the same path stops (run `git mem clean`), "
        "and `git add -A` with `commit --no-verify` commits it.",
        "`git mem init --folders=local` avoids both, by using an ignored CLAUDE.local.md.",
    ],
    "local": ["Blocks go in each folder's {name}, which git ignores."],
    "shared": ["Run `git mem folders` to write blocks in each folder's {name}, then commit them."],
}


def enable(workspace: Workspace, mode: str) -> list[str]:
    """Move to `mode` from any other, and write the first blocks. Returns lines for the user."""
    if mode not in MODES:
        raise InputError(f"{mode!r} is not a folder mode; choose one of {', '.join(MODES)}")
    repo = workspace.repo
    previous = repo.settings().word("folders")
    lines = [] if previous == mode != "off" else _take_down(repo)
    repo.configure(_MODE_KEY, mode)
    if mode == "on":
        repo.configure(git_filter.KEY, git_filter.command())
    workspace = workspace.with_settings(repo.settings())
    git_filter.prepare(repo, workspace.settings, mode)
    name = FolderOptions.of(workspace.settings).name
    lines += [f"Folder context is {mode}.", *(line.format(name=name) for line in _ADVICE[mode])]
    if mode in ("on", "local"):
        trees = (replace(workspace, repo=each) for each in siblings.of(repo))
        lines += _summary("Wrote", [e for tree in trees for e in refresh(tree, everywhere=True)])
    return lines


def disable(workspace: Workspace) -> list[str]:
    """Remove every worktree's blocks, and all that hid them. Returns lines for the user."""
    lines = _take_down(workspace.repo)
    workspace.repo.configure(_MODE_KEY, None)
    return lines


def problems(workspace: Workspace) -> list[str]:
    """What is wrong, each with its remedy."""
    repo = workspace.repo
    try:
        mode = FolderOptions.of(workspace.settings).mode
    except InputError as error:
        return [str(error)]
    remedy = f"run `git mem init --folders={mode}`"
    found = []
    if mode == "on" and workspace.settings.get(git_filter.KEY) != git_filter.command():
        found.append(f"the filter that hides folder blocks is missing or out of date; {remedy}")
    if mode == "local" and files.LOCAL_NAME not in info_files.added(repo, "exclude"):
        found.append(f"{files.LOCAL_NAME} is not in info/exclude; {remedy}")
    removals = _removals(repo) if repo.has_worktree else []
    exposed = [edit.path for edit in removals if edit.entry and mode == "on"]
    if set(exposed) - set(path_rules.filters(repo, exposed)):
        found.append(f"git can see a folder block, as info/attributes has lost a line; {remedy}")
    if mode == "off" and any(edit.writes for edit in removals):
        found.append("folder context is off, but blocks remain; run `git mem clean`")
    return found + [str(edit) for edit in removals if edit.action == edits.REFUSE]


def _take_down(repo: Repository) -> list[str]:
    done = []
    for tree in siblings.of(repo):
        with state.locked(tree):
            done += edits.apply(tree, _removals(tree))
        shutil.rmtree(os.path.join(tree.git_dir, state.FOLDER), ignore_errors=True)
    if stuck := [edit for edit in done if edit.action == edits.WAIT]:
        raise MemError(f"the block could not be removed from {stuck[0]}; try again")
    git_filter.dismantle(repo)
    return _summary("Removed", done)


def _removals(repo: Repository) -> list[Edit]:
    found = context_files(repo, index.named(repo, files.NAMES, in_ignored_folders=False))
    return [edit for file in found.values() for edit in planning.removal(file)]


def _summary(verb: str, done: list[Edit]) -> list[str]:
    written = sum(edit.writes for edit in done)
    refusals = [f"Left alone: {edit}" for edit in done if edit.action == edits.REFUSE]
    return [f"{verb} {count(written, 'folder block')}."] * bool(written) + refusals
