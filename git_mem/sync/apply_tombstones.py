"""Carrying out the tombstones that arrive."""

from collections.abc import Sequence

from git_mem.frozen import replace
from git_mem.model import Memory
from git_mem.store import duplicates, erasure, reading, registers, tombstones
from git_mem.store.tombstones import Tombstone
from git_mem.sync import own_pins, pointers
from git_mem.sync.record_format import MEMORY
from git_mem.workspace import Workspace


def apply_tombstones(workspace: Workspace, received: Sequence[Tombstone]) -> list[Memory]:
    """Erase what the tombstones name, under whatever uid. Returns it, for `api.scrub`."""
    store, project = workspace.store, workspace.project
    uids = registers.own_uids(store, project, (tombstone.uid for tombstone in received))
    to_erase = pointers.of_project(workspace, uids.values())
    forgotten = tombstones.of(store, uids.values())
    received = [tombstone for tombstone in received if uids[tombstone.uid] not in forgotten]
    unmatched = [tombstone for tombstone in received if uids[tombstone.uid] not in to_erase]
    keys = {}
    if any(tombstone.key_digest for tombstone in unmatched):
        keys = duplicates.keys_by_digest(store, project)
    for tombstone in unmatched:
        for duplicate in _duplicates(workspace, tombstone, keys.get(tombstone.key_digest or "")):
            if duplicate.uid not in to_erase:
                registers.link(store, project, tombstone.uid, duplicate.uid)
                to_erase[duplicate.uid] = duplicate
                uids[tombstone.uid] = duplicate.uid
                break
    own_pins.keep_copies(workspace, to_erase.values())
    if to_erase:
        erasure.erase(store, list(to_erase.values()))
    # Whatever still has one of these uids is another project's, or is marked local.
    untouchable = {memory.uid for memory in reading.with_uids(store, [*uids, *uids.values()])}
    for tombstone in received:
        for uid in {tombstone.uid, uids[tombstone.uid]} - untouchable:
            tombstones.add_received(store, project, replace(tombstone, uid=uid))
    return list(to_erase.values())


def _duplicates(workspace: Workspace, tombstone: Tombstone, key: str | None) -> list[Memory]:
    store, project = workspace.store, workspace.project
    if tombstone.commit:
        same = duplicates.of_commit(store, project, tombstone.commit)
        if same:
            return same
    if key:
        return duplicates.with_key(store, project, key)
    if not tombstone.fingerprint:
        return []
    # One that the remote has under its own uid may be a duplicate that was kept on purpose.
    alike = duplicates.with_fingerprint(store, project, [tombstone.fingerprint])
    alike += duplicates.known_formerly_as(store, project, [tombstone.fingerprint])
    shared = registers.of(store, project, (memory.uid for memory in alike))
    return [memory for memory in alike if (memory.uid, MEMORY) not in shared]
