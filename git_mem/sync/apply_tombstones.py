"""Carrying out the tombstones that arrive. Only its writer's erases a memory; others archive it."""

from collections.abc import Mapping, Sequence

from git_mem import dates
from git_mem.capture.erase import censor_received_summaries
from git_mem.frozen import Frozen, replace
from git_mem.model import LAST_VERSION, Memory
from git_mem.store import duplicates, erasure, reading, registers, tombstones
from git_mem.store.registers import UNSPOKEN, State
from git_mem.store.remote_state import RemoteState
from git_mem.store.tombstones import Tombstone
from git_mem.sync import own_pins, pointers, record_format, ref_format
from git_mem.sync.record_format import ARCHIVED, FORGOTTEN, MEMORY
from git_mem.text import count, some_of
from git_mem.workspace import Workspace

_MOST_NAMED = 10


class TombstoneClaim(Frozen):
    """A tombstone, with the ref that brought it and that ref's author."""

    tombstone: Tombstone
    ref: str
    name: str


class Applied(Frozen):
    erased: list[Memory]  # for `traces.scrub`
    archived: dict[str, str]  # who by, for each uid; some may have yet to arrive


def apply_tombstones(
    workspace: Workspace,
    remote_state: RemoteState,
    claims: Sequence[TombstoneClaim],
    authors: Mapping[str, str | None],
) -> Applied:
    """`authors` are those of the memories that are arriving with them, by uid."""
    store, project = workspace.store, workspace.project
    uids = registers.own_uids(store, project, (claim.tombstone.uid for claim in claims))
    forgotten = tombstones.of(store, uids.values())
    claims = [claim for claim in claims if uids[claim.tombstone.uid] not in forgotten]
    named = _named(workspace, [claim.tombstone for claim in claims], uids)
    uids |= {name: memory.uid for name, memory in named.items()}
    sources = remote_state.sources(uids)
    own_refs = {each.ref for each in remote_state.writer_refs().values() if each.own}
    own_refs.add(ref_format.own_ref(workspace))
    binding = []
    others = []
    for claim in claims:
        name = claim.tombstone.uid
        memory = named.get(name)
        author = memory.author if memory else authors.get(name)
        if claim.ref in own_refs or _is_the_writers(claim, memory, sources.get(name), author):
            binding.append(claim.tombstone)
        else:
            others.append(claim)
    erased = _erase(workspace, binding, named, uids)
    gone = {uids[tombstone.uid] for tombstone in binding}
    others = [claim for claim in others if uids[claim.tombstone.uid] not in gone]
    archived = _archive(workspace, {uids[claim.tombstone.uid]: claim.name for claim in others})
    return Applied(erased, archived)


def _is_the_writers(
    claim: TombstoneClaim, memory: Memory | None, source: str | None, author: str | None
) -> bool:
    """For a tombstone that another store sent. `source` is the ref that brought the text."""
    if memory and not memory.received_from:
        return False  # it was made here, and this may be its only copy
    if memory is None and source is None:
        return True  # nobody has the text, so nothing can be lost
    # The name covers a writer who has moved to another machine.
    return claim.ref == source or claim.name == author


def _named(
    workspace: Workspace, received: Sequence[Tombstone], uids: Mapping[str, str]
) -> dict[str, Memory]:
    """The memory that each tombstone names, under whatever uid."""
    store, project = workspace.store, workspace.project
    stored = pointers.of_project(workspace, uids.values())
    found = {name: stored[uid] for name, uid in uids.items() if uid in stored}
    unmatched = {each.uid: each for each in received if each.uid not in found}
    keys = {}
    if any(tombstone.key_digest for tombstone in unmatched.values()):
        keys = duplicates.keys_by_digest(store, project)
    for name, tombstone in unmatched.items():
        for duplicate in _duplicates(workspace, tombstone, keys.get(tombstone.key_digest or "")):
            if duplicate.uid not in stored:
                registers.link(store, project, name, duplicate.uid)
                stored[duplicate.uid] = found[name] = duplicate
                break
    return found


def _erase(
    workspace: Workspace,
    received: Sequence[Tombstone],
    named: Mapping[str, Memory],
    uids: Mapping[str, str],
) -> list[Memory]:
    store = workspace.store
    erased = list({uids[t.uid]: named[t.uid] for t in received if t.uid in named}.values())
    for memory in erased:
        if memory.pinned_here:
            own_pins.keep_a_copy(workspace, memory)
    if erased:
        censor_received_summaries(store, erased)
        erasure.erase(store, erased)
    # Whatever still has one of these uids is another project's, or is marked local.
    untouchable = {memory.uid for memory in reading.with_uids(store, [*uids, *uids.values()])}
    for tombstone in received:
        for uid in {tombstone.uid, uids[tombstone.uid]} - untouchable:
            tombstones.add_received(store, workspace.project, replace(tombstone, uid=uid))
    return erased


def _archive(workspace: Workspace, by_whom: Mapping[str, str]) -> dict[str, str]:
    """As if each had sent an archiving. Returns who did, by the uid of each that it may hide.

    A tombstone counts once, so that a memory which is brought back stays back.
    """
    store, project = workspace.store, workspace.project
    known = registers.of(store, project, by_whom)
    new = [uid for uid in by_whom if (uid, FORGOTTEN) not in known]
    stored = pointers.of_project(workspace, new)
    offered = []
    for uid in new:
        offered.append(record_format.state_of(Tombstone(uid=uid)))
        memory = stored.get(uid)
        if memory and memory.archived_at:
            continue
        version = UNSPOKEN
        # Only the writer passes it on, or each store would outbid the others with its own time.
        if memory and not memory.received_from:
            version = known[uid, ARCHIVED].state.version + 1 if (uid, ARCHIVED) in known else 1
        offered.append(((uid, ARCHIVED), State(min(version, LAST_VERSION), dates.now())))
    registers.merge(store, project, offered)
    pointers.apply(workspace, new)
    return {uid: by_whom[uid] for (uid, kind), _ in offered if kind == ARCHIVED}


def notices(workspace: Workspace, archived: Mapping[str, str]) -> list[str]:
    by_name: dict[str, list[str]] = {}
    for memory in sorted(reading.with_uids(workspace.store, archived), key=lambda each: each.ref):
        if memory.archived_at:
            by_name.setdefault(archived[memory.uid], []).append(memory.ref)
    found = []
    for name, refs in by_name.items():
        listed = some_of(refs, _MOST_NAMED)
        found.append(
            f"{name or 'a teammate'} forgot {count(len(refs), 'memory')} of another writer's, now "
            f"archived: {listed}. `git mem archive --undo ID` brings one back, and "
            "`git mem forget ID` erases it here"
        )
    return found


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
    shared = registers.of(store, project, (memory.uid for memory in alike))
    return [memory for memory in alike if (memory.uid, MEMORY) not in shared]
