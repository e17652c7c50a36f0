"""`import --from transcripts`, with its progress bars."""

from git_mem import worker
from git_mem.capture import process_queue
from git_mem.capture.backfill import Backfill
from git_mem.cli import terminal
from git_mem.exchange.importing import ImportCounts
from git_mem.view import View
from git_mem.workspace import Workspace


def run(view: View, path: str | None) -> ImportCounts:
    workspace = view.workspace or Workspace.open()
    backfill = Backfill(workspace, path)
    with terminal.progress_bar("Reading transcripts") as advance:
        backfill.read(advance)
    with (
        worker.holding_worker_lock(workspace.store.home),
        terminal.progress_bar("Compressing turns") as advance,
    ):
        # Where hooks saw a turn too, theirs is the better record: it knows the commit.
        process_queue.drain(workspace)
        return backfill.file(advance)
