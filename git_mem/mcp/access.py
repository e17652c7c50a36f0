"""Opening the store for one tool call, so that each sees the latest writes, merges and settings."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import Self

from git_mem.api import callers, clones
from git_mem.api.callers import Caller, CallPlaces
from git_mem.api.remember import Unplaced
from git_mem.errors import InputError, MemError, NotSetUpError
from git_mem.git.repository import Repository
from git_mem.paths import native
from git_mem.view import View
from git_mem.workspace import Workspace


@dataclass
class Call:
    """The tool call in hand."""

    caller: Caller
    places: CallPlaces | None = None  # once it has been looked for


_call: ContextVar[Call] = ContextVar("call")


def begin_call(caller: Caller) -> None:
    _call.set(Call(caller))


@dataclass
class Access:
    """Where the server was started, and what it reads when a call names no project."""

    folder: str
    main_worktree: str  # where it goes on from, once `folder` is removed
    project: str | None = None
    all_projects: bool = False
    repo: Repository | None = None  # around `folder`, if git mem was set up there at the start
    # Outside a repository, this one's settings say where the store is, as no variable may.
    last_visited: str | None = None

    @classmethod
    def at(cls, folder: str, project: str | None = None, *, all_projects: bool = False) -> Self:
        folder = os.path.abspath(folder)
        # Whatever is wrong is for each call to report: a server that exits tells the agent nothing.
        with suppress(MemError, OSError), closing(Workspace.open(folder)) as workspace:
            return cls(folder, workspace.clone.folder, project, all_projects, workspace.repo)
        return cls(folder, folder, project, all_projects)

    @contextmanager
    def reading(
        self, project: str | None = None, cwd: str | None = None, *, unmerged: bool = False
    ) -> Iterator[View]:
        view_from = partial(
            View.open,
            project=project or (None if cwd else self.project),
            unmerged=unmerged,
            all_projects=self.all_projects and not cwd,
        )
        try:
            view = view_from(_existing(cwd)) if cwd else self._of_the_caller(view_from)
        except NotSetUpError as error:
            raise self._lost(error) from error
        if view.workspace and not self.repo:
            self.last_visited = view.workspace.clone.folder
        with closing(view):
            yield view

    @contextmanager
    def anywhere(self) -> Iterator[View]:
        """For what has an id or a name of its own, and so needs no project."""
        view_from = partial(View.open, all_projects=True)
        view = view_from(self.last_visited) if self.last_visited else self._of_the_caller(view_from)
        with closing(view):
            yield view

    @contextmanager
    def writing(
        self, project: str | None, cwd: str | None
    ) -> Iterator[tuple[Workspace, Unplaced | None]]:
        """The caller's worktree; for another project, that project's main worktree."""
        with self.reading(project, cwd) as view:
            if view.project is None and view.workspace is None:
                raise self._lost(NotSetUpError("a memory belongs to one project"))
            with clones.workspace_to_write(view) as workspace:
                is_named = cwd or workspace is not view.workspace or view.scope.only_lines
                if is_named or _places().is_announced:
                    yield workspace, None
                else:
                    yield (
                        workspace,
                        Unplaced(_call.get().caller.arguments, _places().is_ambiguous),
                    )

    def caveat(self, cwd: str | None) -> str | None:
        """For a reader, if the call in hand could not be placed."""
        if cwd or not _places().is_ambiguous:
            return None
        return f"this is what {self._own_folder()} sees; if you work in another worktree, pass cwd"

    def _of_the_caller(self, view_from: Callable[[str | Repository], View]) -> View:
        """Most callers are in the server's own worktree, which is then opened only once."""
        repo = self.repo
        is_there = repo and os.path.isdir(repo.git_dir) and os.path.isdir(self.folder)
        view = view_from(repo if repo and is_there else self._own_folder())
        if view.workspace is None:
            return view
        call = _call.get()
        call.places = call.places or callers.places(view.workspace, call.caller)
        if len(call.places.roots) != 1 or view.workspace.repo.root in call.places.roots:
            return view
        view.close()
        return view_from(call.places.roots[0])

    def _own_folder(self) -> str:
        return self.folder if os.path.isdir(self.folder) else self.main_worktree

    def _lost(self, error: NotSetUpError) -> NotSetUpError:
        with self.anywhere() as view:
            known = view.known_projects()
        return NotSetUpError(f"{error}; or pass `project`, one of: {known}") if known else error


def _places() -> CallPlaces:
    return _call.get().places or CallPlaces()


def _existing(cwd: str) -> str:
    folder = native(cwd)
    if not (os.path.isabs(folder) and os.path.isdir(folder)):
        raise InputError(f"cwd is {folder!r}; give the absolute path of a folder that exists")
    return folder
