"""Deciding what to send: whatever may leave, and the remote does not have. Writes nothing."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import chain

from git_mem.frozen import replace
from git_mem.model import LAST_VERSION, Memory
from git_mem.store import lines, projects, reading, registers, successions, tombstones
from git_mem.store.duplicates import commit_of
from git_mem.store.registers import UNSPOKEN, Key, Register, State
from git_mem.store.tombstones import Tombstone
from git_mem.sync import pointers, privacy, record_format, rule, send_checkpoints
from git_mem.sync.audience import Audience
from git_mem.sync.record_format import ADOPTED, DROPPED, FORGOTTEN, MEMORY, SUPERSEDED, WireRecord
from git_mem.sync.result import HeldBack, LeftBehind, Staying, SyncCounts
from git_mem.sync.shared_branches import OpenBranch


@dataclass
class Outgoing:
    records: list[WireRecord] = field(default_factory=list)
    registers: dict[Key, Register] = field(default_factory=dict)  # as they are once it is sent
    memories: list[Memory] = field(default_factory=list)  # those that are new to the remote
    branches: set[int] = field(default_factory=set)  # the unlanded lines that any of these are on
    changed: set[str] = field(default_factory=set)
    forgotten: int = 0
    staying: list[Staying] = field(default_factory=list)
    left_behind: list[LeftBehind] = field(default_factory=list)
    # Summaries that the remote has with words which they have since lost.
    outdated: set[str] = field(default_factory=set)
    held_back: list[HeldBack] = field(default_factory=list)
    allowances: set[tuple[str, str]] = field(default_factory=set)  # a uid, and a digest
    done: list[int] = field(default_factory=list)  # the outbox's places that it settles

    @property
    def tally(self) -> SyncCounts:
        new = {memory.uid for memory in self.memories}
        return SyncCounts(len(new), len(self.changed - new), self.forgotten)


def pack(audience: Audience) -> Outgoing:
    outgoing = Outgoing()
    for page in audience.state.outbox():
        _Packer(audience, outgoing, page).pack()
    for branch in audience.branches.open.values():
        if branch.told or branch.line.id in outgoing.branches:
            outgoing.records += send_checkpoints.due(audience, branch)
        if branch.name and branch.pushed and branch.line.id not in audience.branches.wanted:
            waiting = [m for m in audience.branches.memories_of(branch) if not commit_of(m)]
            kept = audience.kept_only_by_their_branch(waiting)
            if kept:
                outgoing.left_behind.append(LeftBehind(branch.line.name, kept))
    outgoing.held_back = list(audience.gate.held_back.values())
    outgoing.allowances = audience.allowances
    return outgoing


class _Packer:
    """Works through one page of the outbox."""

    def __init__(self, audience: Audience, outgoing: Outgoing, page: Mapping[str, int]) -> None:
        workspace = audience.workspace
        store, project = workspace.store, workspace.project
        self._audience = audience
        self._trunk = audience.trunk
        self._gate = audience.gate
        self._outgoing = outgoing
        self._page = page
        family = projects.family(store, project)
        found = reading.with_uids(store, page)
        self._memories = {each.uid: each for each in found if each.project_id in family}
        self._values = pointers.values(workspace, self._memories.values())
        successors = {each[SUPERSEDED] for each in self._values.values() if each[SUPERSEDED]}
        self._successors = pointers.of_project(workspace, successors)
        self._tombstones = tombstones.of(store, page.keys() - self._memories.keys())
        self._registers = registers.of(store, project, page)
        self._names = registers.names(store, project, [*page, *successors])
        self._held = audience.state.held(chain.from_iterable(self._names.values()))
        line_ids = {memory.line_id for memory in self._memories.values() if memory.line_id}
        self._lines = {line.id: line for line in lines.with_ids(store, line_ids)}
        self._verdicts = audience.judge([*self._memories.values(), *self._successors.values()])

    def pack(self) -> None:
        self._gate.look_up(self._memories.values())
        self._trunk.look_up(tombstone.commit for tombstone in self._tombstones.values())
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
        reason = self._verdicts[memory.uid].reason
        if reason and (name is None or memory.local):
            self._outgoing.staying.append(Staying(memory, reason))
            return reason not in rule.WAITING
        done = [self._pack_text(memory, name)]
        if name is None and not done[0]:
            return False
        for kind, value in self._values[memory.uid].items():
            done.append(self._pack_pointer(memory, name or memory.uid, kind, value))
        return all(done)

    def _pack_text(self, memory: Memory, name: str | None) -> bool:
        edition = record_format.edition(memory)
        state = pointers.current(self._registers.get((memory.uid, MEMORY)), edition)
        version = state.version if state else 1
        there = self._held_state(memory.uid, MEMORY)
        if there and there.version >= version:
            if not self._has_unsent_edits(memory):
                return True
            version = min(there.version + 1, LAST_VERSION)
        reason = self._verdicts[memory.uid].reason
        if reason:
            if memory.ref.is_summary and name:
                self._outgoing.outdated.add(name)
            self._outgoing.staying.append(Staying(memory, reason))
            return reason not in rule.WAITING
        text = self._text_record(memory, name or memory.uid, version)
        if not self._gate.passes(memory, text):
            return False
        self._add(memory.uid, text, edition)
        branch = self._branch_of(memory)
        if branch:
            self._outgoing.branches.add(branch.line.id)
        if not there:
            self._outgoing.memories.append(self._verdicts[memory.uid].shared)
        return True

    def _has_unsent_edits(self, memory: Memory) -> bool:
        kinds = map(record_format.kind_of, privacy.shared_edits(memory))
        return not all(self._held_state(memory.uid, kind) for kind in kinds)

    def _text_record(self, memory: Memory, name: str, version: int) -> record_format.MemoryRecord:
        line = self._lines.get(memory.line_id or 0)
        label = memory.project.partition("/")[2]
        shared = self._verdicts[memory.uid].shared
        record = record_format.MemoryRecord(
            draft=shared if name == shared.uid else replace(shared, uid=name),
            edition=record_format.edition(shared),
            version=version,
            branch=memory.branch,
            line=record_format.LineOrigin(uid=line.uid, name=label or line.name) if line else None,
            edits=privacy.shared_edits(memory),
        )
        branch = self._branch_of(memory)
        if not (branch and branch.pushed):
            return record
        return replace(
            record,
            line=record_format.LineOrigin(uid=branch.line.uid, name=branch.label),
            awaits=min(max(memory.awaits, 1), branch.pushed[-1].seq),
            supersedes=self._predecessors(memory),
        )

    def _branch_of(self, memory: Memory) -> OpenBranch | None:
        """For one that may go, and that waits for a branch of this clone's to land."""
        return self._audience.branches.branch_of(memory) if rule.is_unlanded(memory) else None

    def _predecessors(self, memory: Memory) -> tuple[str, ...]:
        workspace = self._audience.workspace
        uids = successions.predecessor_uids(workspace.store, memory)
        names = registers.names(workspace.store, workspace.project, uids)
        return tuple(chain.from_iterable(names.values()))

    def _pack_pointer(self, memory: Memory, name: str, kind: str, value: str) -> bool:
        register = self._registers.get((memory.uid, kind))
        if not (register or value):
            return True
        state = pointers.current(register, value)
        there = self._held_state(memory.uid, kind)
        if state is None or state.version == UNSPOKEN or (there and there.rank >= state.rank):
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
            why = record_format.adoption_of(value)
            # The remote itself told of a teammate's merge, which this clone may not have fetched.
            if memory.received_from and why.commit and self._held_state(memory.uid, kind):
                return True
            if not (why.commit or memory.received_from) and memory.adoption:
                return self._audience.is_pushed(memory)
            return self._trunk.holds_merge(why)
        if kind == DROPPED:
            if memory.line_id and self._audience.branches.remote.holds(memory.commit or ""):
                return False
            return not self._trunk.holds(memory.commit or "")
        if kind == SUPERSEDED and value == self._values[memory.uid][SUPERSEDED]:
            successor = self._successors.get(value)
            return bool(successor and (self._remote_name(value) or self._will_go(successor)))
        return True

    def _will_go(self, memory: Memory) -> bool:
        if self._verdicts[memory.uid].reason:
            return False
        return self._gate.passes(memory, self._text_record(memory, memory.uid, 1))

    def _pack_tombstone(self, tombstone: Tombstone) -> bool:
        uid = tombstone.uid
        names = self._names[uid]
        state = self._audience.state
        # A teammate's tombstone only archives, so it cannot stand for this user's.
        buried = self._held if tombstone.is_received else state.held(names, own=True)
        due = [name for name in names if (name, MEMORY) in self._held]
        if not due and not any((name, FORGOTTEN) in buried for name in names):
            was_shared = bool(state.sources(names))
            # Teammates make their own memory of a commit, whether or not this one was ever sent.
            commit = None if tombstone.is_received else tombstone.commit
            if not was_shared and not (commit and self._trunk.holds(commit)):
                return commit is None
            due = names
        due = [name for name in due if (name, FORGOTTEN) not in buried]
        if due:
            self._outgoing.records += [replace(tombstone, uid=name) for name in due]
            self._outgoing.registers[uid, FORGOTTEN] = Register(
                record_format.state_of(tombstone)[1]
            )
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
