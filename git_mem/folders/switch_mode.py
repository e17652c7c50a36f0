"""Turning folder blocks on and off, and noticing when their set-up is broken."""

import os

from git_mem.errors import InputError, MemError
from git_mem.files import clear_out
from git_mem.folders import cleaning, edits, files, git_filter, planning, state, strays
from git_mem.folders.edits import Edit
from git_mem.folders.options import FolderOptions
from git_mem.folders.refresh import refresh
from git_mem.folders.targets import context_files
from git_mem.frozen import Frozen, replace
from git_mem.git import index, index_copy, info_files, path_rules, siblings
from git_mem.git.repository import Repository
from git_mem.text import count
from git_mem.workspace import Workspace

_MODE_KEY = "mem.folders"
_NOT_NEEDED = "An agent with git mem's hooks is told of these memories anyway, and needs no blocks."
_MAY_SHIP = (
    "Folders that are known to be packaged or served get no block, but a build that copies the "
    "worktree (Docker, an sdist, npm pack) can still ship one. Run `git mem clean` before it, or "
    "name the folder in mem.foldersExclude."
)
_ADVICE = {
    "off": [],
    "on": [
        "Blocks go in each folder's {name}. Tracked files stay unmodified; new ones are untracked.",
        "As with any untracked file, a merge that adds the same path stops (run `git mem clean`).",
        "`git mem init --folders=local` avoids that, by using an ignored CLAUDE.local.md.",
        _MAY_SHIP,
        _NOT_NEEDED,
    ],
    "local": ["Blocks go in each folder's {name}, which git ignores.", _MAY_SHIP, _NOT_NEEDED],
    "shared": ["Run `git mem folders` to write blocks in each folder's {name}, then commit them."],
}


class FolderProblem(Frozen):
    message: str  # the cause and the remedy
    fixable: bool = False  # by calling `enable` again


def enable(workspace: Workspace, mode: str) -> list[str]:
    """Move to `mode` from any other, and write the first blocks. Returns lines for the user."""
    repo = workspace.repo
    previous = repo.settings().word("folders")
    lines = []
    if mode == "off" or mode != previous:
        lines = _remove_everywhere(repo)
    repo.configure(_MODE_KEY, mode)
    if mode == "on":
        repo.configure(git_filter.KEY, git_filter.command())
    workspace = workspace.with_settings(repo.settings())
    git_filter.prepare(repo, workspace.settings, mode)
    name = FolderOptions.of(workspace.settings).name
    lines.append(f"Folder context is {mode}.")
    for line in _ADVICE[mode]:
        lines.append(line.format(name=name))
    if mode in ("on", "local"):
        done = []
        for tree in siblings.of(repo):
            if mode == "on":  # a block that is staged already is out of the filter's reach
                cleaning.clean_index(tree, spare_shared=True)
            done += refresh(replace(workspace, repo=tree), everywhere=True)
        lines += _summary("Wrote", done)
    return lines


def disable(workspace: Workspace) -> list[str]:
    """Remove every worktree's blocks, and all that hid them. Returns lines for the user."""
    lines = _remove_everywhere(workspace.repo)
    workspace.repo.configure(_MODE_KEY, None)
    return lines


def problems(workspace: Workspace) -> list[FolderProblem]:
    try:
        mode = FolderOptions.of(workspace.settings).mode
    except InputError as error:
        return [FolderProblem(str(error))]
    removals = []
    if workspace.repo.has_worktree:
        removals = _removals(workspace.repo)
    found = []
    for cause in _missing_set_up(workspace, mode, removals):
        found.append(FolderProblem(f"{cause}; run `git mem init --folders={mode}`", fixable=True))
    if mode == "off" and any(edit.writes for edit in removals):
        found.append(FolderProblem("folder context is off, but blocks remain; run `git mem clean`"))
    for edit in removals:
        if edit.action == edits.REFUSE:
            found.append(FolderProblem(str(edit)))
    return found


def _missing_set_up(workspace: Workspace, mode: str, removals: list[Edit]) -> list[str]:
    repo = workspace.repo
    causes = []
    if mode == "on":
        if not git_filter.is_sound(workspace.settings):
            causes.append("the filter that hides folder blocks is missing or out of date")
        tracked = [edit.path for edit in removals if edit.entry]
        if set(tracked) - set(path_rules.filters(repo, tracked)):
            causes.append("git can see a folder block, as info/attributes has lost a line")
    if mode == "local" and files.LOCAL_NAME not in info_files.added(repo, "exclude"):
        causes.append(f"{files.LOCAL_NAME} is not in info/exclude")
    return causes


def _remove_everywhere(repo: Repository) -> list[str]:
    done = []
    for tree in siblings.of(repo):
        with state.locked(tree):
            strays.remove_drafts(tree)
            done += edits.apply(tree, _removals(tree))
        for folder in (state.FOLDER, index_copy.FOLDER):
            clear_out(os.path.join(tree.git_dir, folder))
    for edit in done:
        if edit.action == edits.WAIT:
            raise MemError(f"the block could not be removed from {edit}; try again")
    git_filter.remove(repo)
    return _summary("Removed", done)


def _removals(repo: Repository) -> list[Edit]:
    found = context_files(repo, index.named(repo, files.NAMES, in_ignored_folders=False))
    plan = []
    for file in found.values():
        plan += planning.removal(file)
    return plan


def _summary(verb: str, done: list[Edit]) -> list[str]:
    lines = []
    written = sum(edit.writes for edit in done)
    if written:
        lines.append(f"{verb} {count(written, 'folder block')}.")
    for edit in done:
        if edit.action == edits.REFUSE:
            lines.append(f"Left alone: {edit}")
    return lines
