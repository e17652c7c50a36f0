"""Reading what was fetched into the store. Every step can be repeated, in any order."""

import math
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, suppress

from git_mem import __version__, logbook, traces
from git_mem.adoption import past_commits
from git_mem.adoption.outcome import Change
from git_mem.adoption.snapshot import RefSnapshot
from git_mem.after_change import only_a_warning
from git_mem.errors import InputError
from git_mem.git.transport import Remote
from git_mem.model import Memory
from git_mem.store import registers, slices
from git_mem.store.registers import Key, State
from git_mem.store.remote_state import RemoteState
from git_mem.store.tombstones import Tombstone
from git_mem.sync import apply_edits, apply_tombstones, decoder, pointers, record_format, ref_format
from git_mem.sync.apply_tombstones import TombstoneClaim
from git_mem.sync.checkpoint_format import CheckpointRecord
from git_mem.sync.fetch import Fetched, RefUpdate
from git_mem.sync.merge import Merger
from git_mem.sync.receive_branches import BranchReceiver
from git_mem.sync.record_format import PINNED, MemoryRecord, WireRecord
from git_mem.sync.ref_format import RawRecord
from git_mem.sync.remote_branches import RemoteBranches
from git_mem.sync.result import Skipped, SyncCounts
from git_mem.workspace import Workspace

_RECORDS_AT_ONCE = 1_000
# Hooks give up on the write lock after two seconds, so it is held for a little at a time.
_RECORDS_IN_A_TRANSACTION = 5_000
_BYTES_IN_A_TRANSACTION = 2 * 2**20
_LEAST_COST = 100  # of a batch, in records
_MOST_COMPLAINTS = 20  # about one ref


