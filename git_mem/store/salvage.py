"""Making a sound store from a damaged or vanished one, and its backups."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from git_mem import dates, files
from git_mem.errors import StoreError
from git_mem.frozen import Frozen
from git_mem.model import Ref
from git_mem.store import (
    backups,
    damaged_file,
    database,
    journal,
    last_ids,
    maintenance,
    reading,
    writing,
)
from git_mem.store.damaged_file import Remains
from git_mem.store.database import NAME, Store
from git_mem.store.selection import EVERY_KEY, TABLES, key_sql
from git_mem.text import new_uid

_MEMORIES = " UNION ALL ".join(
    f"SELECT project_id, project, clone_id, line_id, branch, adoption_id FROM {table}"
    for table in TABLES
)
_DERIVED = (
    "embeddings",
    "memory_files",
    "models",
    "segments",
    "ties",
    "uncounted",
    "mirrored_folders",
)
_DAMAGED_COPY = "damaged.db"


class Salvaged(Frozen):
    read: int  # memories from the damaged file
    restored: int  # memories from backups
    lost: dict[Ref, str]  # by title
    may_lack_more: bool  # than `lost` names, because the text index was damaged too
    backup_at: str | None  # when the newest backup was made
    incomplete: tuple[str, ...]  # the tables, other than of memories, that may have lost rows
    kept_as: str | None = None


def salvage(home: str) -> Salvaged:
    """Replace the store with all that can be saved of it. Call it with the worker's lock held.

    Until the last step the store is as it was, so a salvage that is killed can be run again.
    """
    path = os.path.join(home, NAME)
    with backups.lock(home):
        database.set_orphaned_journal_aside(home)
        os.makedirs(backups.folder(home), 0o700, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=backups.folder(home)) as scratch:
            if database.exists(home):
                _fold_in_journal(path)  # which also waits for a writer that had already begun
            kept_as = backups.name_for(home, "damaged") if database.exists(home) else None
            result = _rebuild(home, scratch, kept_as)
            if kept_as:
                os.replace(os.path.join(scratch, _DAMAGED_COPY), kept_as)
            files.discard(f"{path}-wal", f"{path}-shm")
            files.rename(os.path.join(scratch, NAME), path)
            files.discard(os.path.join(home, database.DAMAGE_MARK))
    return result


@contextmanager
def rescued(home: str) -> Iterator[Store]:
    """What `salvage` would save, as a temporary store. The real one is left alone."""
    with tempfile.TemporaryDirectory() as scratch:
        _rebuild(home, scratch, None)
        with closing(Store(scratch)) as store:
            yield store


def _rebuild(home: str, scratch: str, kept_as: str | None) -> Salvaged:
    copy = os.path.join(scratch, _DAMAGED_COPY)
    if database.exists(home):
        for suffix in ("", "-wal"):
            with suppress(FileNotFoundError):
                shutil.copyfile(os.path.join(home, NAME + suffix), copy + suffix)
        if journal.is_orphaned(copy):
            files.discard(f"{copy}-wal")
        _fold_in_journal(copy)
    remains = damaged_file.copy_readable(copy, os.path.join(scratch, NAME))
    sources = database.restorable_files(home)
    if not (remains.is_a_store or sources):
        raise StoreError(
            f"nothing in {os.path.join(home, NAME)} can be read, and it has no backup; "
            "move it aside, and run `git mem init` to start afresh"
        )
    with closing(Store(scratch)) as store:
        read = maintenance.count_memories(store)
        missing = set(remains.incomplete)
        for number, backup in enumerate(sources):
            if missing:
                missing &= _fill_in(store, backup, os.path.join(scratch, f"{number}.db"), missing)
        with store.transaction():
            forgotten = _erase_forgotten(store)
            _stand_in_for_lost_parents(store)
            _rebuild_derived(store, remains)
            store.run(database.WENT_BACK)
        maintenance.verify(store)
        present = {row[0] for row in store.rows(EVERY_KEY)}
    lost = {}
    for ref, title in sorted(remains.titles.items()):
        if ref.key not in present and ref.key not in forgotten:
            lost[ref] = title
    return Salvaged(
        read=min(read, len(present)),
        restored=max(0, len(present) - read),
        lost=lost,
        may_lack_more=bool(remains.incomplete.intersection(TABLES)) and not remains.has_every_title,
        backup_at=dates.from_epoch(os.path.getmtime(sources[0])) if sources else None,
        incomplete=tuple(sorted(remains.incomplete.difference(TABLES, _DERIVED))),
        kept_as=kept_as,
    )


def _fold_in_journal(path: str) -> None:
    # If page 1 is damaged the statement fails, and closing does the same work.
    with suppress(sqlite3.Error), closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _fill_in(store: Store, backup: str, scratch_file: str, wanted: set[str]) -> set[str]:
    """Add a backup's rows to the `wanted` tables. Returns those that it has not got whole."""
    # A backup may be damaged too, or of an older format.
    remains = damaged_file.copy_readable(backup, scratch_file)
    store.run("ATTACH ? AS backup", [scratch_file])
    with store.transaction():
        for table in damaged_file.tables(store.connection):
            if table in wanted:
                store.run(f"INSERT OR IGNORE INTO main.{table} SELECT * FROM backup.{table}")
        for table, highest in store.rows("SELECT name, seq FROM backup.sqlite_sequence"):
            last_ids.raise_to(store.connection, table, highest)
    store.run("DETACH backup")
    files.discard(scratch_file)
    return remains.incomplete


