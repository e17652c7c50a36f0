"""The repository, settings and store that doctor checks. Any may be missing or broken."""

from contextlib import closing
from functools import cached_property

from git_mem import background, worker
from git_mem.config import Settings, store_home
from git_mem.errors import NotSetUpError, StoreError
from git_mem.git.repository import Repository, ambient_settings
from git_mem.store import backups, database, maintenance, projects, salvage
from git_mem.store.database import Store
from git_mem.store.salvage import Salvaged
from git_mem.workspace import Workspace


class UnreachableError(Exception):
    """A check needs something whose absence another check reports."""


class Environment:
    def __init__(self) -> None:
        self.salvaged: Salvaged | None = None
        self.repo: Repository | None
        try:
            self.repo = Repository.discover()
        except NotSetUpError:
            self.repo = None

    @cached_property
    def settings(self) -> Settings:
        return self.repo.settings() if self.repo else ambient_settings()

    @property
    def home(self) -> str:
        return store_home(self.settings)

    @property
    def is_set_up(self) -> bool:
        return bool(self.repo and self.settings.get("mem.cloneid") and self.settings.text("store"))

    @property
    def has_store(self) -> bool:
        return database.exists(self.home)

    @property
    def enrolled_repo(self) -> Repository:
        if not (self.repo and self.is_set_up):
            raise UnreachableError("needs a repository where git mem is set up")
        return self.repo

    @cached_property
    def store_fault(self) -> StoreError | None:
        """Why the store, which exists, cannot be relied on, with the remedy."""
        try:
            with closing(Store(self.home)) as store:
                maintenance.verify(store)
        except StoreError as error:
            return error
        return None

    def salvage(self) -> None:
        with worker.holding_worker_lock(self.home):
            self.salvaged = salvage.salvage(self.home)
            vars(self).pop("store_fault", None)
            backups.take_if_due(self.store)
            # Agents' turns have been waiting, and the vector index has to be written again.
            for clone in projects.clones(self.store):
                background.ask(self.home, clone.folder)

    @cached_property
    def store(self) -> Store:
        # Opening a store that is not there would create it, and hide the loss.
        if not self.has_store or self.store_fault:
            raise UnreachableError("needs a working store")
        return Store(self.home)

    @cached_property
    def workspace(self) -> Workspace:
        _ = self.enrolled_repo, self.store  # either raises UnreachableError if it is missing
        return Workspace.open()
