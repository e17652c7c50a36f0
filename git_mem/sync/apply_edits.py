"""Carrying out the edits that arrive. Each field takes its highest edit, in any order."""

from collections.abc import Iterable

from git_mem import logbook, rendering
from git_mem.frozen import replace
from git_mem.model import SUMMARY, Correction, Memory
from git_mem.staleness import corrections as staleness
from git_mem.store import reading, registers, writing
from git_mem.store.registers import Register
from git_mem.sync import own_pins, pointers, privacy, record_format
from git_mem.sync.record_format import MEMORY, MemoryRecord, WireRecord
from git_mem.workspace import Workspace


def apply_edits(workspace: Workspace, remote: str, arrived: Iterable[WireRecord]) -> set[str]:
    """Call it in a transaction. Returns the uids of the memories that changed."""
    store, project = workspace.store, workspace.project
    texts = [each for each in arrived if isinstance(each, MemoryRecord) and each.edits]
    changed = set()
    for text in sorted(texts, key=lambda each: each.version):
        uid = registers.own_uids(store, project, [text.uid])[text.uid]
        memory = pointers.of_project(workspace, [uid]).get(uid)
        if memory is None or memory.ref.is_summary != (text.draft.type == SUMMARY):
            continue
        winners = _winners(memory, text)
        if winners and memory.pinned_here:
            if registers.keep_edit_waiting(store, project, uid, remote, record_format.encode(text)):
                own_pins.tell_of_edit(memory)
        elif winners:
            _apply(workspace, remote, memory, text, winners)
            changed.add(uid)
    return changed


def apply_waiting(workspace: Workspace) -> set[str]:
    """`apply_edits`, for those that have waited for the user to unpin their memory."""
    store, project = workspace.store, workspace.project
    waiting = registers.waiting_edits(store, project)
    memories = pointers.of_project(workspace, (edit.uid for edit in waiting))
    changed = set()
    for edit in waiting:
        if edit.uid in memories and not memories[edit.uid].pinned_here:
            with store.transaction():
                changed |= apply_edits(workspace, edit.remote, [record_format.decode(edit.record)])
                registers.end_waiting(store, edit)
    return changed


def _winners(memory: Memory, text: MemoryRecord) -> list[Correction]:
    """The record's edits, oldest first, each with the fields in which it outranks the memory's."""
    standing = memory.corrections
    private = privacy.private_fields(memory)
    winners = []
    for edit in sorted(text.edits, key=_rank):
        fields = []
        for name in edit.fields:
            is_newer = name not in standing or _rank(edit) > _rank(standing[name])
            if is_newer and name not in private:
                fields.append(name)
        if fields:
            winners.append(replace(edit, fields=tuple(fields)))
    return winners


def _rank(edit: Correction) -> tuple[int, str, str]:
    """The time decides only between edits whose authors had seen the same."""
    return edit.version, edit.at, edit.uid


def _apply(
    workspace: Workspace, remote: str, before: Memory, text: MemoryRecord, edits: list[Correction]
) -> None:
    store, project = workspace.store, workspace.project
    memory = before
    for edit in edits:
        _tell_of_conflict(memory, edit)
        values = {name: getattr(text.draft, name) for name in edit.fields}
        writing.correct(store, memory, values, replace(edit, received_from=remote))
        (memory,) = reading.get(store, [memory.ref])
        if staleness.renews(dict(memory.history[-1].earlier)):
            staleness.reconsider(store, memory.ref)
    # Otherwise the new text would seem to have been written here, and be sent back.
    key = (memory.uid, MEMORY)
    register = registers.of(store, project, [memory.uid]).get(key)
    if register and not pointers.was_changed_here(register, record_format.edition(before)):
        seen = record_format.edition(memory)
        registers.save(store, project, {key: Register(register.state, seen)})


def _tell_of_conflict(memory: Memory, edit: Correction) -> None:
    lost = []
    for name, own in memory.corrections.items():
        if name in edit.fields and own.version == edit.version and not own.received_from:
            lost.append(name)
    if lost:
        number = memory.ref.removeprefix("#")
        logbook.say(
            f"{edit.author or 'a teammate'} also edited the {rendering.field_names(lost)} of "
            f"{memory.ref}, and that stands; `git mem show {number}` has yours"
        )
