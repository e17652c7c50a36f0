"""Adding memories, and changing the few things about them that may change."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

from git_mem.frozen import Frozen, replace
from git_mem.model import (
    COMMIT_SOURCE,
    LESSON,
    NOTE,
    PERSONAL_ID,
    RULE,
    SUMMARY,
    Correction,
    Draft,
    FieldValue,
    Memory,
    Place,
    Ref,
)
from git_mem.store import columns, keywords, reading
from git_mem.store.database import EACH, Store, each
from git_mem.store.projects import FAMILY
from git_mem.store.selection import Clause, by_table, ref_in, table_for, table_of
from git_mem.store.validation import fingerprint, fingerprints, key_digest, validate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_NEWS = frozenset({"pinned_by", "archived_at"})  # the pointers that can make or end a pin
_INDEX_FILE = "INSERT OR IGNORE INTO memory_files (project_id, path, ref) VALUES (?, ?, ?)"


def add(store: Store, draft: Draft, place: Place) -> Ref:
    """Store a memory, redacted. Call it in a transaction."""
    return add_valid(store, validate(draft), place)


def add_valid(store: Store, valid: Draft, place: Place) -> Ref:
    """`add`, for a draft that `validate` gave."""
    return add_all(store, [(valid, place, fingerprint(valid))])[0]


def add_all(store: Store, placed: Sequence[tuple[Draft, Place, str]]) -> list[Ref]:
    """`add_valid`, for many at once. Each comes with its fingerprint."""
    refs = _insert(store, placed)
    words = [keywords.columns_of(valid) for valid, _, _ in placed]
    keywords.index_many(store, dict(zip(refs, words, strict=True)))
    return refs


def add_if_new(store: Store, draft: Draft, place: Place) -> Ref | None:
    """`add`, unless the project has this record already or has forgotten it."""
    with Batch(store) as batch:
        return batch.add_if_new(prepare(draft), place)


class Prepared(Frozen):
    """What storing a record needs, worked out before the write lock is taken."""

    valid: Draft
    fingerprint: str
    has_own_uid: bool
    words: list[str]


def prepare(draft: Draft) -> Prepared:
    valid = validate(draft)
    text_hash = fingerprint(valid, dated=bool(draft.created_at))
    return Prepared(valid, text_hash, bool(draft.uid), keywords.columns_of(valid))


class Batch:
    """Adds many memories in one transaction. Their words are indexed together, at the end."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._words: dict[Ref, list[str]] = {}

    def __enter__(self) -> Batch:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        if error_type is None:
            keywords.index_many(self._store, self._words)

    def add_if_new(self, record: Prepared, place: Place) -> Ref | None:
        store, valid = self._store, record.valid
        if is_forgotten(store, valid, place.project_id):
            return None
        if _is_duplicate(store, valid, place, record.fingerprint, by_text=not record.has_own_uid):
            return None
        (ref,) = _insert(store, [(valid, place, record.fingerprint)])
        self._words[ref] = record.words
        return ref


def is_forgotten(store: Store, valid: Draft, project_id: int) -> bool:
    row = store.row(
        f"""SELECT 1 FROM tombstones WHERE uid = ?
        OR (fingerprint IN {EACH} OR key_digest = ?) AND project_id IN {FAMILY}""",
        [valid.uid, each(fingerprints(valid)), key_digest(valid.key), project_id],
    )
    return row is not None


def rewrite(store: Store, ref: Ref, draft: Draft) -> None:
    """Replace the text of a memory that mirrors a commit or a conversation, keeping its id.

    A field that someone has edited keeps their text.
    """
    valid = validate(draft)
    text_hash = fingerprint(valid)
    for memory in reading.get(store, [ref]):
        valid = _corrected(valid, {name: getattr(memory, name) for name in memory.corrections})
    table = table_of(ref)
    store.update(table, ref.id, fingerprint=text_hash, **columns.content(valid))
    project_id = store.number(f"SELECT project_id FROM {table} WHERE id = ?", [ref.id])
    store.run("DELETE FROM memory_files WHERE ref = ?", [ref.key])
    keywords.index(store, ref, valid)
    index_files(store, ref, valid, project_id)


def move(store: Store, ref: Ref, valid: Draft, place: Place) -> None:
    """For a note that was just stored, before it was known where it was made."""
    mark(
        store,
        [ref],
        project=place.project,
        branch=place.branch,
        line_id=place.line_id,
        awaits=place.awaits,
        commit=valid.commit,
        merged_into_project=None,
        adoption_id=None,
    )
    store.run("DELETE FROM pending_edits WHERE ref = ?", [ref.key])
    store.run("DELETE FROM memory_files WHERE ref = ?", [ref.key])
    index_files(store, ref, valid, place.project_id)


