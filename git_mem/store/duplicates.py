"""Finding the memory that two stores each made for themselves, under different uids."""

from collections import Counter
from collections.abc import Iterable, Sequence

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
    keys = {draft.uid: draft.key for draft in drafts if draft.key}
    digests = {uid: key_digest(key) for uid, key in keys.items()}
    commits = {draft.uid: draft.commit for draft in drafts if commit_of(draft)}
    texts = [(draft.uid, mark) for draft in drafts for mark in set(fingerprints(draft))]
    unheard = {draft.uid for draft in drafts}
    for tables, column, marks in (
        (TABLES, "key", keys.items()),
        (("tombstones",), "key_digest", digests.items()),
        ((*TABLES, "sync_graves"), "commit", commits.items()),
        ((*TABLES, "tombstones"), "fingerprint", texts),
    ):
        counts = Counter([mark for _, mark in marks])
        known = {mark for mark, count in counts.items() if count > 1}
        asked = each(counts)
        for table in tables:
            sql = f'SELECT value FROM json_each(?) CROSS JOIN {table} t ON t."{column}" = value'
            known.update(row[0] for row in store.rows(sql, [asked]))
        unheard -= {uid for uid, mark in marks if mark in known}
    return unheard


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
