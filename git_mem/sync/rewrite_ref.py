"""A writer's records again, without the text that has been forgotten, replaced or withheld."""

import json
from collections.abc import Collection, Iterator
from contextlib import suppress

from git_mem.errors import InputError
from git_mem.exchange.fields import Fields
from git_mem.frozen import Frozen, replace
from git_mem.git.object_cache import ObjectCache
from git_mem.store import registers, tombstones
from git_mem.store.registers import Key, State
from git_mem.store.remote_state import RemoteState
from git_mem.sync import ref_format
from git_mem.sync.checkpoint_format import CHECKPOINT
from git_mem.sync.record_format import (
    FORGOTTEN,
    MEMORY,
    WITHHELD,
    Pointer,
    WireRecord,
    encode,
    opened,
)


class _RecordLine(Frozen):
    """Enough of a record, of any release, to decide whether it stays."""

    uid: str
    kind: str
    version: int
    content: bytes
    line: str  # the uid of a memory's line
    tip: str  # a checkpoint's


def kept_lines(
    remote_state: RemoteState, cache: ObjectCache, tip: str, withheld: Collection[str]
) -> Iterator[bytes]:
    """Less the text of the memories named `withheld`, and the checkpoints of any tips among them.

    What a newer release wrote is kept, unless it is about a forgotten memory.
    """
    store, project = remote_state.store, remote_state.project
    # Teammates would otherwise take the text for lost, and put it back.
    in_its_place: dict[Key, WireRecord] = {}
    kept: set[Key] = set()
    checkpoints: list[_RecordLine] = []
    lines_with_text: set[str] = set()
    for batch in ref_format.batches(cache, tip):
        lines = list(_readable(batch))
        uids = registers.own_uids(store, project, (line.uid for line in lines))
        forgotten = tombstones.of(store, uids.values())
        held = remote_state.held(uids)
        for line in lines:
            tombstone = forgotten.get(uids[line.uid])
            latest = held.get((line.uid, MEMORY))
            if line.kind == CHECKPOINT:
                checkpoints.append(line)
            elif tombstone and line.kind != FORGOTTEN:
                in_its_place[line.uid, FORGOTTEN] = replace(tombstone, uid=line.uid)
            elif line.kind == MEMORY and line.uid in withheld:
                in_its_place[line.uid, WITHHELD] = Pointer(line.uid, WITHHELD, State(1, "true"))
            elif not (line.kind == MEMORY and latest and line.version < latest.version):
                kept.add((line.uid, line.kind))
                lines_with_text.add(line.line)
                yield line.content
    needed = [each for each in checkpoints if each.uid in lines_with_text]
    yield from (each.content for each in needed if each.tip not in withheld)
    for key, record in in_its_place.items():
        if key not in kept:
            yield encode(record)


def _readable(lines: list[ref_format.RawRecord]) -> Iterator[_RecordLine]:
    """A damaged line is left out: nobody can tell whose text it holds."""
    for line in lines:
        with suppress(InputError, ValueError, RecursionError):
            given = opened(Fields(json.loads(line.content)))
            kind = given.text("record")
            origin = given.child("line") if kind == MEMORY else None
            yield _RecordLine(
                uid=given.text("uid"),
                kind=kind,
                version=given.number("version") or 0,
                content=line.content.rstrip() + b"\n",
                line=origin.text("uid") if origin else "",
                tip=given.text("tip") if kind == CHECKPOINT else "",
            )
