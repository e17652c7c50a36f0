"""Taking forgotten memories out of the copies of a store, and nothing else.

A copy may be of an earlier format, which it keeps, or of an earlier store, of whose memories it is
the last. It is cleaned as a draft, so a process that is killed leaves it as it was.
"""

import glob
import os
import shutil
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from git_mem import dates, files
from git_mem.errors import StoreError
from git_mem.model import SUMMARY_FIELDS, Ref
from git_mem.store import backups, database, journal, phrases, progress, selection, unfinished
from git_mem.store.database import EACH, Row, Store, each, each_key
from git_mem.store.selection import TABLES, table_of
from git_mem.store.unfinished import Erased
from git_mem.store.validation import key_digest

_PROSE = ("title", "subtitle", "narrative", "facts", "history", *SUMMARY_FIELDS)
_CONTENT = (*_PROSE, "concepts", "files_read", "files_modified", "tokens", "fingerprint")
_TOMBSTONE = "uid, project_id, fingerprint, key_digest, at"
_PROJECT_UIDS = """SELECT known.id, p.uid FROM projects known
    JOIN projects p ON p.id = coalesce(known.alias_of, known.id)"""
_GRAVE = 'uid, "commit", received'


@dataclass
class _Changes:
    """What one copy needs."""

    forgotten: dict[Ref, Row] = field(default_factory=dict)
    # Memories that told of a forgotten one then, each with its row in the store now.
    outdated: dict[Ref, Row] = field(default_factory=dict)
    prompts: dict[int, str] = field(default_factory=dict)
    progress: list[int] = field(default_factory=list)  # the ids of the rows that must go
    # The text is also in a memory that only this copy has, and that nobody asked to erase.
    is_quoted: bool = False


def clean(store: Store, erased: Sequence[Erased]) -> list[str]:
    """Returns the files that may still hold the text, and that only their owner may delete."""
    with backups.lock(store.home):
        backups.remove_drafts(store.home)
        paths = _files(store.home)
        if not paths:
            return []
        cleaner = _Cleaner(store, erased)
        return [path for path in paths if not cleaner.clean(path)]


def _files(home: str) -> list[str]:
    beside = glob.glob(os.path.join(glob.escape(home), f"{database.NAME}.*"))
    found = [*map(Path, beside), *Path(backups.folder(home)).rglob("*")]
    # An `-shm` file is the index of a journal, and has no text.
    return sorted(str(path) for path in found if _has_content(path) and path.name[-4:] != "-shm")


def _has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


