"""Where the server stands, and the views and workspaces that requests open from there.

Each request has its own connection to the store, and closes it.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace

from git_mem.adoption.reconcile import reconcile
from git_mem.errors import GitError, NotFoundError, NotSetUpError, StoreError
from git_mem.git import gitdir
from git_mem.model import Project
from git_mem.store import lines, projects
from git_mem.store.database import Store
from git_mem.store.lines import Line
from git_mem.store.projects import Clone
from git_mem.view import View
from git_mem.web.parameters import Parameters
from git_mem.workspace import Workspace


@dataclass(frozen=True)
class ViewerSession:
    home: str
    # The worktree where it was started, then the main one, since worktrees come and go.
    folders: tuple[str, ...] = ()
    _reconciled: dict[Clone, int] = field(default_factory=dict)  # each clone's refs, as a stamp

    @classmethod
    def here(cls) -> ViewerSession:
        view = View.unreconciled()
        with closing(view.store):
            at = view.workspace
            return cls(view.store.home, (at.repo.root, at.clone.folder) if at else ())

    @contextmanager
    def view(self, given: Parameters) -> Iterator[View]:
        """What the command line shows here for these scope options. Outside, the whole store."""
        project, unmerged = given.text("project"), given.flag("all")
        line_id, everything = given.number("line", least=1), given.flag("all_projects")
        view = self._open(all_projects=everything and not project)
        with closing(view.store):
            if line_id:
                line = line_with_id(view.store, line_id)
                project = projects.get(view.store, line.project_id).name
            chosen = view.for_project(project) if project else view
            self._catch_up(view.store, chosen.project)
            scope = replace(chosen.scope, unmerged=True) if unmerged else chosen.scope
            yield replace(chosen, scope=replace(scope, only_lines=(line_id,)) if line_id else scope)

    def _open(self, *, all_projects: bool) -> View:
        folder = next(filter(os.path.isdir, self.folders), self.home)
        try:
            return View.open(folder, all_projects=all_projects or folder == self.home)
        except NotSetUpError:
            return View.open(folder, all_projects=True)

    def _catch_up(self, store: Store, project: Project | None) -> None:
        """Reconcile every clone whose refs have moved: no hook runs after a fetch."""
        for clone, stamp in stamps(store, project).items():
            if self._reconciled.get(clone) == stamp:
                continue
            # A locked store or a broken repository is no reason to show nothing.
            with suppress(StoreError, GitError), _workspace_of(clone) as workspace:
                if workspace:
                    with workspace.store.short_timeout():
                        reconcile(workspace)
                self._reconciled[clone] = stamp


def stamps(store: Store, project: Project | None = None) -> dict[Clone, int]:
    return {clone: gitdir.ref_stamp(clone.path or "") for clone in projects.clones(store, project)}


def line_with_id(store: Store, line_id: int) -> Line:
    if found := lines.with_ids(store, [line_id]):
        return found[0]
    raise NotFoundError(f"there is no line {line_id}; /api/lines lists them")


def workspaces(store: Store, project: Project | None) -> Iterator[Workspace]:
    """Each clone of a project, or of all, that is still there. Each is closed before the next."""
    for clone in projects.clones(store, project):
        with _workspace_of(clone) as workspace:
            if workspace:
                yield workspace


@contextmanager
def _workspace_of(clone: Clone) -> Iterator[Workspace | None]:
    """None if the repository is gone or unreadable: its memories can still be browsed."""
    try:
        workspace = Workspace.of_clone(clone)
    except (NotSetUpError, GitError):
        yield None
        return
    with closing(workspace.store):
        yield workspace
