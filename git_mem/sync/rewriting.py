"""A writer's records again, without the text that has been forgotten or replaced."""

import json
from collections.abc import Iterator
from contextlib import suppress

from git_mem.errors import InputError
from git_mem.exchange.fields import Fields
from git_mem.git.object_cache import ObjectCache
from git_mem.store import graves, registers
from git_mem.store.channels import Channel
from git_mem.sync import layout
from git_mem.sync.records import FORGOTTEN, MEMORY


def kept_lines(channel: Channel, cache: ObjectCache, tip: str) -> Iterator[bytes]:
    """What a newer release wrote is kept too, unless it is about a forgotten memory."""
    store, project = channel.store, channel.project
    files = [entry for entry in cache.entries(tip) if not layout.objection_to_file(entry)]
    for entry, content in layout.read(cache, files):
        rows = []
        with suppress(InputError):
            rows = list(_legible(layout.lines(entry, content)))
        uids = registers.own_uids(store, project, (name for name, _, _, _ in rows))
        buried, held = graves.of(store, uids.values()), channel.held(uids)
        for name, kind, version, row in rows:
            latest = held.get((name, MEMORY))
            is_replaced = kind == MEMORY and latest is not None and version < latest.version
            if kind == FORGOTTEN or not (uids[name] in buried or is_replaced):
                yield row.rstrip() + b"\n"


def _legible(lines: list[layout.Line]) -> Iterator[tuple[str, str, int, bytes]]:
    """A damaged line is left out: nobody can tell whose text it holds."""
    for line in lines:
        with suppress(InputError, ValueError, RecursionError):
            given = Fields(json.loads(line.content))
            version = given.number("version") or 0
            yield given.text("uid"), given.text("record"), version, line.content
