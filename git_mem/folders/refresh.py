"""Bringing a worktree's blocks up to date with what is visible from it."""

import posixpath
from collections.abc import Callable, Collection
from itertools import product

from git_mem import logbook
from git_mem.adoption.snapshot import RefSnapshot
from git_mem.capture.in_hook import turn_marks
from git_mem.folders import block_text, edits, exclusions, git_filter, planning, state, strays
from git_mem.folders.changes import FolderChanges
from git_mem.folders.edits import Edit
from git_mem.folders.options import FolderOptions
from git_mem.folders.state import FolderState
from git_mem.folders.targets import FolderTarget, find_targets
from git_mem.frozen import replace
from git_mem.git import index_copy, objects, running
from git_mem.git.repository import Repository
from git_mem.model import GONE, Ref
from git_mem.store import folder_queries as queries
from git_mem.store import reading
from git_mem.store.folder_queries import Headline
from git_mem.view import View
from git_mem.workspace import Workspace

MayShow = Callable[[Headline], bool]

_JUDGING_SECONDS = 0.4
_WAIT_SECONDS = 0.2  # for the user's git, whose hook may be waiting for us


def refresh(
    workspace: Workspace,
    snapshot: RefSnapshot | None = None,
    *,
    everywhere: bool = False,
    dry_run: bool = False,
    hook: str | None = None,
    unattended: bool = False,
    may_show: MayShow = lambda _: True,
) -> list[Edit]:
    """Refresh the folders that may have changed, or all. Returns what became of each file.

    In mode `shared`, nothing is written unless the user asks for `everywhere`. While the user's
    git is at work, files wait for the next refresh. `hook` is the git hook that is running, if one
    is. An `unattended` refresh, which the user cannot see coming, also waits for a lull.
    """
    repo = workspace.repo
    options = FolderOptions.of(workspace.settings)
    is_wanted = options.mode in ("on", "local") or (options.mode == "shared" and everywhere)
    if not (is_wanted and repo.has_worktree):
        return []
    view = View.of(workspace, snapshot)
    scope = view.scope
    with state.locked(repo):
        saved = FolderState.load(repo.git_dir)
        changes = FolderChanges(workspace, options, scope, saved, queries.newest(workspace.store))
        folders = changes.folders(everywhere=everywhere)
        if not dry_run:
            _prepare(changes, everywhere=everywhere)
        targets = find_targets(repo, options, folders, dry_run=dry_run)
        if not dry_run:
            strays.remove_drafts(repo, [target.folder for target in targets])
        plan = []
        for target in targets:
            plan += _plan(view, changes, target, may_show, everywhere=everywhere)
        if options.mode == "on":
            plan = _postpone_new(repo, hook, _skip_displaced(repo, saved, plan))
        plan = _postpone_in_use(repo, targets, plan)
        if options.mode != "local":
            plan = _give_way_to_git(repo, plan, hook, unattended)
        if dry_run:
            return plan
        done = _apply(repo, options, targets, plan, unattended)
        latest = changes.state_after(folders, done)
        if latest != saved:
            latest.save(repo.git_dir)
    return done


def warn(workspace: Workspace, done: Collection[Edit]) -> None:
    """Name the files that were refused, once a day: hooks meet the same ones again and again."""
    for edit in done:
        if edit.action == edits.REFUSE and logbook.is_news(workspace.store.home, str(edit)):
            logbook.say(str(edit))


def _prepare(changes: FolderChanges, *, everywhere: bool) -> None:
    workspace, mode = changes.workspace, changes.options.mode
    git_filter.prepare(workspace.repo, workspace.settings, mode)
    if mode == "on":
        git_filter.cover_by_name(workspace.repo, look_again=everywhere or changes.is_fresh_start())


def _plan(
    view: View, changes: FolderChanges, target: FolderTarget, may_show: MayShow, *, everywhere: bool
) -> list[Edit]:
    options = changes.options
    chosen = []
    shared = options.mode == "shared"
    if everywhere or not target.objection:
        store = changes.workspace.store
        found = queries.headlines(
            store, changes.scope, target.folder, options.rows, private=not shared
        )
        chosen = _choose(view, found, options, may_show)
    plan = planning.plan(target, chosen, shared=shared)
    if everywhere or not changes.is_untouched(target.folder):
        return plan
    # Git already knows an unchanged file for what it is, so its entry needs no second look.
    for position, edit in enumerate(plan):
        if edit.action == edits.KEEP:
            plan[position] = replace(edit, entry=None)
    return plan


