"""What the trunk has done to each file of each memory."""

from collections.abc import Collection, Iterable

from git_mem.frozen import Frozen
from git_mem.model import Project, Ref
from git_mem.redact import redact
from git_mem.store.database import EACH, Row, Store, each, each_key
from git_mem.store.projects import FAMILY
from git_mem.store.selection import TABLES, key_bit

_SELECT = """
    SELECT f.ref, f.path, w.baseline, w.fate, m.created_at, m."commit",
        m.stale_reason IS NOT NULL AS is_stale,
        m.merged_into_project IS NOT NULL AS adopted,
        landing."commit" AS landed_at,
        m.received_from IS NOT NULL AND landing."commit" IS NOT NULL OR
        m.line_id IS NOT NULL AND EXISTS (SELECT 1 FROM checkpoints c CROSS JOIN checkpoint_paths p
            ON p.checkpoint_id = c.id AND p.path = f.path WHERE c.line_id = m.line_id
        ) AS line_changed_it
    FROM memory_files f CROSS JOIN {} m ON f.ref % 2 = {} AND m.id = f.ref / 2
    LEFT JOIN ledger landing ON landing.id = m.adoption_id
    LEFT JOIN watches w ON w.ref = f.ref AND w.path = f.path WHERE {}
"""


class FileState(Frozen):
    """One file of one memory."""

    ref: Ref
    path: str
    baseline: str  # the blob that the memory is about; empty until the trunk changes the file
    fate: str | None  # such as `deleted in 3f9c2ab`
    is_stale: bool
    created_at: str
    commit: str | None
    adopted: bool
    landed_at: str | None  # the commit at which it was adopted
    line_changed_it: bool  # taken to be so for a teammate's line, which has no checkpoints here


def on_paths(store: Store, project: Project, paths: Collection[str]) -> list[FileState]:
    condition = f"f.project_id IN {FAMILY} AND f.path IN {EACH}"
    return _select(store, condition, [project.id, each(paths)]) if paths else []


def of_memories(store: Store, refs: Iterable[Ref]) -> list[FileState]:
    return _select(store, f"f.ref IN {EACH}", [each_key(refs)])


def unjudged(store: Store, project: Project, paths: Iterable[str]) -> list[FileState]:
    """Those on these paths whose file the trunk has not been seen to change, newest first."""
    condition = f"f.project_id IN {FAMILY} AND f.path IN {EACH} AND w.ref IS NULL"
    found = _select(store, condition, [project.id, each(paths)])
    return sorted(found, key=lambda state: state.created_at, reverse=True)


def any_in(store: Store, project: Project) -> bool:
    sql = f"SELECT 1 FROM memory_files WHERE project_id IN {FAMILY} LIMIT 1"
    return bool(store.row(sql, [project.id]))


def save(store: Store, state: FileState, path: str, baseline: str, fate: str | None) -> None:
    if path != state.path:
        path = redact(path)
        old = [state.ref.key, state.path]
        store.run(
            "UPDATE OR REPLACE memory_files SET path = ? WHERE ref = ? AND path = ?", [path, *old]
        )
        store.run("DELETE FROM watches WHERE ref = ? AND path = ?", old)
    store.run(
        "REPLACE INTO watches (ref, path, baseline, fate) VALUES (?, ?, ?, ?)",
        [state.ref.key, path, baseline, fate],
    )


def fates(store: Store, refs: Iterable[Ref]) -> dict[Ref, list[tuple[str, str | None]]]:
    """For each memory, its files and what became of them."""
    found: dict[Ref, list[tuple[str, str | None]]] = {}
    sql = f"""SELECT ref, path, fate FROM memory_files LEFT JOIN watches USING (ref, path)
        WHERE ref IN {EACH} ORDER BY ref, path"""
    for ref, path, fate in store.rows(sql, [each_key(refs)]):
        found.setdefault(Ref.from_key(ref), []).append((path, fate))
    return found


def follow(store: Store, project: Project, commits: Collection[str]) -> set[str]:
    """Record that trunk commits are taken into account. Returns those that already were."""
    sql = f'SELECT "commit" FROM followed_commits WHERE project_id = ? AND "commit" IN {EACH}'
    known = {row[0] for row in store.rows(sql, [project.id, each(commits)])}
    rows = [(project.id, oid) for oid in commits]
    store.run_many(
        'INSERT OR IGNORE INTO followed_commits (project_id, "commit") VALUES (?, ?)', rows
    )
    return known


def unfollow(store: Store, project: Project, commits: Collection[str]) -> None:
    sql = 'DELETE FROM followed_commits WHERE project_id = ? AND "commit" = ?'
    store.run_many(sql, [(project.id, oid) for oid in commits])


def _select(store: Store, condition: str, values: list[object]) -> list[FileState]:
    found = []
    for table in TABLES:
        rows = store.rows(_SELECT.format(table, key_bit(table), condition), values)
        found += [_file_state(row) for row in rows]
    return found


def _file_state(row: Row) -> FileState:
    return FileState(
        ref=Ref.from_key(row["ref"]),
        path=row["path"],
        baseline=row["baseline"] or "",
        fate=row["fate"],
        is_stale=bool(row["is_stale"]),
        created_at=row["created_at"],
        commit=row["commit"],
        adopted=bool(row["adopted"]),
        landed_at=row["landed_at"],
        line_changed_it=bool(row["line_changed_it"]),
    )
