"""What an agent is told of the branch that a memory was left on: only what is known."""

from collections.abc import Collection
from contextlib import suppress

from git_mem.adoption.line_status import PROBABLY_LANDED, LineStatus, line_statuses
from git_mem.adoption.snapshot import RefSnapshot
from git_mem.git.process import GitTimeoutError
from git_mem.model import Fate
from git_mem.store import checkpoints, lines
from git_mem.text import one_line
from git_mem.workspace import Workspace

_NAME_WIDTH = 60


def of_lines(
    workspace: Workspace, snapshot: RefSnapshot, line_ids: Collection[int]
) -> dict[int, Fate]:
    store = workspace.store
    committed = {found.line_id for found in checkpoints.of_lines(store, line_ids)}
    fates = {}
    for line in lines.with_ids(store, line_ids):
        is_idle = line.tip and line.id not in committed
        known = "made no commit" if is_idle else "may have been merged"
        fates[line.id] = Fate(f"from {one_line(line.name, _NAME_WIDTH)}, which {known}")
    # A hook that runs out of time knows no more than that.
    with suppress(GitTimeoutError):
        repository = (workspace.repo, snapshot)
        for status in line_statuses(
            store, workspace.project, repository, line_ids, search_for=line_ids, most_searched=None
        ):
            fates[status.line.id] = _fate(status) or fates[status.line.id]
    return fates


def _fate(status: LineStatus) -> Fate | None:
    name = one_line(status.line.name, _NAME_WIDTH)
    if status.never_merged:
        return Fate(f"tried on {name}, not merged", is_dead_end=True)
    if status.reverted_by:
        return Fate(f"from {name}, merged and then reverted by {status.reverted_by[:7]}")
    if status.kept_in:
        return Fate(f"from {name}, kept in {one_line(status.kept_in, _NAME_WIDTH)}")
    if status.partly_landed or status.state == PROBABLY_LANDED:
        return Fate(f"from {name}, which has {status.standing}")
    return None