class _Cleaner:
    def __init__(self, store: Store, erased: Sequence[Erased]) -> None:
        self._store = store
        self._uids = {memory.uid for memory in erased}
        # An earlier store has other ids, but a repository's configuration keeps its project's uid.
        project_uids = dict(map(tuple, store.rows(_PROJECT_UIDS)))
        self._texts = {(project_uids.get(m.project_id), m.text_digest) for m in erased}
        self._sessions = {memory.session for memory in erased if memory.session is not None}
        self._since = min((memory.created_at for memory in erased if memory.ref), default="")
        self._phrases = unfinished.phrases_of(erased)
        self._restorable = database.restorable_files(store.home)
        self._fingerprints: dict[str, str] = {}
        for table in TABLES:
            self._fingerprints.update(
                map(tuple, store.rows(f"SELECT uid, fingerprint FROM {table}"))
            )

    def clean(self, path: str) -> bool:
        """Whether the file is now free of the text."""
        changes = self._changes(path)
        if changes is None:
            return not self._may_hold_text(path)
        has_text = changes.forgotten or changes.outdated or changes.prompts or changes.progress
        if has_text or path in self._restorable:
            with backups.drafting(self._store.home) as draft:
                shutil.copyfile(path, draft)
                try:
                    self._apply(draft, changes, is_restorable=path in self._restorable)
                except sqlite3.OperationalError as error:
                    raise StoreError(f"{path} could not be cleaned: {error}") from error
                except sqlite3.DatabaseError:  # damage that the check did not meet
                    return False
                shutil.copystat(path, draft)  # its age tells when the next backup is due
                files.rename(draft, os.path.realpath(path))
        return not changes.is_quoted

    def _changes(self, path: str) -> _Changes | None:
        """None unless the file is a sound store. To write to a damaged one could lose rows."""
        if _has_content(Path(f"{path}-wal")):
            return None
        try:
            with closing(backups.open_copy(path)) as db:
                faults = [fault for (fault,) in db.execute("PRAGMA quick_check")]
                if faults != ["ok"]:
                    return None
                changes = _Changes()
                project_uids = dict(map(tuple, db.execute(_PROJECT_UIDS)))
                for table in TABLES:
                    for row in self._rows_to_judge(db, table):
                        ref = selection.ref_in(table, row["id"])
                        self._judge(ref, row, project_uids.get(row["project_id"]), changes)
                changes.prompts = self._censored_prompts(db)
                if _has_table(db, "progress"):
                    changes.progress = progress.telling_of(db, self._sessions, self._phrases)
                return changes
        except sqlite3.DatabaseError:
            return None

    def _rows_to_judge(self, db: sqlite3.Connection, table: str) -> Iterable[Row]:
        """Nearly all the rest are in the store just as they are here, and need not be read."""
        ids = []
        sql = f"SELECT id, uid, fingerprint, session FROM {table}"
        for number, uid, fingerprint, session in db.execute(sql):
            is_the_same = uid not in self._uids and self._fingerprints.get(uid) == fingerprint
            if not is_the_same or session in self._sessions:
                ids.append(number)
        return db.execute(f"SELECT * FROM {table} WHERE id IN {EACH}", [each(ids)])

    def _judge(self, ref: Ref, row: Row, project: str | None, changes: _Changes) -> None:
        uid = row["uid"]
        # A summary may have put the forgotten text in other words.
        is_their_summary = ref.is_summary and row["session"] in self._sessions
        if uid in self._uids:
            changes.forgotten[ref] = row
        elif uid not in self._fingerprints:
            text = unfinished.text_digest(
                row["source"], row["commit"], row["title"], row["narrative"]
            )
            if (project, text) in self._texts and not ref.is_summary:
                changes.forgotten[ref] = row
            elif is_their_summary or self._quotes(row):
                changes.is_quoted = True
        elif is_their_summary or (
            row["fingerprint"] != self._fingerprints[uid] and self._quotes(row)
        ):
            for now in self._store.rows(f"SELECT * FROM {table_of(ref)} WHERE uid = ?", [uid]):
                if any(row[name] != now[name] for name in _among(_CONTENT, row)):
                    changes.outdated[ref] = now

    def _quotes(self, row: Row) -> bool:
        prose = "\n".join(row[name] for name in _among(_PROSE, row))
        return self._phrases.are_in(phrases.unescaped(prose))

    def _censored_prompts(self, db: sqlite3.Connection) -> dict[int, str]:
        """A prompt that the store itself still has whole is another project's."""
        whole = {text for (text,) in self._store.rows("SELECT text FROM prompts")}
        censored = {}
        for number, text in db.execute("SELECT id, text FROM prompts"):
            if text not in whole and self._phrases.are_in(text):
                censored[number] = self._phrases.blanked(text)
        return censored

    def _may_hold_text(self, path: str) -> bool:
        data = files.content(path)
        if self._phrases.are_in(phrases.unescaped(data.decode(errors="replace"))):
            return True
        # In a database, text is cut up between pages, so not finding it proves nothing.
        is_from_before = dates.from_epoch(os.path.getmtime(path)) < self._since <= dates.now()
        return b"\0" in data and bool(self._since) and not is_from_before

    def _apply(self, draft: str, changes: _Changes, *, is_restorable: bool) -> None:
        with closing(sqlite3.connect(draft)) as db:
            db.execute("PRAGMA journal_mode = OFF")
            db.execute("PRAGMA secure_delete = ON")
            with db:
                if is_restorable:
                    self._copy_tombstones(db)
                _delete(db, changes.forgotten)
                for ref, now in changes.outdated.items():
                    self._update(db, ref, now)
                if changes.forgotten or changes.outdated:
                    db.execute("INSERT INTO keywords (keywords) VALUES ('rebuild')")
                rows = [(text, number) for number, text in changes.prompts.items()]
                db.executemany("UPDATE prompts SET text = ? WHERE id = ?", rows)
                if changes.progress:
                    db.execute(f"DELETE FROM progress WHERE id IN {EACH}", [each(changes.progress)])
                if _has_table(db, "unfinished_erasures"):
                    sql = f"DELETE FROM unfinished_erasures WHERE uid IN {EACH}"
                    db.execute(sql, [each(self._uids)])
            # Its pages have moved, so no journal of the store must be taken for its own.
            db.execute(f"PRAGMA application_id = {journal.next_stamp(0)}")
            db.execute("PRAGMA journal_mode = WAL")

    def _copy_tombstones(self, db: sqlite3.Connection) -> None:
        """If the backup is restored, no import, sync or rebase must bring the memories back."""
        for table, columns in (("tombstones", _TOMBSTONE), ("sync_graves", _GRAVE)):
            sql = f"SELECT {columns} FROM {table} WHERE uid IN {EACH}"
            marks = database.marks(columns.split())
            db.executemany(
                f"INSERT OR IGNORE INTO {table} ({columns}) VALUES ({marks})",
                map(tuple, self._store.rows(sql, [each(self._uids)])),
            )

    def _update(self, db: sqlite3.Connection, ref: Ref, now: Row) -> None:
        table = table_of(ref)
        present = {row[1] for row in db.execute(f"PRAGMA table_info({table})")}
        names = [name for name in _CONTENT if name in present]
        assignments = ", ".join(f"{name} = ?" for name in names)
        values = [now[name] for name in names]
        db.execute(f"UPDATE {table} SET {assignments} WHERE id = ?", [*values, ref.id])
        key_now = selection.ref_in(table, now["id"]).key
        for words in self._store.rows("SELECT * FROM keywords WHERE rowid = ?", [key_now]):
            db.execute(
                "REPLACE INTO keywords (rowid, title, body, labels, parts) VALUES (?, ?, ?, ?, ?)",
                [ref.key, *words],
            )
        paths = self._store.rows("SELECT path FROM memory_files WHERE ref = ?", [key_now])
        db.execute(
            f"DELETE FROM memory_files WHERE ref = ? AND path NOT IN {EACH}",
            [ref.key, each(path for (path,) in paths)],
        )


