"""The public Python API. Everything that `git_mem` does not export is private."""

import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from git_mem import api, dates
from git_mem.context import briefing
from git_mem.model import Draft, Filters, Memory, Ref, known_type
from git_mem.search import engine
from git_mem.text import words
from git_mem.view import View
from git_mem.workspace import Workspace

Id = int | str  # 12, "#12" or "S12"


class Memories:
    """The memories of the repository around `folder`, as the command line there would see them.

    Each call looks at the repository afresh and holds nothing open, so an instance can be kept,
    and shared between threads. Paths are relative to the repository's root.
    """

    def __init__(self, folder: str | os.PathLike[str] = ".") -> None:
        self._folder = os.path.abspath(folder)

    def add(
        self,
        title: str,
        narrative: str = "",
        *,
        type: str = "discovery",  # noqa: A002 - the record's own name for it
        files: Sequence[str] = (),
        concepts: Sequence[str] = (),
        supersedes: Sequence[Id] = (),
        local: bool = False,
    ) -> Memory:
        with self._workspace() as workspace:
            draft = Draft(
                title=title,
                narrative=narrative,
                type=known_type(type),
                files_modified=_paths(workspace, files),
                concepts=words(concepts),
                local=local,
            )
            return api.remember(workspace, draft, supersedes=_refs(supersedes))

    def find(
        self,
        query: str | None = None,
        *,
        limit: int = 20,
        mode: str = "hybrid",
        types: Sequence[str] = (),
        concepts: Sequence[str] = (),
        files: Sequence[str] = (),
        since: str | None = None,
        until: str | None = None,
        unmerged: bool = False,
    ) -> list[Memory]:
        """The best matches for `query`; without one, the newest memories."""
        with self._workspace() as workspace:
            view = View.of(workspace).with_unmerged() if unmerged else View.of(workspace)
            filters = Filters(
                types=words(types),
                concepts=words(concepts),
                files=_paths(workspace, files),
                since=since and dates.parse(since),
                until=until and dates.parse(until, end_of_day=True),
            )
            if query is None:
                return view.recent(filters, limit)
            return engine.search(view, query, filters, mode=mode, limit=limit).memories

    def get(self, *ids: Id) -> list[Memory]:
        with self._workspace() as workspace:
            return View.of(workspace).get(_refs(ids))

    def forget(self, *ids: Id) -> None:
        with self._workspace() as workspace:
            api.forget(View.of(workspace), _refs(ids))

    def context(self) -> str:
        """What an agent that starts in this folder is told."""
        with self._workspace() as workspace:
            return briefing.build(View.of(workspace))

    def adopt(
        self, branch: str | None = None, *, undo: bool = False, dry_run: bool = False
    ) -> dict[str, object]:
        """Returns what `git mem adopt --json` prints."""
        with self._workspace() as workspace:
            return api.adopt(workspace, branch=branch, undo=undo, dry_run=dry_run).as_json()

    @contextmanager
    def _workspace(self) -> Iterator[Workspace]:
        workspace = Workspace.open(self._folder)
        with closing(workspace.store):
            yield workspace


def _refs(ids: Sequence[Id]) -> list[Ref]:
    return [Ref.parse(str(given)) for given in ids]


def _paths(workspace: Workspace, paths: Sequence[str]) -> tuple[str, ...]:
    return tuple(workspace.repo.relative(path, workspace.repo.root) for path in paths)
