"""A writer's records again, without the text that has been forgotten or replaced."""

import json
from collections.abc import Iterator
from contextlib import suppress

from git_mem.errors import InputError
from git_mem.exchange.fields import Fields
from git_mem.git.object_cache import ObjectCache
from git_mem.store import registers, tombstones
from git_mem.store.remote_state import RemoteState
from git_mem.sync import ref_format
from git_mem.sync.record_format import FORGOTTEN, MEMORY


def kept_lines(remote_state: RemoteState, cache: ObjectCache, tip: str) -> Iterator[bytes]:
    """What a newer release wrote is kept too, unless it is about a forgotten memory."""
    store, project = remote_state.store, remote_state.project
    files = [entry for entry in cache.entries(tip) if not ref_format.objection_to_file(entry)]
    for entry, content in ref_format.read(cache, files):
        rows = []
        with suppress(InputError):
            rows = list(_legible(ref_format.lines(entry, content)))
        uids = registers.own_uids(store, project, (name for name, _, _, _ in rows))
        forgotten, held = tombstones.of(store, uids.values()), remote_state.held(uids)
        for name, kind, version, row in rows:
            latest = held.get((name, MEMORY))
            is_replaced = kind == MEMORY and latest is not None and version < latest.version
            if kind == FORGOTTEN or not (uids[name] in forgotten or is_replaced):
                yield row.rstrip() + b"\n"


def _legible(lines: list[ref_format.RawRecord]) -> Iterator[tuple[str, str, int, bytes]]:
    """A damaged line is left out: nobody can tell whose text it holds."""
    for line in lines:
        with suppress(InputError, ValueError, RecursionError):
            given = Fields(json.loads(line.content))
            version = given.number("version") or 0
            yield given.text("uid"), given.text("record"), version, line.content
