"""Adding memories, and changing the few things about them that may change."""

import json
from collections.abc import Iterable

from git_mem.model import COMMIT_SOURCE, SUMMARY, Draft, Place, Ref
from git_mem.store import keywords
from git_mem.store.database import EACH, Store, each
from git_mem.store.projects import FAMILY
from git_mem.store.selection import TABLES, by_table, table_of
from git_mem.store.validation import digest, fingerprint, validate
from git_mem.text import tokens


def add(store: Store, draft: Draft, place: Place) -> Ref:
    """Store a memory, redacted. Call it in a transaction."""
    admitted = validate(draft)
    return _insert(store, admitted, place, fingerprint(admitted))


def add_if_new(store: Store, draft: Draft, place: Place) -> Ref | None:
    """`add`, unless the project has this record already or has forgotten it."""
    admitted = validate(draft)
    mark = fingerprint(admitted, dated=bool(draft.created_at))
    if is_forgotten(store, admitted, place.project_id):
        return None
    if _is_repeat(store, admitted, place, mark, by_text=not draft.uid):
        return None
    return _insert(store, admitted, place, mark)


def is_forgotten(store: Store, admitted: Draft, project_id: int) -> bool:
    marks = [fingerprint(admitted), fingerprint(admitted, dated=False)]
    return bool(
        store.row(
            f"""SELECT 1 FROM tombstones WHERE uid = ?
            OR (fingerprint IN (?, ?) OR key_digest = ?) AND project_id IN {FAMILY}""",
            [admitted.uid, *marks, admitted.key and digest(admitted.key), project_id],
        )
    )


def rewrite(store: Store, ref: Ref, draft: Draft) -> None:
    """Replace the text of a memory that mirrors a commit or a conversation, keeping its id."""
    admitted, table = validate(draft), table_of(ref)
    store.update(table, ref.id, fingerprint=fingerprint(admitted), **_content(admitted))
    project_id = store.number(f"SELECT project_id FROM {table} WHERE id = ?", [ref.id])
    store.run("DELETE FROM memory_files WHERE ref = ?", [ref.key])
    _index(store, ref, admitted, project_id)


def mark(store: Store, refs: Iterable[Ref], **columns: object) -> int:
    """Set pointers, such as `archived_at`, on memories. Returns how many there were."""
    assignments = ", ".join(f'"{name}" = ?' for name in columns)
    return sum(
        store.run(
            f"UPDATE {table} SET {assignments} WHERE id IN {EACH}", [*columns.values(), each(ids)]
        )
        for table, ids in by_table(refs)
    )


def _is_repeat(store: Store, admitted: Draft, place: Place, mark: str, *, by_text: bool) -> bool:
    # The unary plus keeps SQLite from walking the project's index instead of the exact one.
    in_project = f"+project_id IN {FAMILY}"
    tests: list[tuple[str, list[object]]] = [("uid = ?", [admitted.uid])]
    if admitted.source == COMMIT_SOURCE and admitted.commit:
        mined = f'"commit" = ? AND +source = ? AND dropped IS NULL AND {in_project}'
        tests.append((mined, [admitted.commit, COMMIT_SOURCE, place.project_id]))
    if admitted.key:
        tests.append((f"key = ? AND {in_project}", [admitted.key, place.project_id]))
    elif by_text:
        here = "(+line_id IS ? OR line_id IS NULL OR merged_into_project IS NOT NULL)"
        tests.append(
            (
                f"fingerprint = ? AND {in_project} AND {here}",
                [mark, place.project_id, place.line_id],
            )
        )
    table = TABLES[admitted.type == SUMMARY]
    return any(store.row(f"SELECT 1 FROM {table} WHERE {test}", values) for test, values in tests)


def _insert(store: Store, admitted: Draft, place: Place, mark: str) -> Ref:
    summary = admitted.type == SUMMARY
    number = store.insert(
        TABLES[summary],
        fingerprint=mark,
        uid=admitted.uid,
        key=admitted.key,
        source=admitted.source,
        session=admitted.session,
        local=admitted.local,
        received_from=admitted.received_from,
        project_id=place.project_id,
        project=place.project,
        branch=place.branch,
        clone_id=place.clone_id,
        line_id=place.line_id,
        awaits=place.awaits,
        **_content(admitted),
    )
    ref = Ref.of(number, summary=summary)
    _index(store, ref, admitted, place.project_id)
    return ref


def _content(admitted: Draft) -> dict[str, object]:
    """The columns that `rewrite` replaces."""
    text = "\n".join((admitted.title, admitted.body, *admitted.concepts, *admitted.files))
    columns: dict[str, object] = {
        "type": admitted.type,
        "title": admitted.title,
        "prompt_free_title": admitted.prompt_free_title,
        "subtitle": admitted.subtitle,
        "narrative": admitted.narrative,
        "facts": json.dumps(admitted.facts, ensure_ascii=False),
        "concepts": json.dumps(admitted.concepts, ensure_ascii=False),
        "files_read": json.dumps(admitted.files_read, ensure_ascii=False),
        "files_modified": json.dumps(admitted.files_modified, ensure_ascii=False),
        "created_at": admitted.created_at,
        "commit": admitted.commit,
        "author": admitted.author,
        "tokens": tokens(text),
    }
    if admitted.type == SUMMARY:
        columns["request"] = admitted.request
        columns["investigated"] = admitted.investigated
        columns["learned"] = admitted.learned
        columns["completed"] = admitted.completed
        columns["next_steps"] = admitted.next_steps
    return columns


def _index(store: Store, ref: Ref, admitted: Draft, project_id: int) -> None:
    keywords.index(store, ref, admitted)
    store.run_many(
        "INSERT INTO memory_files VALUES (?, ?, ?)",
        [(project_id, path, ref.key) for path in admitted.files],
    )
