"""The connection to `memory.db`, its transactions, and its failures in plain words."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress

from git_mem import bulletin, files
from git_mem.errors import StoreBusyError, StoreDamagedError, StoreError, StoreVanishedError
from git_mem.store import journal, last_ids

TYPE_CHECKING = False  # importing `typing` for this would slow every hook
if TYPE_CHECKING:
    from git_mem.model import Ref

FORMAT = 3
NAME = "memory.db"
BACKUPS = "backups"
# While this file is there, nothing writes to the store.
DAMAGE_MARK = "memory.db.needs-repair"
PATIENT_SECONDS = 30.0
# Has each clone work out its adoption again from git.
WENT_BACK = "UPDATE clones SET went_back = 1"
_WRITES = ("INSERT", "UPDATE", "DELETE", "REPLACE")
_BRIEF_SECONDS = 3.0
_MOST_VALUES = 8_000  # in one statement
# About a dozen commits: reading this much costs a hook less than syncing the disk each time would.
_JOURNAL_BYTES = 1_000_000
_STEPS_PER_LOOK_AT_THE_CLOCK = 2000
_PRAGMAS = (
    "secure_delete = ON",
    "synchronous = NORMAL",
    "mmap_size = 1073741824",
    "cache_size = -65536",  # in KB, taken only as needed, so that an import writes no page twice
)
_BYTES_THAT_A_HOOK_MIGRATES = 5_000_000

Row = sqlite3.Row
_UNWRITABLE = "is read-only or out of reach; check its permissions and those of its folder"
_CAUSES = {
    sqlite3.SQLITE_FULL: "cannot grow because the disk is full; free some space",
    sqlite3.SQLITE_READONLY: _UNWRITABLE,
    sqlite3.SQLITE_CANTOPEN: _UNWRITABLE,
    sqlite3.SQLITE_IOERR: "met a disk error; check that the disk is healthy and not full",
}


class Store:
    """One open store. Use it from one thread at a time."""

    def __init__(self, home: str, timeout: float = PATIENT_SECONDS) -> None:
        """Opens the store in the folder `home`, creating or migrating it if need be."""
        self.home = home
        self.path = os.path.join(home, NAME)
        self.is_dry_run = False
        self._has_news = False
        self._causes = _CAUSES
        if not exists(home):
            _create_file(home)
        set_orphaned_journal_aside(home, timeout)
        self._identity = _identity(self.path)
        try:
            self._open(timeout)
        except BaseException:
            # Windows would not let a salvage replace the file.
            if hasattr(self, "connection"):
                self.connection.close()
            raise

    def _open(self, timeout: float) -> None:
        with self._explained():
            version = self._connect(timeout)
        if version > FORMAT:
            raise StoreError(
                f"{self.path} has format {version}, and this git mem reads up to {FORMAT}; "
                "upgrade git mem"
            )
        if version < FORMAT:
            self._migrate(timeout)
        for pragma in _PRAGMAS:
            self.run(f"PRAGMA {pragma}")
        if self.is_marked_damaged():
            self.run("PRAGMA query_only = ON")
        elif version < FORMAT or self.journal_size() > _JOURNAL_BYTES:
            # Hooks exit without closing the store, and a process that is alone reads the whole
            # journal before it starts. SQLite would then go on appending to it for ever.
            self.empty_journal()

    def _connect(self, timeout: float) -> int:
        """Returns the store's format."""
        try:
            self.connection = _connection(self.path, timeout)
            return int(self.connection.execute("PRAGMA user_version").fetchone()[0])
        except sqlite3.OperationalError as error:
            # A WAL reader must make two files, which a full or read-only disk prevents. With
            # nothing in the journal it can do without, as long as it does not write.
            if _code(error) not in _CAUSES or self.journal_size():
                raise
            self._causes = _CAUSES | {sqlite3.SQLITE_READONLY: _CAUSES[_code(error)]}
            self.connection = _connection(journal.uri_without_journal(self.path), timeout)
            return self.number("PRAGMA user_version")

    def _migrate(self, timeout: float) -> None:
        is_hurried = timeout < PATIENT_SECONDS
        self.require_writable()
        if is_hurried and os.path.getsize(self.path) > _BYTES_THAT_A_HOOK_MIGRATES:
            from git_mem import background

            background.wake(self.home, self.home)
            raise StoreBusyError(f"{self.path} is being upgraded, and will then catch up")
        from git_mem.store import schema

        with self._explained():
            try:
                schema.migrate(self.connection, self.path, timeout)
            except (sqlite3.OperationalError, OSError) as error:
                cause = (
                    _UNWRITABLE if isinstance(error, OSError) else self._causes.get(_code(error))
                )
                if is_hurried or cause is None:
                    raise
                # On a full or read-only disk, an older store can still be read.
                self._causes = _CAUSES | {sqlite3.SQLITE_READONLY: cause}
                self.connection = schema.migrated_copy(self.connection, _connection(":memory:", 0))

    def empty_journal(self) -> None:
        """Move the journal's pages into `memory.db`, so that the file alone holds every memory.

        If the store is busy or the disk is full, a later process does it.
        """
        if self.journal_size() and not self.connection.in_transaction:
            with self.short_timeout(0), suppress(StoreError):
                self.require_writable()
                self.run("PRAGMA wal_checkpoint(TRUNCATE)")

    def journal_size(self) -> int:
        return journal.size(self.path)

    def is_marked_damaged(self) -> bool:
        return os.path.exists(os.path.join(self.home, DAMAGE_MARK))

    def mark_damaged(self) -> StoreDamagedError:
        """Stop every process from writing to this file. Returns the error to raise."""
        if _identity(self.path) == self._identity:
            with suppress(OSError), open(os.path.join(self.home, DAMAGE_MARK), "a"):
                pass
        return StoreDamagedError(
            f"{self.path} is damaged; run `git mem doctor --fix` to salvage it"
        )

    def require_writable(self) -> None:
        """Raises StoreError if what is written now would probably be lost."""
        if _identity(self.path) != self._identity:
            raise StoreError(f"{self.path} was removed or replaced while in use; try again")
        if self.is_marked_damaged():
            raise self.mark_damaged()

    def close(self) -> None:
        self.connection.close()

    def give_up_at(self, deadline: float) -> None:
        """Once `time.monotonic()` passes `deadline`, long queries raise StoreBusyError."""
        self.connection.set_progress_handler(
            lambda: time.monotonic() > deadline, _STEPS_PER_LOOK_AT_THE_CLOCK
        )

    def rows(self, sql: str, values: Sequence[object] = ()) -> list[Row]:
        with self._explained():
            return self.connection.execute(sql, values).fetchall()

    def row(self, sql: str, values: Sequence[object] = ()) -> Row | None:
        rows = self.rows(sql, values)
        return rows[0] if rows else None

    def number(self, sql: str, values: Sequence[object] = ()) -> int:
        """The first column of the first row, with 0 for none."""
        row = self.row(sql, values)
        return int(row[0] or 0) if row else 0

    def run(self, sql: str, values: Sequence[object] = ()) -> int:
        """Returns how many rows the statement changed."""
        with self._writing(sql):
            return self.connection.execute(sql, values).rowcount

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self._writing(sql):
            self.connection.executemany(sql, rows)

    def insert(self, table: str, /, **values: object) -> int:
        """Returns the new row's id."""
        return self.insert_many(table, [values])[0]

    def insert_many(self, table: str, rows: Sequence[Mapping[str, object]]) -> list[int]:
        """Returns the new rows' ids. All have the same columns, in the same order.

        SQLite copies each page that a statement changes, so there are few statements.
        """
        columns = ", ".join(f'"{name}"' for name in rows[0])
        row_marks = f"({marks(rows[0])})"
        at_once = _MOST_VALUES // len(rows[0])
        ids: list[int] = []
        for start in range(0, len(rows), at_once):
            chosen = rows[start : start + at_once]
            sql = f"INSERT INTO {table} ({columns}) VALUES {', '.join([row_marks] * len(chosen))}"
            values: list[object] = []
            for row in chosen:
                values += row.values()
            with self._writing(sql):
                last = self.connection.execute(sql, values).lastrowid or 0
            ids += range(last - len(chosen) + 1, last + 1)
        return ids

    def update(self, table: str, row_id: int, /, **values: object) -> None:
        columns = ", ".join(f'"{name}" = ?' for name in values)
        self.run(f"UPDATE {table} SET {columns} WHERE id = ?", [*values.values(), row_id])

    @contextmanager
    def transaction(self, *, dry_run: bool = False) -> Iterator[None]:
        """Holds the write lock. All of the block's changes are kept, or none. Blocks may nest.

        A dry run is rolled back; while it lasts, `is_dry_run` tells code to change nothing else.
        """
        is_nested = self.connection.in_transaction
        was_dry_run = self.is_dry_run
        if not is_nested:
            self.require_writable()
        self.run("SAVEPOINT inner" if is_nested else "BEGIN IMMEDIATE")
        self.is_dry_run = was_dry_run or dry_run
        kept = False
        changes = self.connection.total_changes
        try:
            if not is_nested:
                self._notice_going_back()
            yield
            if not dry_run:
                if not is_nested and self.connection.total_changes != changes:
                    self._leave_marks()
                self.run("RELEASE inner" if is_nested else "COMMIT")
                kept = True
        finally:
            self.is_dry_run = was_dry_run
            if not kept and self.connection.in_transaction:
                self._roll_back(is_nested)
        if kept and self._has_news and not is_nested:
            self._has_news = False
            bulletin.post(self.home, self.number("SELECT max(id) FROM observations"))

    def announce(self) -> None:
        """Have running conversations look at the store, once this transaction is committed."""
        self._has_news = True

    def _writing(self, sql: str) -> AbstractContextManager[None]:
        """Even a lone statement gets a transaction, so that every commit leaves its marks."""
        if self.connection.in_transaction or not sql.lstrip().startswith(_WRITES):
            return self._explained()
        return self._lone_write()

    @contextmanager
    def _lone_write(self) -> Iterator[None]:
        with self.transaction(), self._explained():
            yield

    def _notice_going_back(self) -> None:
        with self._explained():
            if last_ids.catch_up(self.connection, self.home):
                self.run(WENT_BACK)

    def _leave_marks(self) -> None:
        """By which it shows if an older copy is ever put in this file's place."""
        stamp = journal.next_stamp(self.number("PRAGMA application_id"))
        self.run(f"PRAGMA application_id = {stamp}")
        # On a full disk, `forget` must still work. The next commit writes the note.
        with self._explained(), suppress(OSError):
            last_ids.note(self.connection, self.home)

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Within the block, reads see the store as it was at the first. Writers go on."""
        self.run("BEGIN")
        try:
            with self._explained():
                yield
        finally:
            self.connection.rollback()

    def _roll_back(self, is_nested: bool) -> None:
        if is_nested:
            self.run("ROLLBACK TO inner")
            self.run("RELEASE inner")
        else:
            self.run("ROLLBACK")

    @contextmanager
    def short_timeout(self, seconds: float | None = None) -> Iterator[None]:
        """Within the block, wait only briefly for another writer."""
        usual = self.number("PRAGMA busy_timeout")
        brief = int((_BRIEF_SECONDS if seconds is None else seconds) * 1000)
        self.run(f"PRAGMA busy_timeout = {min(usual, max(0, brief))}")
        try:
            yield
        finally:
            self.run(f"PRAGMA busy_timeout = {usual}")

    def version(self) -> tuple[int, int]:
        """Differs whenever any process has written since it was last asked."""
        return self.number("PRAGMA data_version"), self.connection.total_changes

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            code = _code(error)
            if code == sqlite3.SQLITE_BUSY:
                message = f"{self.path} is locked by another process; try again when it ends"
                raise StoreBusyError(message) from error
            if code == sqlite3.SQLITE_INTERRUPT:
                raise StoreBusyError(f"{self.path} did not answer in time") from error
            if getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_CORRUPT_VTAB:
                message = f"the text index in {self.path} is damaged; run `git mem doctor --fix`"
                raise StoreError(message) from error
            is_refused = code == sqlite3.SQLITE_READONLY and self.is_marked_damaged()
            if is_refused or code in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
                raise self.mark_damaged() from error
            if code in self._causes:
                raise StoreError(f"{self.path} {self._causes[code]}") from error
            raise


def exists(home: str) -> bool:
    try:
        return os.path.getsize(os.path.join(home, NAME)) > 0
    except (FileNotFoundError, NotADirectoryError):
        return False


def backup_files(home: str) -> list[str]:
    """The worker's backups, newest first."""
    import glob

    pattern = os.path.join(glob.escape(home), BACKUPS, "memory-[0-9]*Z-[0-9]*-*[0-9].db")
    found = sorted(glob.glob(pattern), reverse=True)
    if any(map(is_dated_ahead, found)):
        # A clock has been wrong, but the count of memories ever stored only grows.
        found.sort(key=lambda path: (-stored_in_backup(path), is_dated_ahead(path)))
    return found


