"""Bringing memories in from each source, and writing them out."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing
from tempfile import TemporaryFile
from typing import IO

from git_mem import clients, logbook, worker
from git_mem.adoption import past_commits
from git_mem.after_change import after_change
from git_mem.capture import process_queue
from git_mem.capture.backfill import Backfill
from git_mem.config import store_home
from git_mem.errors import MemError, StoreDamagedError
from git_mem.exchange import exporting, importing, jsonl
from git_mem.exchange.claude_mem import importer
from git_mem.exchange.importing import ImportCounts
from git_mem.git.repository import ambient_settings
from git_mem.model import Scope
from git_mem.store import maintenance, projects
from git_mem.view import View
from git_mem.workspace import Workspace

# Takes what is being done, and gives a function to call with how much is done, and of how much.
Progress = Callable[[str], AbstractContextManager[Callable[[int, int], None]]]


def open_for_import() -> View:
    view = View.unreconciled()
    maintenance.check_if_small(view.store)
    return view


def import_jsonl(view: View, file: IO[bytes], name: str, *, keep_names: bool) -> ImportCounts:
    records = jsonl.read(file, name)
    return _finish(view, importing.load(view.store, view.workspace, records, keep_names=keep_names))


def import_commits(view: View, revisions: str | None) -> ImportCounts:
    recorded = past_commits.record_history(view.workspace or Workspace.open(), revisions)
    return _finish(view, ImportCounts(observations=recorded))


def import_claude_mem(view: View, path: str | None, *, keep_names: bool) -> ImportCounts:
    return _finish(view, importer.load(view.store, view.workspace, path, keep_names=keep_names))


def import_transcripts(view: View, path: str | None, progress: Progress) -> ImportCounts:
    workspace = view.workspace or Workspace.open()
    home = workspace.store.home
    with TemporaryFile(dir=home) as scratch:
        usual = {each.folder(): each.transcripts for each in clients.every() if each.transcripts}
        backfill = Backfill(workspace, path, usual, scratch)
        with progress("Reading transcripts") as advance:
            backfill.read(advance)
        with worker.holding_worker_lock(home), progress("Compressing turns") as advance:
            # Where hooks saw a turn too, theirs is the better record: it knows the commit.
            process_queue.drain(workspace)
            counts = backfill.file(advance)
    return _finish(view, counts)


def export(project: str | None, *, all_projects: bool) -> Iterator[dict[str, object]]:
    """From a damaged store, this gives what can be saved and then raises StoreDamagedError."""
    try:
        with closing(View.open(project=project, all_projects=all_projects)) as view:
            maintenance.check(view.store)
            yield from exporting.records(view.store, view.scope.projects)
    except StoreDamagedError as error:
        yield from _export_salvage(project, all_projects=all_projects)
        raise StoreDamagedError(f"the export may be incomplete, because {error}") from error


def _export_salvage(project: str | None, *, all_projects: bool) -> Iterator[dict[str, object]]:
    from git_mem.store import salvage

    settings = ambient_settings()
    with salvage.rescued(store_home(settings)) as store:
        view = View(store, settings, Scope(projects=None, unmerged=True))
        own = projects.with_uid(store, settings.get("mem.projectid") or "")
        if project:
            view = view.for_project(project)
        elif own and not all_projects:
            view = view.for_project(own.name)
        yield from exporting.records(store, view.scope.projects)


def _finish(view: View, counts: ImportCounts) -> ImportCounts:
    for note in counts.notes:
        logbook.say(note)
    if view.workspace:
        try:
            past_commits.mark_stale(view.workspace)
        except MemError as error:
            # The import itself is stored, and must not look as if it had failed.
            logbook.say(f"the imported memories were not checked for staleness: {error}")
        after_change(view.workspace)
    return counts
