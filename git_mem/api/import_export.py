"""Bringing memories in from each source, and writing them out."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager

from git_mem import logbook, worker
from git_mem.adoption import past_commits
from git_mem.after_change import after_change
from git_mem.capture import process_queue
from git_mem.capture.backfill import Backfill
from git_mem.exchange import exporting, importing, jsonl
from git_mem.exchange.claude_mem import importer
from git_mem.exchange.importing import ImportCounts
from git_mem.view import View
from git_mem.workspace import Workspace

# Takes what is being done, and gives a function to call with how much is done, and of how much.
Progress = Callable[[str], AbstractContextManager[Callable[[int, int], None]]]


def import_jsonl(view: View, data: bytes, name: str, *, keep_names: bool) -> ImportCounts:
    records = jsonl.read(data, name)
    return _finish(view, importing.load(view.store, view.workspace, records, keep_names=keep_names))


def import_commits(view: View, revisions: str | None) -> ImportCounts:
    recorded = past_commits.record_history(view.workspace or Workspace.open(), revisions)
    return _finish(view, ImportCounts(observations=recorded))


def import_claude_mem(view: View, path: str | None, *, keep_names: bool) -> ImportCounts:
    return _finish(view, importer.load(view.store, view.workspace, path, keep_names=keep_names))


def import_transcripts(view: View, path: str | None, progress: Progress) -> ImportCounts:
    workspace = view.workspace or Workspace.open()
    backfill = Backfill(workspace, path)
    with progress("Reading transcripts") as advance:
        backfill.read(advance)
    with worker.holding_worker_lock(workspace.store.home), progress("Compressing turns") as advance:
        # Where hooks saw a turn too, theirs is the better record: it knows the commit.
        process_queue.drain(workspace)
        counts = backfill.file(advance)
    return _finish(view, counts)


def export(view: View) -> Iterator[dict[str, object]]:
    return exporting.records(view.store, view.scope.projects)


def _finish(view: View, counts: ImportCounts) -> ImportCounts:
    for note in counts.notes:
        logbook.say(note)
    if view.workspace:
        past_commits.mark_stale(view.workspace)
        after_change(view.workspace)
    return counts
