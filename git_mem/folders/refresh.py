"""Bringing a worktree's blocks up to date with what is visible from it."""

from collections.abc import Collection
from dataclasses import replace

from git_mem import logbook
from git_mem.folders import agent_turns, block_text, edits, git_filter, planning, state
from git_mem.folders.changes import FolderChanges
from git_mem.folders.edits import Edit
from git_mem.folders.options import FolderOptions
from git_mem.folders.state import FolderState
from git_mem.folders.targets import NO_PROJECT_FILES, FolderTarget, find_targets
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
    the index in hand, tracked files wait for the next refresh.
    """
    repo, options = workspace.repo, FolderOptions.of(workspace.settings)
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
        sites = find_targets(repo, options, folders)
        plan = [edit for site in sites for edit in _plan(changes, site, everywhere=everywhere)]
        if options.mode == "on":
            plan = _making_way(repo, saved, plan)
        plan = _postponing(repo, sites, plan, index_is_busy or index.is_locked(repo))
        if dry_run:
            return plan
        done = _apply(repo, options, sites, plan)
        if (latest := changes.state_after(folders, done)) != saved:
            latest.save(repo.git_dir)
    return done


def warn(workspace: Workspace, done: Collection[Edit]) -> None:
    """Name the files that were refused, once a day: hooks meet the same ones again and again."""
    for edit in done:
        if edit.action == edits.REFUSE and logbook.is_news(workspace.store.home, str(edit)):
            logbook.say(str(edit))


def _plan(changes: FolderChanges, site: FolderTarget, *, everywhere: bool) -> list[Edit]:
    options, chosen = changes.options, []
    shared = options.mode == "shared"
    if everywhere or not site.objection:
        store = changes.workspace.store
        found = queries.headlines(
            store, changes.scope, site.folder, options.rows, private=not shared
        )
        chosen = block_text.choose(found, options.rows, options.tokens)
    plan = planning.plan(site, chosen, shared=shared)
    if everywhere or not changes.is_untouched(site.folder):
        return plan
    # Git already knows an unchanged file for what it is, so its entry needs no second look.
    return [replace(edit, entry=None) if edit.action == edits.KEEP else edit for edit in plan]


def _making_way(repo: Repository, saved: FolderState, plan: list[Edit]) -> list[Edit]:
    """Don't replace a file that a checkout or stash took away: git could not bring it back."""
    vanished = [e.path for e in plan if e.action == edits.CREATE and e.folder in saved.shown]
    if not vanished:
        return plan
    tips = repo.git("for-each-ref", "--format=%(refname)", "refs/heads").split()
    # A stash keeps untracked files in its third parent.
    pairs = [(tip, path) for tip in (*tips, "refs/stash", "refs/stash^3") for path in vanished]
    found = objects.contents(repo, [f"{tip}:{path}" for tip, path in pairs])
    taken = {path for (_, path), data in zip(pairs, found, strict=True) if data is not None}
    reason = "a branch or the stash has this file, and a new one would be in git's way"
    return [edit.instead(edits.SKIP, reason) if edit.path in taken else edit for edit in plan]


def _postponing(
    repo: Repository, sites: Collection[FolderTarget], plan: list[Edit], index_is_busy: bool
) -> list[Edit]:
    # Waiting for an agent that has deleted a folder would keep the folder alive.
    in_use = agent_turns.folders_in_use(repo) - {
        site.folder for site in sites if site.objection == NO_PROJECT_FILES
    }

    def timely(edit: Edit) -> Edit:
        if edit.writes and edit.folder in in_use:
            return edit.instead(
                edits.WAIT, "an agent is using it; it is written when the turn ends"
            )
        if edit.entry and not edit.reason and index_is_busy:
            return edit.instead(edits.WAIT, "another git command is running")
        return edit

    return [timely(edit) for edit in plan]


def _apply(
    repo: Repository, options: FolderOptions, sites: Collection[FolderTarget], plan: list[Edit]
) -> list[Edit]:
    if options.mode == "on":
        git_filter.cover(repo, [edit.path for edit in plan if edit.shown])
        git_filter.uncover(repo, [site.target.path for site in sites if site.target.other_filter])
    return edits.apply(repo, plan)
