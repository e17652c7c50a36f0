"""Telling the user, once, of a branch that a pull has left only probably landed."""

import shlex

from git_mem.adoption.line_status import PROBABLY_LANDED, line_statuses
from git_mem.adoption.snapshot import RefSnapshot
from git_mem.store import checkpoints
from git_mem.store.checkpoints import Checkpoint
from git_mem.workspace import Workspace

_MOST_AT_ONCE = 5


def take(workspace: Workspace, snapshot: RefSnapshot, resembled: list[Checkpoint]) -> list[str]:
    """A sentence for each line of these checkpoints that has probably landed."""
    store = workspace.store
    line_ids = list(dict.fromkeys(found.line_id for found in reversed(resembled)))[:_MOST_AT_ONCE]
    sentences = []
    told = set()
    repository = (workspace.repo, snapshot)
    for status in line_statuses(store, workspace.project, repository, line_ids, most_searched=0):
        if status.state == PROBABLY_LANDED:
            name = status.line.name
            told.add(status.line.id)
            sentences.append(
                f"{name} has probably landed: `git mem adopt --fetch` asks the host, and "
                f"`git mem adopt --branch {shlex.quote(name)}` adopts it on your word"
            )
    for line_id in line_ids:
        checkpoints.set_looked_at(store, line_id, told=line_id in told)
    return sentences
