"""Bringing a worktree's blocks up to date with what is visible from it."""

import posixpath
from collections.abc import Collection

from git_mem import logbook
from git_mem.capture.in_hook import turn_marks
from git_mem.folders import block_text, edits, exclusions, git_filter, planning, state
from git_mem.folders.changes import FolderChanges
from git_mem.folders.edits import Edit
from git_mem.folders.options import FolderOptions
from git_mem.folders.state import FolderState
from git_mem.folders.targets import FolderTarget, find_targets
from git_mem.git import index, objects
from git_mem.git.repository import Repository
from git_mem.model import Scope
from git_mem.store import folder_queries as queries
from git_mem.view import View
from git_mem.workspace import Workspace


def refresh(
    workspace: Workspace,
    scope: Scope | None = None,
    *,
    everywhere: bool = False,
    dry_run: bool = False,
    index_is_busy: bool = False,
) -> list[Edit]:
    """Refresh the folders that may have changed, or all. Returns what became of each file.

    In mode `shared`, nothing is written unless the user asks for `everywhere`. While git has
    the index locked, tracked files wait for the next refresh.
    """
    repo = workspace.repo
    options = FolderOptions.of(workspace.settings)
    is_wanted = options.mode in ("on", "local") or (options.mode == "shared" and everywhere)
    if not (is_wanted and repo.has_worktree):
        return []
    scope = scope or View.of(workspace).scope
    with state.locked(repo):
        saved = FolderState.load(repo.git_dir)
        changes = FolderChanges(workspace, options, scope, saved, queries.newest(workspace.store))
        folders = changes.folders(everywhere=everywhere)
        if folders and not dry_run:
            git_filter.prepare(repo, workspace.settings, options.mode)
        targets = find_targets(repo, options, folders)
        plan = []
        for target in targets:
            plan += _plan(changes, target, everywhere=everywhere)
        if options.mode == "on":
            plan = _skip_displaced(repo, saved, plan)
        plan = _postpone_busy(repo, targets, plan, index_is_busy or index.is_locked(repo))
        if dry_run:
            return plan
        done = _apply(repo, options, targets, plan)
        latest = changes.state_after(folders, done)
        if latest != saved:
            latest.save(repo.git_dir)
    return done


def warn(workspace: Workspace, done: Collection[Edit]) -> None:
    """Name the files that were refused, once a day: hooks meet the same ones again and again."""
    for edit in done:
        if edit.action == edits.REFUSE and logbook.is_news(workspace.store.home, str(edit)):
            logbook.say(str(edit))


def _plan(changes: FolderChanges, target: FolderTarget, *, everywhere: bool) -> list[Edit]:
    options = changes.options
    chosen = []
    shared = options.mode == "shared"
    if everywhere or not target.objection:
        store = changes.workspace.store
        found = queries.headlines(
            store, changes.scope, target.folder, options.rows, private=not shared
        )
        chosen = block_text.choose(found, options.rows, options.tokens)
    plan = planning.plan(target, chosen, shared=shared)
    if everywhere or not changes.is_untouched(target.folder):
        return plan
    # Git already knows an unchanged file for what it is, so its entry needs no second look.
    for position, edit in enumerate(plan):
        if edit.action == edits.KEEP:
            plan[position] = edit._replace(entry=None)
    return plan


def _skip_displaced(repo: Repository, saved: FolderState, plan: list[Edit]) -> list[Edit]:
    """Don't replace a file that a checkout or stash took away: git could not bring it back."""
    vanished = [e.path for e in plan if e.action == edits.CREATE and e.folder in saved.shown]
    if not vanished:
        return plan
    taken = _on_a_branch_or_stashed(repo, vanished)
    reason = "a branch or the stash has this file, and a new one would be in git's way"
    return [edit.instead(edits.SKIP, reason) if edit.path in taken else edit for edit in plan]


def _on_a_branch_or_stashed(repo: Repository, paths: list[str]) -> set[str]:
    tips = repo.git("for-each-ref", "--format=%(refname)", "refs/heads").split()
    tips += ["refs/stash", "refs/stash^3"]  # a stash keeps untracked files in its third parent
    path_by_name = {}
    for tip in tips:
        for path in paths:
            path_by_name[f"{tip}:{path}"] = path
    contents = objects.contents(repo, list(path_by_name))
    found = set()
    for path, data in zip(path_by_name.values(), contents, strict=True):
        if data is not None:
            found.add(path)
    return found


def _postpone_busy(
    repo: Repository, targets: Collection[FolderTarget], plan: list[Edit], index_is_busy: bool
) -> list[Edit]:
    in_use = _folders_in_use(repo, targets)
    amended = []
    for edit in plan:
        if edit.writes and edit.folder in in_use:
            reason = "an agent is using it; it is written when the turn ends"
            amended.append(edit.instead(edits.WAIT, reason))
        elif edit.entry and not edit.is_held_back and index_is_busy:
            amended.append(edit.instead(edits.WAIT, "another git command is running"))
        else:
            amended.append(edit)
    return amended


def _folders_in_use(repo: Repository, targets: Collection[FolderTarget]) -> set[str]:
    """Those whose context files an agent has loaded. Rewriting one would break its next edit."""
    folders: set[str] = set()
    for path in turn_marks.paths_in_use(repo.git_dir):
        folders.update(exclusions.with_ancestors(posixpath.dirname(path)))
    # Waiting for an agent that has deleted a folder would keep the folder alive.
    return folders - {target.folder for target in targets if not target.has_project_files}


def _apply(
    repo: Repository, options: FolderOptions, targets: Collection[FolderTarget], plan: list[Edit]
) -> list[Edit]:
    if options.mode == "on":
        git_filter.cover(repo, [edit.path for edit in plan if edit.shown])
        filtered = [target.file.path for target in targets if target.file.other_filter]
        git_filter.uncover(repo, filtered)
    return edits.apply(repo, plan)