class Receiver:
    def __init__(self, workspace: Workspace, remote_state: RemoteState, remote: Remote) -> None:
        self._workspace = workspace
        self._store = workspace.store
        self._project = workspace.project
        self._state = remote_state
        self._cache = remote.cache
        self._remote = remote.name
        self._merger = Merger(workspace, remote.name)
        self._branches = BranchReceiver(workspace, remote_state, self._merger)
        self._pinned: set[str] = set()
        self._latest: dict[str, int] = {}
        self._changed: set[str] = set()
        self._erased = 0
        self._archived: dict[str, str] = {}
        self._complaints: dict[str, int] = {}
        self.skipped: list[Skipped] = []
        self.archived_by: list[str] = []
        self.adoptions: list[Change] = []

    @property
    def tally(self) -> SyncCounts:
        added = self._merger.added.keys()
        changed = (self._changed | self._merger.revised) - added
        return SyncCounts(memories=len(added), changes=len(changed), forgotten=self._erased)

    @property
    def pins(self) -> list[Memory]:
        """Those that teammates' pins have just made reference data here."""
        found = pointers.of_project(self._workspace, self._pinned & self._changed).values()
        pinned = [m for m in found if m.pinned and not (m.pinned_here or m.archived_at)]
        return sorted(pinned, key=lambda memory: memory.ref)

    def receive(self, fetched: Fetched, snapshot: RefSnapshot, branches: RemoteBranches) -> None:
        for skipped in fetched.skipped:
            self._report(skipped)
        with self._store.transaction():
            for writer_ref in fetched.lost:
                self._state.disregard(writer_ref)
        self._look_ahead(fetched.updates)
        earlier = len(self._merger.added)
        self._read(fetched.updates)
        has_news = bool(fetched.updates)
        self.adoptions += self._branches.settle(snapshot, branches, has_news=has_news)
        self._note_read(fetched.updates)  # last, so that a sync that is killed reads them again
        self._catch_up_with_unpinning()
        for notice in apply_tombstones.notices(self._workspace, self._archived):
            logbook.say(notice)
            self.archived_by.append(notice)
        self._archived = {}
        arrivals = list(self._merger.added.values())[earlier:]
        if arrivals and not self._store.is_dry_run:
            with only_a_warning(self._store.home, "what arrived was not checked for staleness"):
                past_commits.mark_stale_among(self._workspace, arrivals)

    def _catch_up_with_unpinning(self) -> None:
        self._changed |= apply_edits.apply_waiting(self._workspace)
        deferred = registers.deferred(self._store, self._project)
        if deferred:
            with self._store.transaction():
                self._changed |= pointers.apply(self._workspace, deferred)

    def _read(self, updates: Sequence[RefUpdate]) -> None:
        freed_at = -math.inf
        with closing(decoder.decode_ahead(self._store.home, self._slices(updates))) as decoded:
            for batches in decoded:
                for _, _, faults in batches:
                    for fault in faults:
                        self._complain(fault)
                if not self._store.is_dry_run:  # which holds the lock throughout
                    slices.give_way(time.monotonic() - freed_at)
                with self._store.transaction():
                    for ref, records, _ in batches:
                        self._state.note_reading(ref)
                        self._store_batch(ref, records)
                freed_at = time.monotonic()

    def _slices(self, updates: Sequence[RefUpdate]) -> Iterator[list[decoder.Batch]]:
        """A commit writes most pages of each index again, so small batches share one."""
        waiting: list[decoder.Batch] = []
        count = size = 0
        for update, lines in self._batches(updates, complain=True):
            waiting.append((update.ref, lines))
            count += max(len(lines), _LEAST_COST)
            size += sum(len(line.content) for line in lines)
            if count >= _RECORDS_IN_A_TRANSACTION or size >= _BYTES_IN_A_TRANSACTION:
                yield waiting
                waiting, count, size = [], 0, 0
        if waiting:
            yield waiting

    def _note_read(self, updates: Sequence[RefUpdate]) -> None:
        with self._store.transaction():
            for update in updates:
                skipped_by = __version__ if update.ref in self._complaints else None
                self._state.note_read(update.ref, update.tip, skipped_by)

    def _look_ahead(self, updates: Sequence[RefUpdate]) -> None:
        """Revisions and tombstones come first, so that text they replace is never stored.

        Erasing is last, because it also scrubs away a summary's words about what was forgotten.
        """
        received: list[TombstoneClaim] = []
        for update, lines in self._batches(updates):
            urgent = list(_beyond_first_versions(lines))
            revisions = [record for record in urgent if isinstance(record, MemoryRecord)]
            if revisions:
                self._revise(revisions)
            forgotten = [record for record in urgent if isinstance(record, Tombstone)]
            if forgotten:
                name = ref_format.author(self._cache, update.tip)
                received += [TombstoneClaim(each, update.ref, name) for each in forgotten]
        if received:
            self._forget(received, updates)

    def _revise(self, revisions: Sequence[MemoryRecord]) -> None:
        for text in revisions:
            self._latest[text.uid] = max(text.version, self._latest.get(text.uid, 0))
        with self._store.transaction():
            self._changed |= apply_edits.apply_edits(self._workspace, self._remote, revisions)
            stored = pointers.of_project(self._workspace, (text.uid for text in revisions))
            self._merger.merge([text for text in _latest_texts(revisions) if text.uid in stored])

    def _forget(self, received: Sequence[TombstoneClaim], updates: Sequence[RefUpdate]) -> None:
        # Who wrote a memory must be known before its text is stored, or else not stored.
        names = {claim.tombstone.uid for claim in received}
        authors: dict[str, str | None] = {}
        for update, lines in self._batches(updates):
            texts = list(_texts_among(lines, names))
            authors |= {text.uid: text.draft.author for text in texts}
            with self._store.transaction():
                self._state.note_sources(update.ref, record_format.versions(texts))
        with self._store.transaction():
            applied = apply_tombstones.apply_tombstones(
                self._workspace, self._state, received, authors
            )
        self._archived |= applied.archived
        self._changed.update(pointers.of_project(self._workspace, applied.archived))
        erased = applied.erased
        self._erased += len(erased)
        if erased and not self._store.is_dry_run:
            traces.scrub(self._store)

    def _store_batch(self, ref: str, records: Sequence[WireRecord]) -> None:
        store, project = self._store, self._project
        arrived = [each for each in records if not isinstance(each, CheckpointRecord)]
        names = {record.uid for record in arrived}
        known = {uid for uid, _ in registers.of(store, project, names)}
        edited = {each.uid for each in arrived if isinstance(each, MemoryRecord) and each.edits}
        texts = []
        for text in _latest_texts(arrived):
            # A later version, written at the same time by someone else, may lack these edits.
            if text.uid in edited or text.version >= self._latest.get(text.uid, 0):
                texts.append(text)
        self._merger.merge(texts)
        self._branches.store([c for c in records if isinstance(c, CheckpointRecord)], texts)
        self._changed |= apply_edits.apply_edits(self._workspace, self._remote, arrived)

        self._state.note_held(ref, record_format.holdings(records))
        # That this store once sent something here does not show that it came from here.
        is_own = self._state.writer_refs()[ref].own
        brought = [each for each in arrived if not is_own or each.uid in self._merger.added]
        self._state.note_sources(ref, record_format.versions(brought))
        uids = registers.own_uids(store, project, names)
        offered = []
        for record in arrived:
            if not isinstance(record, MemoryRecord):
                (name, kind), state = record_format.state_of(record)
                offered.append(((uids[name], kind), state))
        self._note_pins(offered)
        registers.merge(store, project, offered)
        predecessors = registers.superseded_by(store, project, names)
        fresh = {name for name in names - known if name in self._merger.added}
        pointed_at = {uid for (uid, _), _ in offered}
        due = (set(uids.values()) - fresh) | pointed_at | set(predecessors)
        self._changed |= pointers.apply(self._workspace, due)

        # This store may know better than the remote, unless the memory is new to it.
        self._state.enqueue(set(uids.values()) - fresh)
        self._state.dequeue_uids(fresh)

    def _note_pins(self, offered: Sequence[tuple[Key, State]]) -> None:
        pins = {uid: state for (uid, kind), state in offered if kind == PINNED and state.value}
        known = registers.of(self._store, self._project, pins)
        for uid, state in pins.items():
            if (uid, PINNED) not in known or state.rank > known[uid, PINNED].state.rank:
                self._pinned.add(uid)

    def _batches(
        self, updates: Sequence[RefUpdate], *, complain: bool = False
    ) -> Iterator[tuple[RefUpdate, list[RawRecord]]]:
        """All refs are read together, since git may keep one's files as changes to another's."""
        files = [entry for update in updates for entry in update.files]
        readable = [entry for entry in files if not ref_format.objection_to_file(entry)]
        contents = ref_format.read(self._cache, readable)
        for update in updates:
            waiting: list[RawRecord] = []
            for entry in update.files:
                objection = ref_format.objection_to_file(entry)
                if not objection:
                    try:
                        waiting += ref_format.lines(*next(contents))
                    except InputError as error:
                        objection = str(error)
                if objection and complain:
                    self._complain(Skipped(update.ref, entry.name, objection))
                while _fills_a_batch(waiting):
                    yield update, waiting[:_RECORDS_AT_ONCE]
                    del waiting[:_RECORDS_AT_ONCE]
            if waiting:
                yield update, waiting

    def _complain(self, fault: Skipped) -> None:
        count = self._complaints.get(fault.ref, 0) + 1
        self._complaints[fault.ref] = count
        if count <= _MOST_COMPLAINTS:
            self._report(fault)
        elif count == _MOST_COMPLAINTS + 1:
            self._report(Skipped(fault.ref, "further records", "too many to list"))

    def _report(self, skipped: Skipped) -> None:
        """At once, since the sync may yet fail, and a record is not read twice."""
        if skipped not in self.skipped:
            self.skipped.append(skipped)
            logbook.say(str(skipped))


def _fills_a_batch(lines: Sequence[RawRecord]) -> bool:
    if len(lines) >= _RECORDS_AT_ONCE:
        return True
    return sum(len(line.content) for line in lines) > ref_format.MOST_BYTES


def _beyond_first_versions(lines: Sequence[RawRecord]) -> Iterator[WireRecord]:
    for line in lines:
        if record_format.uid_of_a_first_version(line.content) is None:
            with suppress(InputError):
                yield record_format.decode(line.content)


def _texts_among(lines: Sequence[RawRecord], uids: Collection[str]) -> Iterator[MemoryRecord]:
    for line in lines:
        uid = record_format.uid_of_a_first_version(line.content)
        if uid is None or uid in uids:
            with suppress(InputError):
                record = record_format.decode(line.content)
                if isinstance(record, MemoryRecord) and record.uid in uids:
                    yield record


def _latest_texts(arrived: Sequence[WireRecord]) -> list[MemoryRecord]:
    texts = [record for record in arrived if isinstance(record, MemoryRecord)]
    texts.sort(key=lambda text: text.version)
    latest = {text.uid: text for text in texts}
    return list(latest.values())
