"""The public Python API. Everything that `git_mem` does not export is private."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Unpack

from git_mem import logbook
from git_mem.api import (
    adopt,
    context,
    edit,
    find,
    forget,
    maintain,
    remember,
    review,
    values,
)
from git_mem.api.archive import archive
from git_mem.api.filters import FilterArguments, build_filters
from git_mem.api.handovers import hand_overs
from git_mem.api.pin import pin, pinned, run_by_agent
from git_mem.api.promote import promote
from git_mem.api.recall_preview import preview
from git_mem.api.status import project_status
from git_mem.api.values import LARGEST_COUNT, Id, Ids, Text, Texts
from git_mem.errors import MemError, StoreError
from git_mem.explain.why import why
from git_mem.model import Memory
from git_mem.view import View
from git_mem.workspace import Workspace

Json = dict[str, object]  # what the command of the same name prints with --json


class Found(list[Memory]):
    """A list of memories, which also knows how well they answer the query."""

    neighbours: frozenset[str] = frozenset()  # the refs of those with none of its main words
    note: str | None = None  # what `git mem search` would say on standard error


class Memories:
    """The memories of the repository around `folder`, as the command line there would see them.

    Each call looks at the repository afresh and holds nothing open, so an instance can be kept,
    and shared between threads. Paths are relative to the repository's root. Wherever a list is
    taken, so is a single value.
    """

    def __init__(self, folder: str | os.PathLike[str] = ".") -> None:
        self._folder = os.path.abspath(folder)

    def add(
        self,
        title: str,
        narrative: str = "",
        *,
        type: str = "discovery",  # noqa: A002 - the record's own name for it
        files: Texts = (),
        concepts: Texts = (),
        supersedes: Ids = (),
        local: bool = False,
        pin: bool = False,
        all_branches: bool = False,
        personal: bool = False,
    ) -> Memory:
        """Remember something on this branch, on `all_branches` or, if `personal`, everywhere."""
        with self._workspace() as workspace:
            draft = remember.build_draft(
                workspace, title, narrative, kind=type, files=files, concepts=concepts, local=local
            )
            if personal:
                view = View.of(workspace)
                return remember.remember_personal(view, draft, supersedes=supersedes, pin=pin)
            return remember.remember(
                workspace, draft, supersedes=supersedes, pin=pin, all_branches=all_branches
            )

    def edit(
        self,
        id: Id,  # noqa: A002
        *,
        title: str | None = None,
        narrative: str | None = None,
        type: str | None = None,  # noqa: A002
        facts: Texts | None = None,
        files: Texts | None = None,
        concepts: Texts | None = None,
    ) -> Memory:
        """Replace the fields that are given. What they said is kept in the memory's `history`."""
        changes = {
            "title": title,
            "narrative": narrative,
            "type": type,
            "facts": facts,
            "files_modified": files,
            "concepts": concepts,
        }
        with self._workspace() as workspace:
            return edit.edit(View.of(workspace), id, changes).memory

    def find(
        self,
        query: str | None = None,
        *,
        limit: int = 20,
        mode: str = "hybrid",
        unmerged: bool = False,
        **filters: Unpack[FilterArguments],
    ) -> Found:
        """The best matches for `query`; without one, the newest memories."""
        for name in filters.keys() - FilterArguments.__optional_keys__:
            raise TypeError(f"find() got an unexpected keyword argument {name!r}")
        if isinstance(limit, int):
            limit = min(limit, LARGEST_COUNT)  # `sys.maxsize` is how a program asks for all
        with self._workspace() as workspace:
            view = View.of(workspace)
            if unmerged:
                view = view.with_unmerged()
            chosen = build_filters(view, {name: v for name, v in filters.items() if v != ""})
            results = find.find(view, query, chosen, mode=mode or "hybrid", limit=limit)
        found = Found(results.memories)
        found.neighbours, found.note = results.neighbours, "; ".join(results.notes) or None
        return found

    def get(self, *ids: Id) -> list[Memory]:
        with self._workspace() as workspace:
            return find.get(View.of(workspace), ids)

    def forget(self, *ids: Id) -> None:
        """Erase memories for good. Raises afterwards if a file could not be cleaned of them."""
        with self._workspace() as workspace:
            done, is_clean = forget.forget(View.of(workspace), ids)
        if done.others:
            logbook.say(
                f"some of the text may stay in other memories: `{done.command}` erases them"
            )
        if not is_clean:
            raise StoreError(
                "the memories are erased, but their text may stay where standard error says"
            )

    def archive(self, *ids: Id, undo: bool = False) -> list[Memory]:
        """Hide memories, or restore archived and superseded ones."""
        with self._workspace() as workspace:
            return archive(View.of(workspace), ids, undo=undo)

    def pin(self, *ids: Id, undo: bool = False) -> list[Memory]:
        """Pin memories, or unpin them. In an agent's shell, the pin is the agent's."""
        with self._workspace() as workspace:
            return pin(View.of(workspace), ids, by_agent=run_by_agent(), undo=undo)

    def pins(self) -> list[Memory]:
        with self._workspace() as workspace:
            return pinned(View.of(workspace))

    def context(self) -> str:
        """What an agent that starts in this folder is told."""
        with self._workspace() as workspace:
            view = View.of(workspace)
            return context.start_up_context(
                view, folder=context.folder_in(view, self._folder)
            ).whole

    def recall(self, prompt: str = "", *, files: Texts = ()) -> Json:
        """What a new conversation would be told at this prompt, and at each `PATH[:LINE]`."""
        with self._workspace() as workspace:
            return preview(View.of(workspace), values.string("prompt", prompt), files).as_json()

    def why(self, target: Text, *, limit: int = 10) -> Json:
        """Where `PATH`, `PATH:LINE` or `PATH:FIRST-LAST` came from, and what was known then."""
        target, limit = values.string("target", target), values.count("limit", limit)
        with self._workspace() as workspace:
            return why(View.of(workspace), target, start=workspace.repo.root, limit=limit).as_json()

    def hand_overs(self, *, unmerged: bool = False) -> list[Json]:
        """What conversations left unfinished on this branch or, if `unmerged`, on any."""
        with self._workspace() as workspace:
            view = View.of(workspace)
            found = hand_overs(view.with_unmerged() if unmerged else view)
        return [hand_over.as_json() for hand_over in found]

    def status(self) -> Json:
        with self._workspace() as workspace:
            return project_status(workspace).as_json()

    def review(self) -> list[Json]:
        """What waits for the user."""
        with self._workspace() as workspace:
            return [item.as_json() for item in review.queue(View.of(workspace))]

    def settle(self, answer: str, *items: Id) -> list[Json]:
        """Answer items of `review`, each named by its id or its memory's. An agent may not."""
        with self._workspace() as workspace:
            settled = review.settle(View.of(workspace), answer, values.id_words(items))
        return [each.as_json() for each in settled]

    def promote(
        self,
        id: Id,  # noqa: A002
        *,
        file: Text | None = None,
        allow: bool = False,
        dry_run: bool = False,
    ) -> Json:
        """Write a lesson into `file`, or else the instruction file that the project has."""
        with self._workspace() as workspace:
            if file is not None:
                file = os.path.join(workspace.repo.root, values.string("file", file))
            done = promote(View.of(workspace), id, file, dry_run=dry_run, allow=allow)
        for warning in done.warnings:
            logbook.say(warning)
        return done.as_json()

    def flush(self) -> None:
        """Do the worker's queued work now, so that agents' latest turns can be found."""
        with self._workspace() as workspace:
            maintain.flush(workspace)

    def adopt(
        self, branch: str | None = None, *, undo: bool = False, dry_run: bool = False
    ) -> Json:
        with self._workspace() as workspace:
            return adopt.adopt(workspace, branch=branch, undo=undo, dry_run=dry_run).as_json()

    @contextmanager
    def _workspace(self) -> Iterator[Workspace]:
        try:
            with closing(Workspace.open(self._folder)) as workspace:
                yield workspace
        except OSError as error:
            raise MemError(logbook.describe(error)) from error
