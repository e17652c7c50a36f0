"""Keeping a conversation's progress on each line up to date."""

import time
from collections.abc import Callable

from git_mem.capture import advancing, versions
from git_mem.capture.events import TurnWork
from git_mem.frozen import replace
from git_mem.git.repository import Repository
from git_mem.model import Place
from git_mem.store import progress
from git_mem.store.progress import Progress
from git_mem.workspace import Workspace

_KEPT_SECONDS = 30 * 86_400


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
    now = versions.with_checked_code(workspace.repo, now, work.last.uncommitted or ())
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
    if repo.root != work.last.root or not (record.may_have_work_left or record.last_words):
        return {}
    dirty = record.files if work.last.uncommitted is None else work.last.uncommitted
    return versions.as_of(repo, sorted(dirty, key=lambda p: p not in record.files), work.last.at)
