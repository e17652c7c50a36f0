"""Whether git shows that a conversation's work has landed, or has gone on without it."""

import time
from collections.abc import Sequence

from git_mem.adoption.apply import landings
from git_mem.adoption.snapshot import RefSnapshot
from git_mem.capture import advancing
from git_mem.git import history
from git_mem.git.history import Commit, oid_in
from git_mem.store import lines
from git_mem.store.progress import Progress
from git_mem.workspace import Workspace

# The trunk never lands, and has many tasks.
_TRUNK_SECONDS = 14 * 86_400
_MOST_COMMITS = 100
_MOST_ERRANDS = 3  # after more commits than these, nobody knows what still holds


def has_lapsed(workspace: Workspace, snapshot: RefSnapshot, record: Progress, head: str) -> bool:
    if record.line_id is None:
        if time.time() - record.at > _TRUNK_SECONDS:
            return True
    elif record.id and _has_landed(workspace, record, record.line_id):
        return True
    return has_gone_on(workspace, snapshot, record, head)


def has_gone_on(workspace: Workspace, snapshot: RefSnapshot, record: Progress, head: str) -> bool:
    """Whether a commit has been written since that takes its work further than it left it."""
    if not head or head == record.commit:
        return False
    repo = workspace.repo
    known = [record.commit] if record.commit else []
    others = snapshot.trunk_tips if record.line_id is not None else []
    # Git counts whole seconds. Within the last one, only the record's own commit tells the order.
    since = int(record.at) + (not known)
    made = history.commits(repo, [head], [*known, *others], limit=_MOST_COMMITS, since=since)
    written = [each for each in made if each.time >= since and len(each.parents) < 2]
    if known and any(each.time == since for each in written):
        before = history.commits(repo, known, [head], limit=_MOST_COMMITS, since=since)
        rebased = {(each.time, each.message) for each in before}
        written = [each for each in written if (each.time, each.message) not in rebased]
    return goes_beyond(record, written)


def goes_beyond(record: Progress, written: Sequence[Commit]) -> bool:
    """Pure. On the trunk, other people's work arrives all the time, so only its own files count.

    On a branch a commit is judged as a turn is, and a few errands leave the work where it was.
    """
    errands = 0
    for commit in written:
        changed = [
            path
            for path, (_, after) in commit.changes.items()
            if oid_in(after) != record.blobs.get(path)
        ]
        if not set(changed).isdisjoint(record.files):
            return True
        if changed and record.line_id is not None:
            if not advancing.is_another_job(record, commit.subject, changed, commit.message):
                return True
            errands += 1
    return errands > _MOST_ERRANDS


def _has_landed(workspace: Workspace, record: Progress, line_id: int) -> bool:
    for line in lines.with_ids(workspace.store, [line_id]):
        return any(landing.seq >= record.awaits for landing in landings(workspace.store, line))
    return False
