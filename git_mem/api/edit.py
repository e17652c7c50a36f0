"""Correcting a memory in place."""

from collections.abc import Iterable, Mapping
from typing import Any

from git_mem import dates, rendering
from git_mem.after_change import after_change
from git_mem.api import values
from git_mem.api.filters import path_in
from git_mem.api.pin import protect_rules, run_by_agent
from git_mem.api.values import Id
from git_mem.capture import save_requests
from git_mem.errors import ConflictError, FieldError, InputError
from git_mem.frozen import Frozen
from git_mem.model import (
    EDITABLE_FIELDS,
    LAST_VERSION,
    SUMMARY_FIELDS,
    Correction,
    FieldValue,
    Memory,
    known_type,
)
from git_mem.staleness import corrections as staleness
from git_mem.staleness import present
from git_mem.store import editor_files, projects, writing
from git_mem.store.validation import validate
from git_mem.text import new_uid
from git_mem.view import View


class Edited(Frozen):
    memory: Memory
    fields: tuple[str, ...]  # those that changed


def editable(view: View, memory_id: Id) -> Memory:
    """The memory, if whoever runs this process may edit it."""
    refs = values.refs(memory_id)
    if len(refs) != 1:
        raise InputError("name one memory to edit")
    (memory,) = view.get(refs)
    if run_by_agent():
        protect_rules([memory])
    return memory


def file_for(view: View, memory: Memory) -> str:
    """A new path at which to edit it."""
    return editor_files.new_path(view.store.home, memory.ref)


def edit(
    view: View,
    memory_id: Id,
    changes: Mapping[str, Any],
    *,
    folder: str | None = None,
    was: Mapping[str, Any] | None = None,
) -> Edited:
    """Give new values to the record's fields that `changes` names. None leaves one as it is.

    Paths are relative to `folder`, or without one to the repository's root. `was` has fields as
    the user read them. If one of those has changed since, ConflictError saves it from being lost.
    """
    if was:
        was = _as_stored(view, editable(view, memory_id), was)
    with view.store.transaction():
        memory = editable(view, memory_id)
        given = {}
        for name, value in changes.items():
            if value is not None:
                given[name] = _checked(view, memory, name, value, folder)
        changed = _changed(memory, given)
        _refuse_conflicts(memory, changed, was or {})
        if changed:
            _save(view, memory, changed)
    here = view.workspace
    if (
        here
        and staleness.renews(changed)
        and memory.project_id in projects.family(view.store, here.project)
    ):
        present.tie_note(here, view.get([memory.ref])[0])
    if changed and here:
        after_change(here)
    else:
        save_requests.recount(view.store)
    return Edited(view.judged(view.get([memory.ref]))[0], tuple(changed))


def _as_stored(view: View, memory: Memory, was: Mapping[str, Any]) -> dict[str, Any]:
    """A reader is given a summary without the turns that were undone, and that is no edit."""
    (shown,) = view.judged([memory]) if memory.ref.is_summary else [memory]
    stored = {}
    for name, value in was.items():
        if name not in EDITABLE_FIELDS:
            raise FieldError("was", f"{memory.ref} has no field {name!r} that can be edited")
        read = tuple(value) if isinstance(value, list) else value
        stored[name] = getattr(memory, name) if read == getattr(shown, name) else read
    return stored


def _refuse_conflicts(memory: Memory, changed: Iterable[str], was: Mapping[str, Any]) -> None:
    names = [name for name in changed if name in was and was[name] != getattr(memory, name)]
    if names:
        fields = rendering.field_names(names)
        raise ConflictError(f"someone changed the {fields} of {memory.ref} while you were editing")


def _checked(view: View, memory: Memory, name: str, value: Any, folder: str | None) -> FieldValue:
    if name not in EDITABLE_FIELDS or (name in SUMMARY_FIELDS and not memory.ref.is_summary):
        raise FieldError(name, f"{memory.ref} has no field {name!r} that can be edited")
    with values.about(name):
        if name == "type":
            return _type(memory, values.string(name, value))
        if name == "concepts":
            return values.words(name, value)
        if name == "facts":
            return tuple(values.strings(name, value))
        if name in ("files_read", "files_modified"):
            return _paths(view, memory, values.strings(name, value), folder)
        return values.string(name, value)


def _type(memory: Memory, kind: str) -> str:
    if kind.lower() == memory.type:
        return memory.type
    if memory.ref.is_summary:
        raise InputError(f"{memory.ref} is a summary, and cannot take another type")
    return known_type(kind)


def _paths(view: View, memory: Memory, given: list[str], folder: str | None) -> tuple[str, ...]:
    its_own = view.for_project(projects.get(view.store, memory.project_id).name)
    paths = []
    for path in filter(None, given):
        # An import may have brought a path that could not be typed here.
        is_kept = folder is None and path in memory.files
        paths.append(path if is_kept else path_in(its_own, path, folder))
    return tuple(paths)


def _changed(memory: Memory, given: Mapping[str, FieldValue]) -> dict[str, FieldValue]:
    """The given values as they are stored, less those that the memory has already."""
    valid = validate(memory.with_fields(given))
    changed = {}
    for name in given:
        if getattr(valid, name) != getattr(memory, name):
            changed[name] = getattr(valid, name)
    return changed


def _save(view: View, memory: Memory, changed: Mapping[str, FieldValue]) -> None:
    store = view.store
    latest = max((correction.version for correction in memory.history), default=0)
    correction = Correction(
        uid=new_uid(),
        version=min(latest + 1, LAST_VERSION),
        at=dates.now(),
        author=view.user,
        fields=tuple(changed),
    )
    writing.correct(store, memory, changed, correction)
    if memory.pinned_here:
        # The store ends a rule whose words change, but these are the user's own.
        writing.mark(store, [memory.ref], pinned_here=True)
    if staleness.renews(changed):
        renew(view, memory)


def renew(view: View, memory: Memory) -> None:
    """The user has checked it against the code as it now is. Call it in a transaction."""
    store = view.store
    staleness.reconsider(store, memory.ref)
    here = view.workspace
    if here and view.snapshot and memory.project_id in projects.family(store, here.project):
        head = view.snapshot.tip(here.repo, here.repo.branch())
        if head:
            staleness.watch_from(here, head, memory.ref)
