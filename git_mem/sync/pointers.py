"""Keeping a memory's pointers (adopted, archived, superseded, dropped, pinned) in step.

A register holds the value of one pointer that all copies agree on.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from git_mem.adoption.apply import landings
from git_mem.model import LAST_VERSION, SYNC, Adoption, Memory, Ref
from git_mem.store import ledger, lines, projects, reading, registers, successions, writing
from git_mem.store.commits import FOR_GOOD
from git_mem.store.duplicates import commit_of
from git_mem.store.registers import Register, State
from git_mem.sync import own_pins, record_format
from git_mem.sync.record_format import ADOPTED, ARCHIVED, DROPPED, PINNED, POINTERS, SUPERSEDED
from git_mem.text import one_line
from git_mem.workspace import Workspace

_WITHDRAWN = Adoption(how="withdrawn by a teammate", evidence=SYNC)


def of_project(workspace: Workspace, uids: Iterable[str]) -> dict[str, Memory]:
    """The memories with these uids that sync may read or change."""
    family = projects.family(workspace.store, workspace.project)
    found = reading.with_uids(workspace.store, uids)
    return {m.uid: m for m in found if m.project_id in family and not m.local}


def values(workspace: Workspace, memories: Collection[Memory]) -> dict[str, dict[str, str]]:
    """For each memory, by uid, the pointers that it can have and what they are now."""
    refs = {Ref.of(memory.superseded_by) for memory in memories if memory.superseded_by}
    successors = {memory.id: memory.uid for memory in reading.get(workspace.store, refs)}
    return {memory.uid: _values(memory, successors) for memory in memories}


def _values(memory: Memory, successors: Mapping[int, str]) -> dict[str, str]:
    found = {
        ARCHIVED: memory.archived_at or "",
        SUPERSEDED: successors.get(memory.superseded_by or 0, ""),
        PINNED: one_line(memory.pinned_by or "", 500),
    }
    if memory.line_id:
        found[ADOPTED] = record_format.adoption_value(memory.adoption)
        if commit_of(memory) and not memory.adoption:
            # One that is dropped for good was picked onto the trunk, as each clone sees for itself.
            found[DROPPED] = "true" if memory.dropped else ""
    elif commit_of(memory):
        found[DROPPED] = "" if memory.dropped is None else "true"
    return found


def was_changed_here(register: Register, value: str) -> bool:
    return register.seen is not None and value not in (register.seen, register.state.value)


def current(register: Register | None, value: str) -> State | None:
    """The state to share: the agreed one, or the next version of it after a change made here."""
    if register is None:
        return State(1, value) if value else None
    if was_changed_here(register, value):
        return State(min(register.state.version + 1, LAST_VERSION), value)
    return register.state


def apply(workspace: Workspace, uids: Iterable[str]) -> set[str]:
    """Make memories say what their registers do. Returns the uids of those that changed.

    A change made here and not sent yet is kept, and goes out as the next version. A memory that
    this user has pinned keeps its pin, and is not hidden until they unpin it.
    """
    store, project = workspace.store, workspace.project
    known = {key: r for key, r in registers.of(store, project, uids).items() if key[1] in POINTERS}
    memories = of_project(workspace, {uid for uid, _ in known})
    before = values(workspace, memories.values())
    due = {}
    hidden = {}
    groups: dict[tuple[str, str, int | None], list[Ref]] = defaultdict(list)
    for (uid, kind), register in known.items():
        here = before.get(uid, {}).get(kind)
        if here is None or was_changed_here(register, here):
            continue
        memory = memories[uid]
        agreed = register.state.value
        if memory.pinned_here and kind == PINNED and register.seen is None:
            # It was pinned here before any pin or unpin arrived, and has yet to go out.
            registers.save(store, project, {(uid, kind): Register(register.state, agreed)})
            continue
        due[uid, kind] = register
        if agreed == here or _adopted_alike(memory, kind, agreed):
            continue
        if memory.pinned_here and kind == PINNED:
            continue
        if memory.pinned_here and _hides(kind, agreed):
            hidden[uid] = kind
        else:
            groups[kind, agreed, memory.line_id].append(memory.ref)
    _defer(workspace, memories, hidden)
    for (kind, value, line_id), refs in groups.items():
        _set(workspace, refs, kind, value, line_id)
    after = values(workspace, of_project(workspace, memories).values()) if groups else before
    seen = {key: Register(r.state, after[key[0]].get(key[1], "")) for key, r in due.items()}
    registers.save(store, project, seen)
    return {uid for uid in memories if after[uid] != before[uid]}


def _hides(kind: str, value: str) -> bool:
    return not value if kind == ADOPTED else bool(value)


def _defer(workspace: Workspace, memories: Mapping[str, Memory], hidden: Mapping[str, str]) -> None:
    store, project = workspace.store, workspace.project
    earlier = registers.deferred(store, project)
    for uid in hidden.keys() - earlier:
        own_pins.tell_of_hiding(memories[uid], hidden[uid])
    now = (earlier - memories.keys()) | hidden.keys()
    if now != earlier:
        registers.set_deferred(store, project, now)


def _adopted_alike(memory: Memory, kind: str, value: str) -> bool:
    """A clone that saw the same merge keeps its own evidence, and so can still see a revert."""
    if kind != ADOPTED or not value or not memory.adoption or not memory.adoption.commit:
        return False
    return memory.adoption.commit == record_format.adoption_of(value).commit


def _set(workspace: Workspace, refs: list[Ref], kind: str, value: str, line_id: int | None) -> None:
    store = workspace.store
    if kind == ARCHIVED:
        writing.mark(store, refs, archived_at=value or None)
    elif kind == PINNED:
        writing.mark(store, refs, pinned_by=value or None)
    elif kind == DROPPED:
        writing.mark(store, refs, dropped=(1 if line_id else FOR_GOOD) if value else None)
    elif kind == SUPERSEDED:
        uids = registers.own_uids(store, workspace.project, [value]).values()
        found = [m.ref for m in of_project(workspace, uids).values() if not m.ref.is_summary]
        retired = [ref for ref in refs if ref not in found]
        successions.restore(store, reading.get(store, retired))
        if found:
            successions.add(store, retired, found[0].id)
    elif value:
        ledger.adopt(store, refs, workspace.project, line_id, record_format.adoption_of(value))
    elif line_id:
        ledger.withdraw(store, refs, line_id, _WITHDRAWN)
        # Like `adopt --undo`, it outranks the evidence that this store has.
        writing.mark(store, refs, vetoed=bool(landings(store, lines.get(store, line_id))))
