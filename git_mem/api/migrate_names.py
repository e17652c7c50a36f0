"""Renaming and merging projects: a plan to show, and then to apply."""

import os

from git_mem.after_change import after_change
from git_mem.errors import NotFoundError
from git_mem.frozen import Frozen
from git_mem.store import database
from git_mem.store.database import Store
from git_mem.store.renaming import SKIP, RenameStep
from git_mem.upkeep import rename_projects
from git_mem.view import View
from git_mem.workspace import Workspace


class NameMigration(Frozen):
    store: Store
    workspace: Workspace | None
    steps: list[RenameStep]
    undo: bool

    @property
    def changes(self) -> int:
        return sum(step.action != SKIP for step in self.steps)

    def apply(self) -> None:
        if self.undo:
            rename_projects.undo(self.store, self.steps)
        else:
            rename_projects.apply(self.store, self.steps)
        if self.workspace:
            after_change(Workspace.open())  # afresh, since its project may be another now


def plan(old: str | None, new: str | None, *, undo: bool, home: str | None) -> NameMigration:
    """For the store in the folder `home`, or without one the usual store."""
    if home is None:
        view = View.unreconciled()
        store, workspace = view.store, view.workspace
    else:
        store, workspace = _existing_store(home), None
    if undo:
        return NameMigration(store, workspace, rename_projects.last_applied(store), undo)
    return NameMigration(store, workspace, rename_projects.plan(store, old, new), undo)


def _existing_store(home: str) -> Store:
    folder = os.path.abspath(os.path.expanduser(home))
    if os.path.basename(folder) == database.NAME:
        folder = os.path.dirname(folder)
    if not os.path.isfile(os.path.join(folder, database.NAME)):
        raise NotFoundError(f"{home} is not a store; name the folder that holds {database.NAME}")
    return Store(folder)
