"""Finding the memory that two stores each made for themselves, under different uids."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

from git_mem.model import COMMIT_SOURCE, Draft, Memory, Project
from git_mem.store import reading
from git_mem.store.database import EACH, Store, each
from git_mem.store.projects import FAMILY
from git_mem.store.selection import TABLES
from git_mem.store.validation import fingerprints, key_digest

_SHAREABLE = f"NOT m.local AND +m.project_id IN {FAMILY}"


def commit_of(draft: Draft) -> str | None:
    return draft.commit if draft.source == COMMIT_SOURCE else None


def of_commit(store: Store, project: Project, oid: str) -> list[Memory]:
    return _select(store, project, 'm."commit" = ? AND +m.source = ?', [oid, COMMIT_SOURCE])


def with_key(store: Store, project: Project, key: str) -> list[Memory]:
    return _select(store, project, "m.key = ?", [key])


def with_fingerprint(store: Store, project: Project, fingerprints: Iterable[str]) -> list[Memory]:
    return _select(store, project, f"m.fingerprint IN {EACH}", [each(fingerprints)])


def unheard_of(store: Store, drafts: Sequence[Draft]) -> set[str]:
    """The uids of those whose key, commit and text no memory, tombstone or other draft has.

    That is nearly all of a first sync, and they need no closer look.
    """
    marks = {}
    for draft in drafts:
        its_marks = (draft.key, key_digest(draft.key), commit_of(draft), *fingerprints(draft))
        marks[draft.uid] = set(filter(None, its_marks))
    counts = Counter(chain.from_iterable(marks.values()))
    known = {mark for mark, count in counts.items() if count > 1}
    keys = each(draft.key for draft in drafts if draft.key)
    commits = each(filter(None, map(commit_of, drafts)))
    every = each(counts)
    for tables, column, asked in (
        (TABLES, "key", keys),
        ((*TABLES, "sync_graves"), "commit", commits),
        ((*TABLES, "tombstones"), "fingerprint", every),
        (("tombstones",), "key_digest", every),
    ):
        for table in tables:
            sql = f'SELECT value FROM json_each(?) CROSS JOIN {table} t ON t."{column}" = value'
            known.update(row[0] for row in store.rows(sql, [asked]))
    return {uid for uid, its_marks in marks.items() if known.isdisjoint(its_marks)}


def keys_by_digest(store: Store, project: Project) -> dict[str, str]:
    sql = f"SELECT key FROM {{}} m WHERE key IS NOT NULL AND {_SHAREABLE}"
    keys = {}
    for table in TABLES:
        for (key,) in store.rows(sql.format(table), [project.id]):
            keys[key_digest(key) or ""] = key
    return keys


def _select(store: Store, project: Project, condition: str, values: list[object]) -> list[Memory]:
    """Those that readers are shown come first."""
    sql = f"{condition} AND {_SHAREABLE}"
    found = reading.select_both(store, sql, [*values, project.id])
    return sorted(found, key=lambda m: (m.dropped is not None, _is_unmerged(m), m.ref))


def _is_unmerged(memory: Memory) -> bool:
    return memory.line_id is not None and not memory.merged_into_project
