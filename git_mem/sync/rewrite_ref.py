"""A writer's records again, without the text that has been forgotten or replaced."""

import json
from collections.abc import Iterator
from contextlib import suppress

from git_mem.errors import InputError
from git_mem.exchange.fields import Fields
from git_mem.frozen import Frozen
from git_mem.git.object_cache import ObjectCache
from git_mem.store import registers, tombstones
from git_mem.store.remote_state import RemoteState
from git_mem.sync import ref_format
from git_mem.sync.record_format import FORGOTTEN, MEMORY, opened


class _RecordLine(Frozen):
    """Enough of a record, of any release, to decide whether it stays."""

    uid: str
    kind: str
    version: int
    content: bytes


def kept_lines(remote_state: RemoteState, cache: ObjectCache, tip: str) -> Iterator[bytes]:
    """What a newer release wrote is kept too, unless it is about a forgotten memory."""
    store, project = remote_state.store, remote_state.project
    for entry, content in ref_format.read(cache, ref_format.record_files(cache, tip)):
        try:
            lines = list(_readable(ref_format.lines(entry, content)))
        except InputError:
            continue
        uids = registers.own_uids(store, project, (line.uid for line in lines))
        forgotten = tombstones.of(store, uids.values())
        held = remote_state.held(uids)
        for line in lines:
            latest = held.get((line.uid, MEMORY))
            is_replaced = line.kind == MEMORY and latest and line.version < latest.version
            if line.kind == FORGOTTEN or not (uids[line.uid] in forgotten or is_replaced):
                yield line.content.rstrip() + b"\n"


def _readable(lines: list[ref_format.RawRecord]) -> Iterator[_RecordLine]:
    """A damaged line is left out: nobody can tell whose text it holds."""
    for line in lines:
        with suppress(InputError, ValueError, RecursionError):
            given = opened(Fields(json.loads(line.content)))
            version = given.number("version") or 0
            yield _RecordLine(given.text("uid"), given.text("record"), version, line.content)