def stored_in_backup(path: str) -> int:
    return int(os.path.basename(path).split("-")[2])


def is_dated_ahead(backup: str) -> bool:
    now = time.strftime("%Y%m%dT%H%M%S", time.gmtime(time.time()))
    return os.path.basename(backup).split("-")[1][: len(now)] > now


def restorable_files(home: str) -> list[str]:
    """The worker's backups and then those made before migrations, newest first."""
    import glob

    pattern = os.path.join(glob.escape(home), f"{NAME}.format-*.backup")
    return backup_files(home) + sorted(glob.glob(pattern), reverse=True)


def vanished(home: str) -> StoreVanishedError:
    remedy = "put it back"
    if restorable_files(home):
        remedy = "run `git mem doctor --fix` to restore its backup"
    return StoreVanishedError(
        f"{os.path.join(home, NAME)} has vanished; {remedy}, or run `git mem init` to start afresh"
    )


def set_orphaned_journal_aside(home: str, timeout: float = PATIENT_SECONDS) -> None:
    """Before SQLite lays another file's journal over `memory.db`, or deletes it."""
    path = os.path.join(home, NAME)
    if not journal.is_orphaned(path):
        return
    from git_mem import logbook
    from git_mem.locks import Lock

    try:
        with Lock(f"{path}.lock", "opening the store", timeout):
            if not journal.is_orphaned(path):
                return
            # The damage, if there was any, went with the journal's own file.
            files.discard(os.path.join(home, DAMAGE_MARK))
            kept = journal.set_aside(path, os.path.join(home, BACKUPS))
    except OSError as error:
        raise StoreError(
            f"{path}-wal belongs to an earlier {NAME}, and could not be set aside "
            f"({error.strerror}); move it away"
        ) from error
    logbook.write(home, f"the journal of an earlier {NAME} was set aside as {kept}")