def correct(
    store: Store, memory: Memory, values: Mapping[str, FieldValue], correction: Correction
) -> None:
    """Give fields new, valid values, and keep what they said in the memory's history."""
    earlier = []
    for name, value in values.items():
        if value != getattr(memory, name):
            earlier.append((name, getattr(memory, name)))
    correction = replace(correction, fields=tuple(values), earlier=tuple(earlier))
    replace_fields(store, memory, values, [*memory.history, correction])


def replace_fields(
    store: Store, memory: Memory, values: Mapping[str, FieldValue], history: Sequence[Correction]
) -> None:
    corrected = _corrected(memory, values)
    store.update(
        table_of(memory.ref), memory.id, history=_saved(history), **columns.content(corrected)
    )
    keywords.index(store, memory.ref, corrected)
    if memory.pinned:
        store.announce()
    if set(corrected.files) != set(memory.files):
        # A file that stays keeps its row, and with it what is known of its past.
        store.run(
            f"DELETE FROM memory_files WHERE ref = ? AND path NOT IN {EACH}",
            [memory.ref.key, each(corrected.files)],
        )
        index_files(store, memory.ref, corrected, memory.project_id)


def restore_history(store: Store, ref: Ref, history: Sequence[Correction]) -> None:
    """For a memory that is imported as it was after its edits. It is known by its first text."""
    mark(store, [ref], history=_saved(history))
    (memory,) = reading.get(store, [ref])
    mark(store, [ref], fingerprint=fingerprint(memory.earlier_versions()[-1]))


def mark(store: Store, refs: Iterable[Ref], **values: object) -> int:
    """Set pointers, such as `archived_at`, on memories. Returns how many there were."""
    assignments = ", ".join(f'"{name}" = ?' for name in values)
    changed = 0
    if not _NEWS.isdisjoint(values):
        store.announce()
    for table, ids in by_table(refs):
        sql = f"UPDATE {table} SET {assignments} WHERE id IN {EACH}"
        changed += store.run(sql, [*values.values(), each(ids)])
    return changed


def _corrected(valid: Draft, values: Mapping[str, Any]) -> Draft:
    is_prompt_free = valid.prompt_free_title or "title" in values
    return replace(valid, **values, prompt_free_title=is_prompt_free)


def _saved(history: Sequence[Correction]) -> str:
    return json.dumps([correction.as_json() for correction in history], ensure_ascii=False)


def _is_duplicate(
    store: Store, valid: Draft, place: Place, text_hash: str, *, by_text: bool
) -> bool:
    # The unary plus keeps SQLite from walking the project's index instead of the exact one.
    in_project = f"+project_id IN {FAMILY}"
    tests: list[Clause] = [("uid = ?", [valid.uid])]
    if valid.source == COMMIT_SOURCE and valid.commit:
        mined = f'"commit" = ? AND +source = ? AND dropped IS NULL AND {in_project}'
        tests.append((mined, [valid.commit, COMMIT_SOURCE, place.project_id]))
    if valid.key:
        tests.append((f"key = ? AND {in_project}", [valid.key, place.project_id]))
    elif by_text:
        here = "(+line_id IS ? OR line_id IS NULL OR merged_into_project IS NOT NULL)"
        same_text = f"fingerprint IN {EACH} AND {in_project} AND {here}"
        hashes = each([text_hash, *valid.former_fingerprints])
        tests.append((same_text, [hashes, place.project_id, place.line_id]))
    table = table_for(summary=valid.type == SUMMARY)
    return any(store.row(f"SELECT 1 FROM {table} WHERE {test}", values) for test, values in tests)


def _insert(store: Store, placed: Sequence[tuple[Draft, Place, str]]) -> list[Ref]:
    refs: list[Ref] = []
    for (is_summary, _), alike in groupby(placed, lambda new: _shape(new[0])):
        table = table_for(summary=is_summary)
        numbers = store.insert_many(table, [_row(*new) for new in alike])
        refs += [ref_in(table, number) for number in numbers]
    files = []
    for ref, (valid, place, _) in zip(refs, placed, strict=True):
        files += [(place.project_id, path, ref.key) for path in valid.files]
        if place.line_id is None and valid.kind in (NOTE, RULE, LESSON):
            store.announce()
    store.run_many(_INDEX_FILE, files)
    return refs


def _shape(valid: Draft) -> tuple[bool, bool]:
    """What decides the table and the columns of its row."""
    return valid.type == SUMMARY, valid.lesson is None


def _row(valid: Draft, place: Place, text_hash: str) -> dict[str, object]:
    if place.project_id == PERSONAL_ID:
        valid = replace(valid, local=True)
    return {
        "fingerprint": text_hash,
        "project_id": place.project_id,
        "project": place.project,
        "branch": place.branch,
        "clone_id": place.clone_id,
        "line_id": place.line_id,
        "awaits": place.awaits,
        **columns.origin(valid),
        **columns.content(valid),
    }


def index_files(store: Store, ref: Ref, valid: Draft, project_id: int) -> None:
    store.run_many(_INDEX_FILE, [(project_id, path, ref.key) for path in valid.files])
