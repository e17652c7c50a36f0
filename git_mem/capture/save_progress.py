"""Keeping a conversation's progress on each line up to date."""

import os
import time
from collections.abc import Callable

from git_mem.capture import advancing
from git_mem.capture.events import TurnWork
from git_mem.frozen import replace
from git_mem.git.repository import Repository
from git_mem.model import Place
from git_mem.store import progress
from git_mem.store.progress import Progress
from git_mem.workspace import Workspace

_KEPT_SECONDS = 30 * 86_400
_MOST_FILES = 200
_MOST_BYTES = 5_000_000
_FILE_CLOCK_SECONDS = 0.01  # a file's time comes from a coarser clock than an event's


def save(workspace: Workspace, work: TurnWork, find_place: Callable[[], Place]) -> None:
    """To take a turn again changes nothing. `find_place` is slow, and may make a line."""
    store, clone_id = workspace.store, workspace.clone.id
    own = progress.of_conversation(store, clone_id, work.last.session)
    earlier = advancing.own_record(work, own)
    if earlier and earlier.at >= work.last.at:
        return
    alone = advancing.advance(earlier, work, [])
    if alone == earlier or not (earlier or alone.asked or _bears_on_others(alone)):
        return
    place = find_place()
    # A renamed branch is the same line.
    earlier = next((each for each in own if each.line_id == place.line_id), earlier)
    now = advancing.advance(earlier, work, progress.on_line(store, clone_id, place.line_id))
    if earlier is None or now.at != earlier.at:
        now = replace(now, awaits=place.awaits, blobs=_blobs(workspace.repo, now, work))
    with store.transaction():
        # It may have been forgotten since it was read.
        if earlier is None or earlier.id in _ids(workspace, earlier.session):
            progress.put(store, clone_id, replace(now, line_id=place.line_id))
        progress.expire(store, time.time() - _KEPT_SECONDS)


def _bears_on_others(record: Progress) -> bool:
    return bool(record.may_have_work_left or record.edited_at or record.checks)


def _ids(workspace: Workspace, session: str) -> list[int | None]:
    records = progress.of_conversation(workspace.store, workspace.clone.id, session)
    return [record.id for record in records]


def _blobs(repo: Repository, record: Progress, work: TurnWork) -> dict[str, str]:
    """By these, a commit that only saves what the turn left is told from one that goes on."""
    if repo.root != work.last.root or not (record.may_have_work_left or record.checks):
        return {}
    dirty = record.files if work.last.uncommitted is None else work.last.uncommitted
    blobs = {}
    present = []
    for path in sorted(dirty, key=lambda path: path not in record.files)[:_MOST_FILES]:
        try:
            status = os.stat(os.path.join(repo.root, path))
        except OSError:
            blobs[path] = ""
            continue
        is_as_left = status.st_mtime <= work.last.at + _FILE_CLOCK_SECONDS
        is_a_file = os.path.isfile(os.path.join(repo.root, path))
        if is_as_left and is_a_file and status.st_size <= _MOST_BYTES:
            present.append(path)
    if present:
        oids = repo.git("hash-object", "--", *present, allow=[128]).split()
        blobs.update(zip(present, oids, strict=False))
    return blobs