def _delete(db: sqlite3.Connection, forgotten: dict[Ref, Row]) -> None:
    """What `erasure.erase` does, in any format. The copy's own triggers see to the rest."""
    now = dates.now()
    db.executemany(
        f"INSERT OR IGNORE INTO tombstones ({_TOMBSTONE}) VALUES (?, ?, ?, ?, ?)",
        [
            (row["uid"], row["project_id"], row["fingerprint"], key_digest(row["key"]), now)
            for row in forgotten.values()
        ],
    )
    for table, ids in selection.by_table(forgotten):
        db.execute(f"DELETE FROM {table} WHERE id IN {EACH}", [each(ids)])
    keys = each_key(forgotten)
    db.execute(f"DELETE FROM memory_files WHERE ref IN {EACH}", [keys])
    db.execute(f"DELETE FROM keywords WHERE rowid IN {EACH}", [keys])
    successors = each(ref.id for ref in forgotten if not ref.is_summary)
    for table in TABLES:
        sql = f"UPDATE {table} SET superseded_by = NULL WHERE superseded_by IN {EACH}"
        db.execute(sql, [successors])
    if _has_table(db, "successions"):
        sql = f"DELETE FROM successions WHERE successor IN {EACH} OR ref IN {EACH}"
        db.execute(sql, [successors, keys])


def _among(names: Sequence[str], row: Row) -> list[str]:
    present = row.keys()
    return [name for name in names if name in present]


def _has_table(db: sqlite3.Connection, name: str) -> bool:
    return db.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [name]).fetchone() is not None
