"""Where the server stands, and the views that requests open from there.

Each request has its own connection to the store, and closes it.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field

from git_mem.api import clones
from git_mem.errors import NotSetUpError
from git_mem.git.gitdir import GitDir
from git_mem.view import View
from git_mem.web.parameters import Parameters


@dataclass(frozen=True)
class ViewerSession:
    home: str
    # The worktree where it was started, then the main one, since worktrees come and go.
    folders: tuple[str, ...] = ()
    _reconciled: clones.RefStamps = field(default_factory=dict)

    @classmethod
    def here(cls) -> ViewerSession:
        with closing(View.unreconciled()) as view:
            if view.workspace is None:
                worktree = GitDir.around(os.getcwd())  # `init` may yet be run there
                return cls(view.store.home, (worktree.root,) if worktree else ())
            return cls(view.store.home, (view.workspace.repo.root, view.workspace.clone.folder))

    @contextmanager
    def view(self, given: Parameters) -> Iterator[View]:
        """What the command line shows here for these scope options. Outside, the whole store."""
        project = given.text("project")
        line_id = given.number("line", least=1)
        unmerged = given.flag("all") or given.flag("dead_ends")
        all_projects = given.flag("all_projects") and not project
        with closing(self._open(all_projects=all_projects)) as opened:
            view = opened
            if line_id:
                view = view.for_line(line_id)
            elif project:
                view = view.for_project(project)
            clones.catch_up(view, self._reconciled)
            yield view.with_unmerged() if unmerged else view

    def not_set_up(self, view: View) -> str | None:
        """The repository where it was started, if that has no memories since `init` has not run."""
        return None if view.workspace else next(filter(os.path.isdir, self.folders), None)

    def _open(self, *, all_projects: bool) -> View:
        folder = next(filter(os.path.isdir, self.folders), self.home)
        try:
            return View.open(folder, all_projects=all_projects or folder == self.home)
        except NotSetUpError:
            return View.open(folder, all_projects=True)
