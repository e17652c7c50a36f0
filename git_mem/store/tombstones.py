"""Tombstones, as they travel between stores."""

from collections.abc import Iterable

from git_mem.frozen import Frozen
from git_mem.model import Draft, Project
from git_mem.store import erasure
from git_mem.store.database import EACH, Store, each
from git_mem.store.duplicates import commit_of
from git_mem.store.projects import FAMILY
from git_mem.store.validation import fingerprints, key_digest


class Tombstone(Frozen):
    """Enough to recognise a forgotten memory under any uid, and none of its text."""

    uid: str
    fingerprint: str | None = None
    key_digest: str | None = None
    commit: str | None = None  # only for a commit's memory
    is_received: bool = False


def of(store: Store, uids: Iterable[str]) -> dict[str, Tombstone]:
    rows = store.rows(
        f"""SELECT uid, fingerprint, key_digest, "commit", received FROM tombstones
        LEFT JOIN sync_graves USING (uid) WHERE uid IN {EACH}""",
        [each(uids)],
    )
    found = {}
    for uid, fingerprint, digest, commit, received in rows:
        found[uid] = Tombstone(uid, fingerprint, digest, commit, bool(received))
    return found


def cover_any_key(store: Store, project: Project, keys: Iterable[str]) -> bool:
    sql = f"SELECT 1 FROM tombstones WHERE key_digest IN {EACH} AND +project_id IN {FAMILY}"
    return store.row(sql, [each(key_digest(key) or "" for key in keys), project.id]) is not None


def add_received(store: Store, project: Project, tombstone: Tombstone) -> None:
    """Leave a tombstone that mirrors another one."""
    erasure.add_tombstone(
        store, tombstone.uid, project.id, tombstone.fingerprint, tombstone.key_digest
    )
    store.run(
        """INSERT INTO sync_graves (uid, "commit", received) VALUES (?, ?, 1)
        ON CONFLICT (uid) DO UPDATE SET received = 1""",
        [tombstone.uid, tombstone.commit],
    )


def covering(store: Store, project: Project, valid: Draft) -> str | None:
    """The uid under which the project has forgotten this memory, if it has.

    Identical text counts only where it was forgotten: that store may have kept an identical
    memory on purpose, and if not, it sends a tombstone for this one too.
    """
    row = store.row(
        f"""SELECT uid FROM tombstones WHERE +project_id IN {FAMILY} AND uid IN (
            SELECT uid FROM tombstones WHERE key_digest = ?
            UNION ALL SELECT uid FROM sync_graves WHERE "commit" = ?
            UNION ALL SELECT uid FROM tombstones LEFT JOIN sync_graves USING (uid)
                WHERE fingerprint IN {EACH} AND received IS NOT 1
        )""",
        [project.id, key_digest(valid.key), commit_of(valid), each(fingerprints(valid))],
    )
    return row[0] if row else None