def _create_file(home: str) -> None:
    if restorable_files(home):
        raise vanished(home)
    os.makedirs(home, exist_ok=True)
    os.chmod(home, 0o700)
    files.discard(os.path.join(home, DAMAGE_MARK))
    # Closing the file when another thread has it open would drop SQLite's locks.
    with suppress(FileExistsError), open(os.path.join(home, NAME), "x"):
        pass


def _identity(path: str) -> int | None:
    try:
        return os.stat(path).st_ino
    except FileNotFoundError:
        return None


def _connection(target: str, timeout: float) -> sqlite3.Connection:
    connection = sqlite3.connect(
        target,
        timeout=timeout,
        isolation_level=None,
        check_same_thread=False,
        uri=target.startswith("file:"),
    )
    connection.row_factory = Row
    return connection


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def marks(values: Iterable[object]) -> str:
    """One placeholder for each of a few values."""
    return ", ".join("?" for _ in values)


# `column IN {EACH}` takes any number of values, as one parameter made by `each`.
EACH = "(SELECT value FROM json_each(?))"


def each(values: Iterable[object]) -> str:
    import json

    return json.dumps(list(values))


def each_key(refs: Iterable[Ref]) -> str:
    return each(ref.key for ref in refs)


def json_list(column: str | bytes | None) -> list[object]:
    """The list in a column that can be done without. Anything else there counts as empty."""
    import json

    try:
        value = json.loads(column or "[]")
    except (ValueError, RecursionError):
        return []
    return value if isinstance(value, list) else []
