"""Deciding what to send: whatever may leave, and the remote does not have. Writes nothing."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain

from git_mem.git.history import Changes
from git_mem.model import LAST_VERSION, Memory
from git_mem.store import checkpoints, lines, registers, tombstones, turns
from git_mem.store.duplicates import commit_of
from git_mem.store.registers import Key, Register, State
from git_mem.store.remote_state import RemoteState
from git_mem.store.tombstones import Tombstone
from git_mem.sync import pointers, privacy, record_format
from git_mem.sync.gate import Gate
from git_mem.sync.record_format import ADOPTED, DROPPED, FORGOTTEN, MEMORY, SUPERSEDED, WireRecord
from git_mem.sync.remote_trunk import RemoteTrunk
from git_mem.sync.result import HeldBack, SyncCounts
from git_mem.workspace import Workspace


@dataclass
class Outgoing:
    records: list[WireRecord] = field(default_factory=list)
    registers: dict[Key, Register] = field(default_factory=dict)  # as they are once it is sent
    memories: list[Memory] = field(default_factory=list)  # those that are new to the remote
    changed: set[str] = field(default_factory=set)
    forgotten: int = 0
    waiting: int = 0
    held_back: list[HeldBack] = field(default_factory=list)
    allowances: set[tuple[str, str]] = field(default_factory=set)  # a uid, and a string's digest
    done: list[int] = field(default_factory=list)  # the outbox's places that it settles

    @property
    def tally(self) -> SyncCounts:
        new = {memory.uid for memory in self.memories}
        return SyncCounts(len(new), len(self.changed - new), self.forgotten)


def pack(
    workspace: Workspace, remote_state: RemoteState, trunk: RemoteTrunk, allowed: Collection[str]
) -> Outgoing:
    """`allowed` are the uids of memories that may go although they seem to hold a credential."""
    outgoing = Outgoing()
    gate = Gate(remote_state, allowed, workspace.repo)
    for page in remote_state.outbox():
        _Packer(workspace, remote_state, trunk, gate, outgoing, page).pack()
    outgoing.held_back = list(gate.held_back.values())
    outgoing.allowances = gate.allowances
    return outgoing


class _Packer:
    """Works through one page of the outbox."""

    def __init__(
        self,
        workspace: Workspace,
        remote_state: RemoteState,
        trunk: RemoteTrunk,
        gate: Gate,
        outgoing: Outgoing,
        page: Mapping[str, int],
    ) -> None:
        store, project = workspace.store, workspace.project
        self._workspace = workspace
        self._trunk = trunk
        self._gate = gate
        self._outgoing = outgoing
        self._page = page
        self._memories = pointers.of_project(workspace, page)
        self._values = pointers.values(workspace, self._memories.values())
        successors = {each[SUPERSEDED] for each in self._values.values() if each[SUPERSEDED]}
        self._successors = pointers.of_project(workspace, successors)
        self._tombstones = tombstones.of(store, page.keys() - self._memories.keys())
        self._registers = registers.of(store, project, page)
        self._names = registers.names(store, project, [*page, *successors])
        self._held = remote_state.held(chain.from_iterable(self._names.values()))
        line_ids = {memory.line_id for memory in self._memories.values() if memory.line_id}
        self._lines = {line.id: line for line in lines.with_ids(store, line_ids)}
        self._seems_merged: dict[int, bool] = {}
        self._shared: dict[str, Memory] = {}

    def pack(self) -> None:
        memories = self._memories.values()
        self._gate.look_up(memories)
        self._trunk.look_up(_commits(memories, self._tombstones.values()))
        for uid, place in self._page.items():
            if uid in self._memories:
                is_done = self._pack_memory(self._memories[uid])
            elif uid in self._tombstones:
                is_done = self._pack_tombstone(self._tombstones[uid])
            else:
                is_done = True
            if is_done:
                self._outgoing.done.append(place)

    def _pack_memory(self, memory: Memory) -> bool:
        """Returns whether nothing about it is left to send."""
        name = self._remote_name(memory.uid)
        if name is None:
            if memory.dropped is not None or (memory.line_id and not memory.adoption):
                return True
            if not self._may_go(memory):
                self._outgoing.waiting += 1
                return False
        done = [self._pack_text(memory, name)]
        if name is None and not done[0]:
            return False
        for kind, value in self._values[memory.uid].items():
            done.append(self._pack_pointer(memory, name or memory.uid, kind, value))
        return all(done)

    def _may_go(self, memory: Memory) -> bool:
        if not memory.line_id:
            commit = commit_of(memory)
            return commit is None or self._trunk.holds(commit)
        if not (memory.adoption and self._trunk.holds_merge(memory.adoption)):
            return False
        return bool(memory.adoption.commit) or self._may_be_merged(memory.line_id)

    def _may_be_merged(self, line_id: int) -> bool:
        """`adopt --branch` also takes work that was never merged, and that is not to be shared."""
        if line_id not in self._seems_merged:
            changes = self._latest_changes(line_id)
            self._seems_merged[line_id] = not changes or self._trunk.has_touched(changes)
        return self._seems_merged[line_id]

    def _latest_changes(self, line_id: int) -> Changes:
        store = self._workspace.store
        found = checkpoints.of_lines(store, [line_id])
        if not found:
            return {}
        latest = max(found, key=lambda checkpoint: (checkpoint.seq, checkpoint.id))
        return checkpoints.changes(store, [latest.id])[latest.id]

    def _pack_text(self, memory: Memory, name: str | None) -> bool:
        edition = record_format.edition(memory)
        state = pointers.current(self._registers.get((memory.uid, MEMORY)), edition)
        version = state.version if state else 1
        there = self._held_state(memory.uid, MEMORY)
        if there and there.version >= version:
            if not self._has_unsent_edits(memory):
                return True
            version = min(there.version + 1, LAST_VERSION)
        if there and not self._may_go(memory):
            return False
        text = self._text_record(memory, name or memory.uid, version)
        if not self._gate.passes(memory, text):
            return False
        self._add(memory.uid, text, edition)
        if not there:
            self._outgoing.memories.append(self._as_shared(memory))
        return True

    def _has_unsent_edits(self, memory: Memory) -> bool:
        kinds = map(record_format.kind_of, privacy.shared_edits(memory))
        return not all(self._held_state(memory.uid, kind) for kind in kinds)

    def _text_record(self, memory: Memory, name: str, version: int) -> record_format.MemoryRecord:
        line = self._lines.get(memory.line_id or 0)
        label = memory.project.partition("/")[2]
        return record_format.MemoryRecord(
            draft=replace(self._as_shared(memory), uid=name),
            version=version,
            branch=memory.branch,
            line=record_format.LineOrigin(uid=line.uid, name=label or line.name) if line else None,
            edits=privacy.shared_edits(memory),
        )

    def _as_shared(self, memory: Memory) -> Memory:
        if memory.uid not in self._shared:
            author = self._workspace.author
            self._shared[memory.uid] = privacy.as_shared(memory, author, self._turns(memory))
        return self._shared[memory.uid]

    def _turns(self, memory: Memory) -> list[Memory]:
        if not (memory.ref.is_summary and memory.session):
            return []
        store = self._workspace.store
        return turns.memories_of(store, memory.project_id, memory.session, summaries=False)

    def _pack_pointer(self, memory: Memory, name: str, kind: str, value: str) -> bool:
        register = self._registers.get((memory.uid, kind))
        state = pointers.current(register, value)
        there = self._held_state(memory.uid, kind)
        if state is None or (there and there.rank >= state.rank):
            return True
        if state.value and not self._is_public(memory, kind, state.value):
            return False
        if kind == SUPERSEDED and state.value in self._successors:
            state = replace(state, value=self._remote_name(state.value) or state.value)
        pointer = record_format.Pointer(name, kind, state)
        if not self._gate.passes(memory, pointer):
            return False
        self._add(memory.uid, pointer, value)
        return True

    def _is_public(self, memory: Memory, kind: str, value: str) -> bool:
        """Whether teammates have, or can have, what gave a pointer its value."""
        if kind == ADOPTED:
            return self._trunk.holds_merge(record_format.adoption_of(value))
        if kind == DROPPED:
            return not self._trunk.holds(memory.commit or "")
        if kind == SUPERSEDED and value == self._values[memory.uid][SUPERSEDED]:
            successor = self._successors.get(value)
            return bool(successor and (self._remote_name(value) or self._will_go(successor)))
        return True

    def _will_go(self, memory: Memory) -> bool:
        if not self._may_go(memory):
            return False
        return self._gate.passes(memory, self._text_record(memory, memory.uid, 1))

    def _pack_tombstone(self, tombstone: Tombstone) -> bool:
        uid = tombstone.uid
        names = self._names[uid]
        is_known = self._held_state(uid, FORGOTTEN) is not None
        due = [name for name in names if (name, MEMORY) in self._held]
        if not due and not is_known:
            was_shared = any((uid, kind) in self._registers for kind in (MEMORY, FORGOTTEN))
            # Teammates make their own memory of a commit, whether or not this one was ever sent.
            if not was_shared and not (tombstone.commit and self._trunk.holds(tombstone.commit)):
                return tombstone.commit is None
            due = names
        due = [name for name in due if (name, FORGOTTEN) not in self._held]
        if due:
            _, state = record_format.state_of(tombstone)
            self._outgoing.records += [replace(tombstone, uid=name) for name in due]
            self._outgoing.registers[uid, FORGOTTEN] = Register(state)
            self._outgoing.forgotten += 1
        return True

    def _add(self, uid: str, record: WireRecord, seen: str) -> None:
        (_, kind), state = record_format.state_of(record)
        self._outgoing.records.append(record)
        self._outgoing.registers[uid, kind] = Register(state, seen)
        self._outgoing.changed.add(uid)

    def _remote_name(self, uid: str) -> str | None:
        """The uid under which the remote has this memory, if it does."""
        for name in self._names[uid]:
            if (name, MEMORY) in self._held:
                return name
        return None

    def _held_state(self, uid: str, kind: str) -> State | None:
        """The winning state that the remote has, under any of the memory's names."""
        states = [self._held[name, kind] for name in self._names[uid] if (name, kind) in self._held]
        return max(states, key=lambda state: state.rank, default=None)


def _commits(memories: Iterable[Memory], forgotten: Iterable[Tombstone]) -> list[str | None]:
    """The commits that decide whether these may go."""
    commits = [tombstone.commit for tombstone in forgotten]
    for memory in memories:
        commits.append(memory.adoption.commit if memory.adoption else commit_of(memory))
    return commits
