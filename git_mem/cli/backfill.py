"""`import --from transcripts`, with its progress bars."""

from git_mem import worker
from git_mem.capture import drain
from git_mem.capture.backfill import Backfill
from git_mem.cli import progress
from git_mem.exchange.importing import Tally
from git_mem.view import View
from git_mem.workspace import Workspace


def run(view: View, path: str | None) -> Tally:
    workspace = view.workspace or Workspace.open()
    backfill = Backfill(workspace, path)
    with progress.bar("Reading transcripts") as advance:
        backfill.read(advance)
    with worker.taking_over(workspace.store.home), progress.bar("Compressing turns") as advance:
        # Where hooks saw a turn too, theirs is the better record: it knows the commit.
        drain.drain(workspace)
        return backfill.file(advance)
