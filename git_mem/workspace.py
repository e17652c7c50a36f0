"""The one resolver: from a folder to its repository, settings, store and project."""

from __future__ import annotations

import os

from git_mem.config import Settings
from git_mem.errors import NotSetUpError
from git_mem.frozen import Frozen
from git_mem.git import gitdir, process, remotes
from git_mem.git.repository import Repository
from git_mem.model import Place, Project
from git_mem.store import database, opening, projects
from git_mem.store.database import Store
from git_mem.store.projects import Clone
from git_mem.text import new_uid

# Kept in the repository's own configuration, so that they survive moving the folder.
_CLONE_KEY = "mem.cloneid"
PROJECT_KEY = "mem.projectid"
FIRST_BRANCH_KEY = "mem.firstbranch"

HOOK_GIT_SECONDS = 5.0
_HOOK_STORE_SECONDS = 1.5


class Workspace(Frozen):
    repo: Repository
    settings: Settings
    store: Store
    project: Project
    clone: Clone

    @classmethod
    def open(cls, folder: str | None = None, *, in_hook: bool = False) -> Workspace:
        """The workspace around `folder`. In a hook, it soon gives up on git and on locks."""
        repo = Repository.discover(folder, HOOK_GIT_SECONDS if in_hook else process.PATIENT_SECONDS)
        return cls.at(repo, repo.settings(), in_hook=in_hook)

    @classmethod
    def at(cls, repo: Repository, settings: Settings, *, in_hook: bool = False) -> Workspace:
        """`open`, for a caller that has found the repository and read its settings."""
        # After `uninstall`, the memories can still be read, but no hook adds to them.
        if not settings.get(_CLONE_KEY) or (in_hook and not settings.text("store")):
            raise NotSetUpError("git mem is not set up in this repository; run `git mem init`")
        patience = _HOOK_STORE_SECONDS if in_hook else database.PATIENT_SECONDS
        store = opening.open_store(repo.common_dir, settings, patience)
        return cls._identify(repo, settings, store)

    @classmethod
    def enrol(cls, folder: str | None = None) -> Workspace:
        """`open`, after making the repository known to the store. Safe to repeat."""
        from git_mem.store import location

        repo = Repository.discover(folder)
        settings = repo.settings()
        store = Store(location.choose(repo, settings))
        # A single-branch clone is often of a feature. If it is of the default, git has noted that.
        branch = "main" if remotes.is_single_branch(settings) else repo.branch()
        if branch and not settings.get(FIRST_BRANCH_KEY):
            repo.configure(FIRST_BRANCH_KEY, branch)
        location.record(repo, settings, store.home)
        workspace = cls._identify(repo, repo.settings(), store)
        opening.note_use(repo.common_dir, workspace.settings)
        return workspace

    @classmethod
    def of_clone(cls, clone: Clone) -> Workspace:
        """The workspace in a known clone's main worktree."""
        workspace = cls.open(clone.folder)
        if workspace.repo.common_dir != clone.path:
            raise NotSetUpError(f"{clone.folder} is no longer a git repository")
        return workspace

    @classmethod
    def _identify(cls, repo: Repository, settings: Settings, store: Store) -> Workspace:
        clone = projects.clone_with_uid(store, settings.get(_CLONE_KEY) or "")
        if clone is None or clone.path != repo.common_dir:
            with store.transaction():
                clone = _register(repo, repo.settings(), store)
            settings = repo.settings()
        return cls(repo, settings, store, projects.get(store, clone.project_id), clone)

    def close(self) -> None:
        self.store.close()

    def with_settings(self, settings: Settings) -> Workspace:
        return Workspace(self.repo, settings, self.store, self.project, self.clone)

    def place(self, branch: str | None, line_id: int | None = None, awaits: int = 0) -> Place:
        """Where this clone files a memory: on the trunk, or on the line called `branch`."""
        return Place(
            project_id=self.project.id,
            project=f"{self.project.name}/{branch}" if line_id else self.project.name,
            branch=branch,
            clone_id=self.clone.id,
            line_id=line_id,
            awaits=awaits,
        )

    @property
    def author(self) -> str | None:
        return os.environ.get("GIT_AUTHOR_NAME") or self.settings.get("user.name")


def _register(repo: Repository, settings: Settings, store: Store) -> Clone:
    """Record a clone that is new, moved, copied, or known only to another store."""
    uid = settings.get(_CLONE_KEY) or new_uid()
    known = projects.clone_with_uid(store, uid)
    project = projects.get(store, known.project_id) if known else _project(repo, settings, store)
    if known and known.path not in (None, repo.common_dir) and _still_there(known):
        uid = new_uid()
    for key, value in ((PROJECT_KEY, project.uid), (_CLONE_KEY, uid)):
        if settings.get(key) != value:
            repo.configure(key, value)
    return projects.save_clone(store, uid, project, repo.common_dir)


def _still_there(clone: Clone) -> bool:
    try:
        with open(os.path.join(clone.path or "", "config"), "rb") as config:
            return clone.uid.encode() in config.read()
    except OSError:
        return False


def _project(repo: Repository, settings: Settings, store: Store) -> Project:
    uid = settings.get(PROJECT_KEY)
    remote = remotes.address(settings, repo.root)
    known = projects.with_uid(store, uid) if uid else None
    if remote and not known:
        known = _behind_remote(repo, settings, store)
    if known:
        return known
    place = remote or gitdir.main_folder(repo.common_dir)
    if os.path.basename(place) == ".bare":
        place = os.path.dirname(place)
    name = projects.normalise_name(os.path.basename(place).removesuffix(".git").lstrip("."))
    namesake = projects.named(store, name)
    # A project that only an import has named is waiting for its repository.
    if namesake and not projects.clones(store, namesake) and not (remote and namesake.remote):
        return namesake
    return projects.create(store, name or "project", remote, uid)


def _behind_remote(repo: Repository, settings: Settings, store: Store) -> Project | None:
    """The project whose own clone the main remote is, or that has the same remote."""
    from git_mem.git import addresses

    wanted = addresses.of_remote(settings, remotes.names(settings)[0], repo.root)
    for clone in projects.clones(store):
        if clone.path in wanted or clone.folder in wanted:
            return projects.get(store, clone.project_id)
    exact = projects.with_remote(store, remotes.address(settings, repo.root) or "")
    if exact:
        return exact
    known = [(project.remote, project) for project in projects.every(store) if project.remote]
    for address, project in known + projects.remotes(store):
        if addresses.canonical(address) in wanted:
            return project
    return None