def _choose(
    view: View, found: list[Headline], options: FolderOptions, may_show: MayShow
) -> list[Headline]:
    """Only those that would be shown are compared with the checkout, and then their stand-ins."""
    by_id = {headline.id: headline for headline in found}
    judged: set[int] = set()
    while True:
        chosen = block_text.choose(list(by_id.values()), options.rows, options.tokens)
        new = [Ref.of(headline.id) for headline in chosen if headline.id not in judged]
        if not new:
            return chosen
        judged.update(ref.id for ref in new)
        for memory in view.judged(reading.get(view.store, new), seconds=_JUDGING_SECONDS):
            if memory.is_withheld or memory.staleness == GONE or not may_show(by_id[memory.id]):
                del by_id[memory.id]
            elif memory.stale:
                by_id[memory.id] = replace(by_id[memory.id], is_stale=True)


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
    paths_by_name = {f"{tip}:{path}": path for tip, path in product(tips, paths)}
    return {paths_by_name[name] for name in objects.headers(repo, paths_by_name)}


def _postpone_new(repo: Repository, hook: str | None, plan: list[Edit]) -> list[Edit]:
    """A new file would stop the rebase at any commit that adds the same path."""
    if hook == "post-rewrite" or not repo.is_rebasing:
        return plan
    return _postponed(plan, lambda edit: edit.action == edits.CREATE, "a rebase is in progress")


def _postpone_in_use(
    repo: Repository, targets: Collection[FolderTarget], plan: list[Edit]
) -> list[Edit]:
    in_use = _folders_in_use(repo, targets)
    reason = "an agent is using it; it is written when the turn ends"
    return _postponed(plan, lambda edit: edit.writes and edit.folder in in_use, reason)


def _give_way_to_git(
    repo: Repository, plan: list[Edit], hook: str | None, unattended: bool
) -> list[Edit]:
    # Even with nothing to replay, a rebase writes its own copy of the index after this hook.
    is_taken = index_copy.is_locked(repo) or (hook == "post-checkout" and repo.is_rebasing)
    if unattended and not is_taken and any(edit.concerns_index for edit in plan):
        is_taken = not index_copy.wait_for_lull(repo)
    if is_taken:
        plan = _postponed(plan, _is_tracked, index_copy.BUSY)
    # A file that comes or goes can stop `git add -A` or a checkout half way.
    if any(edit.writes for edit in plan) and not running.is_idle(repo.root, _WAIT_SECONDS):
        plan = _postponed(plan, lambda edit: edit.writes or edit.concerns_index, index_copy.BUSY)
    return plan


def _is_tracked(edit: Edit) -> bool:
    return edit.entry is not None and not edit.is_held_back


def _postponed(plan: list[Edit], must_wait: Callable[[Edit], bool], reason: str) -> list[Edit]:
    return [edit.instead(edits.WAIT, reason) if must_wait(edit) else edit for edit in plan]


def _folders_in_use(repo: Repository, targets: Collection[FolderTarget]) -> set[str]:
    """Those whose context files an agent has loaded. Rewriting one would break its next edit."""
    folders: set[str] = set()
    for path in turn_marks.paths_in_use(repo.git_dir):
        folders.update(exclusions.with_ancestors(posixpath.dirname(path)))
    # Waiting for an agent that has deleted a folder would keep the folder alive.
    return folders - {target.folder for target in targets if not target.has_project_files}


def _apply(
    repo: Repository,
    options: FolderOptions,
    targets: Collection[FolderTarget],
    plan: list[Edit],
    unattended: bool,
) -> list[Edit]:
    if options.mode == "on":
        git_filter.cover(repo, [edit.path for edit in plan if edit.shown])
        filtered = [target.file.path for target in targets if target.file.other_filter]
        git_filter.uncover(repo, filtered)
    return edits.apply(repo, plan, patient=not unattended)
