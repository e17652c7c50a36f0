"""Carrying out the tombstones that arrive."""

from collections.abc import Sequence
from dataclasses import replace

from git_mem.model import Memory
from git_mem.store import erasure, graves, reading, registers, twins
from git_mem.store.graves import Tombstone
from git_mem.sync import pointers
from git_mem.sync.records import MEMORY
from git_mem.workspace import Workspace


def obey(workspace: Workspace, stones: Sequence[Tombstone]) -> list[Memory]:
    """Erase what the tombstones name, under whatever uid. Returns it, for `api.scrub`."""
    store, project = workspace.store, workspace.project
    uids = registers.own_uids(store, project, (stone.uid for stone in stones))
    doomed = pointers.of_project(workspace, uids.values())
    buried = graves.of(store, uids.values())
    stones = [stone for stone in stones if uids[stone.uid] not in buried]
    strangers = [stone for stone in stones if uids[stone.uid] not in doomed]
    keys = twins.keys_by_digest(store, project) if any(s.key_digest for s in strangers) else {}
    for stone in strangers:
        found = _twins(workspace, stone, keys.get(stone.key_digest or ""))
        if twin := next((memory for memory in found if memory.uid not in doomed), None):
            registers.link(store, project, stone.uid, twin.uid)
            doomed[twin.uid], uids[stone.uid] = twin, twin.uid
    if doomed:
        erasure.erase(store, list(doomed.values()))
    # Whatever still has one of these uids is another project's, or is marked local.
    untouchable = {memory.uid for memory in reading.with_uids(store, [*uids, *uids.values()])}
    for stone in stones:
        for uid in {stone.uid, uids[stone.uid]} - untouchable:
            graves.bury(store, project, replace(stone, uid=uid))
    return list(doomed.values())


def _twins(workspace: Workspace, stone: Tombstone, key: str | None) -> list[Memory]:
    store, project = workspace.store, workspace.project
    if stone.commit and (same := twins.of_commit(store, project, stone.commit)):
        return same
    if key:
        return twins.with_key(store, project, key)
    # One that the remote has under its own uid may be a duplicate that was kept on purpose.
    alike = twins.with_fingerprint(store, project, filter(None, [stone.fingerprint]))
    shared = registers.of(store, project, (memory.uid for memory in alike))
    return [memory for memory in alike if (memory.uid, MEMORY) not in shared]