def _erase_forgotten(store: Store) -> set[int]:
    """A backup that `forget` could not replace may have brought some back. Returns their keys."""
    keys: set[int] = set()
    condition = "uid IN (SELECT uid FROM tombstones)"
    for table in TABLES:
        rows = store.rows(f"SELECT {key_sql(table)} FROM {table} m WHERE {condition}")
        keys.update(row[0] for row in rows)
        store.run(f"DELETE FROM {table} WHERE {condition}")
    return keys


def _stand_in_for_lost_parents(store: Store) -> None:
    """A memory names its project and branch, which is enough to keep it where it belongs."""
    now = dates.now()
    orphans = f"""SELECT project_id, min(project) FROM ({_MEMORIES})
        WHERE project_id NOT IN (SELECT id FROM projects) GROUP BY project_id"""
    for project_id, label in store.rows(orphans):
        name = label.partition("/")[0]
        if store.row("SELECT 1 FROM projects WHERE name = ?", [name]):
            name = f"{name}_salvaged_{project_id}"
        store.insert("projects", id=project_id, uid=new_uid(), name=name)
    for table in ("clones", "lines"):
        store.run(f"DELETE FROM {table} WHERE project_id NOT IN (SELECT id FROM projects)")
    # A lost clone's id must not go to the next one that is opened. `adoption.recovery` gives each
    # clone back its lines, as it does those that are made up below.
    store.run(
        f"""INSERT INTO clones (id, uid, project_id)
        SELECT clone_id, lower(hex(randomblob(16))), project_id
        FROM (SELECT clone_id, project_id FROM lines
            UNION SELECT clone_id, project_id FROM ({_MEMORIES}))
        WHERE clone_id IS NOT NULL AND clone_id NOT IN (SELECT id FROM clones) GROUP BY clone_id"""
    )
    store.run(
        f"""INSERT INTO lines (id, uid, project_id, name, created_at, gone_at)
        SELECT line_id, lower(hex(randomblob(16))), project_id, coalesce(branch, 'salvaged'), ?, ?
        FROM ({_MEMORIES}) WHERE line_id IS NOT NULL AND line_id NOT IN (SELECT id FROM lines)
        GROUP BY line_id""",
        [now, now],
    )
    store.run(
        f"""INSERT INTO ledger (id, action, line_id, how, evidence, at)
        SELECT adoption_id, 'adopt', line_id, 'import', 'import', ? FROM ({_MEMORIES})
        WHERE adoption_id IS NOT NULL AND adoption_id NOT IN (SELECT id FROM ledger)
        GROUP BY adoption_id""",
        [now],
    )
    store.run(
        """DELETE FROM progress WHERE clone_id NOT IN (SELECT id FROM clones)
        OR line_id NOT IN (SELECT id FROM lines)"""
    )
    store.run("DELETE FROM checkpoints WHERE line_id NOT IN (SELECT id FROM lines)")
    # The id of a lost row may be given out again, and what hung on it would be taken over.
    known = "(SELECT id FROM checkpoints)"
    store.run(f"DELETE FROM checkpoint_paths WHERE checkpoint_id NOT IN {known}")
    store.run(
        f"DELETE FROM carried WHERE carrier_id NOT IN {known} OR checkpoint_id NOT IN {known}"
    )
    store.run(
        """UPDATE observations SET superseded_by = NULL
        WHERE superseded_by NOT IN (SELECT id FROM observations)"""
    )


def _rebuild_derived(store: Store, remains: Remains) -> None:
    # The worker writes new index files from the vectors, and embeds what has none.
    if remains.incomplete.intersection(("embeddings", "models")):
        store.run("DELETE FROM embeddings")
    store.run(f"DELETE FROM embeddings WHERE ref NOT IN ({EVERY_KEY})")
    store.run("UPDATE embeddings SET segment_id = NULL")
    store.run("DELETE FROM segments")
    store.run(
        """DELETE FROM failures WHERE observation_id NOT IN (SELECT id FROM observations)
        OR id NOT IN (SELECT failure_id FROM failure_sources)"""
    )
    store.run("DELETE FROM failure_sources WHERE failure_id NOT IN (SELECT id FROM failures)")
    store.run("DELETE FROM ties WHERE observation_id NOT IN (SELECT id FROM observations)")
    store.run(f"DELETE FROM memory_files WHERE ref NOT IN ({EVERY_KEY})")
    if "memory_files" in remains.incomplete:
        for memory in reading.everything(store, None):
            writing.index_files(store, memory.ref, memory, memory.project_id)
    maintenance.rebuild_text_index(store)
