"""`git mem init`: everything that a repository needs, in an order that is safe to repeat."""

from collections.abc import Iterator

from git_mem import after_change, logbook
from git_mem.adoption import past_commits, trunk_doubts
from git_mem.adoption.reconcile import reconcile
from git_mem.config import store_home
from git_mem.exchange.claude_mem import folder_names
from git_mem.folders import switch_mode
from git_mem.folders.options import MODES, FolderOptions
from git_mem.frozen import Frozen
from git_mem.git.repository import Repository
from git_mem.setup import prerequisites, project_choice
from git_mem.setup.agents import registration
from git_mem.setup.hooks import install
from git_mem.store import backups, database, location, opening
from git_mem.text import count
from git_mem.upkeep import rename_projects
from git_mem.workspace import Workspace


class InitOptions(Frozen):
    history: bool = True
    folders: str | None = None  # None keeps the present mode
    agents: tuple[str, ...] = ()
    project: str | None = None  # None keeps the one that was found
    user_wide: bool | None = None  # None keeps the agents' settings where they are
    throwaway: bool = False  # the clone will not outlast this installation


def begin(options: InitOptions) -> Workspace:
    """Refuse what could not be finished before anything is changed, then enrol the repository."""
    shortcoming = prerequisites.check_git()
    if shortcoming:
        logbook.say(f"your git {shortcoming}")
    prerequisites.check_sqlite()
    if not options.throwaway:
        prerequisites.check_installation()
    repo = Repository.discover()
    settings = repo.settings()
    home = location.choose(repo, settings)
    if options.project is not None:
        rename_projects.valid_name(options.project)
    mode = options.folders or settings.choice("folders", MODES)
    if mode != "off" and settings.word("folders") in MODES:  # --folders may replace a bad mode
        FolderOptions.of(settings)
    clone_uid = settings.get("mem.cloneid") or ""
    registration.check_choice(repo, home, clone_uid, options.agents, user_wide=options.user_wide)
    is_lost = home == store_home(settings) and opening.has_vanished(repo.common_dir, settings)
    if is_lost or (not database.exists(home) and database.restorable_files(home)):
        _start_afresh(home)
    return Workspace.enrol()


def _start_afresh(home: str) -> None:
    kept = backups.set_aside(home)
    notice = f"the store in {home} had vanished, so this starts a new one"
    if kept:
        notice += f"; the old one's last backup is {kept}"
    logbook.say(notice)


def set_up(workspace: Workspace, options: InitOptions, consent: install.Consent) -> Iterator[str]:
    """Yields a line as each step is done, so that a failure leaves a true account."""
    if options.project is not None:
        workspace, said = project_choice.choose(workspace, options.project)
        yield from said
    snapshot, outcome = reconcile(workspace)
    yield f"Project {workspace.project.name}, with trunk {snapshot.trunk}."
    doubt = trunk_doubts.first(workspace.repo, workspace.repo.settings())
    if doubt:
        yield "Check the trunk: {}; {}.".format(*doubt)
    yield from project_choice.describe(workspace)
    yield f"Its memories are kept in {workspace.store.home}."
    yield from (f"{sentence}." for sentence in folder_names.join(workspace.store))
    if outcome.changes:
        yield f"Caught up: {outcome}."
    if options.history:
        mined = past_commits.record_and_mark_stale(workspace)
        if mined:
            yield f"Read {count(mined, 'commit')} from the history of {snapshot.trunk}."
    else:
        past_commits.mark_stale(workspace)
    mode = options.folders or workspace.settings.choice("folders", MODES)
    if options.folders or mode != "off":
        yield from switch_mode.enable(workspace, mode)
    # Which hooks are needed depends on the folder mode.
    workspace = workspace.with_settings(workspace.repo.settings())
    yield from install.install(workspace.repo, consent)
    for agent in dict.fromkeys([*options.agents, *registration.registered(workspace)]):
        yield from registration.register(workspace, agent, user_wide=options.user_wide)
    after_change.after_change(workspace)
    install.check_reachable(workspace.repo)
