import os
import signal
import sqlite3
import stat
import subprocess
import sys
import time
from contextlib import closing

import pytest

from git_mem import background, worker
from git_mem.errors import StoreBusyError, StoreError
from git_mem.locks import Lock
from git_mem.store import database, schema
from git_mem.store.database import Store
from tests.sandbox import sql


@pytest.fixture
def home(tmp_path):
    return tmp_path / "store"


@pytest.mark.posix("file modes")
def test_a_new_store_is_private_and_in_wal_mode(home):
    store = Store(str(home))
    assert stat.S_IMODE(home.stat().st_mode) == 0o700
    assert store.row("PRAGMA journal_mode")[0] == "wal"
    assert store.number("PRAGMA user_version") == database.FORMAT == len(schema.MIGRATIONS)
    assert not list(home.glob("*.backup"))


def test_a_newer_format_is_refused_and_left_alone(home):
    Store(str(home)).run("PRAGMA user_version = 99")
    with pytest.raises(StoreError, match=r"format 99.*upgrade"):
        Store(str(home))
    assert sql("PRAGMA user_version") == [(99,)]


def test_a_damaged_store_is_named_and_left_alone(home):
    home.mkdir()
    (home / "memory.db").write_text("garbage\n")
    with pytest.raises(StoreError, match=r"memory\.db is damaged"):
        Store(str(home))
    assert (home / "memory.db").read_text() == "garbage\n"


def next_format(monkeypatch, migration):
    monkeypatch.setattr(database, "FORMAT", database.FORMAT + 1)
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, migration])


def test_a_migration_is_preceded_by_a_backup(home, monkeypatch):
    Store(str(home)).close()
    next_format(monkeypatch, lambda db: db.create_table("later", {"id": int}))
    store = Store(str(home))
    (backup,) = home.glob("*.backup")
    with closing(sqlite3.connect(backup)) as old:
        assert old.execute("PRAGMA user_version").fetchone() == (database.FORMAT - 1,)
    assert store.rows("SELECT * FROM later") == []


def test_a_failed_migration_changes_nothing(home, monkeypatch):
    Store(str(home)).close()

    def migration(db):
        db.create_table("later", {"id": int})
        raise KeyboardInterrupt

    next_format(monkeypatch, migration)
    with pytest.raises(KeyboardInterrupt):
        Store(str(home))
    assert sql("SELECT name FROM sqlite_master WHERE name = 'later'") == []


@pytest.mark.posix("signals")
def test_a_migration_that_is_killed_leaves_the_old_format_whole(repo, home):
    repo.add("Kept")
    script = """import os, signal, sys
from git_mem.store import database, schema
def migration(db):
    db.execute("PRAGMA cache_size = 1")
    db.execute("UPDATE observations SET title = hex(zeroblob(500000))")
    os.kill(os.getpid(), signal.SIGKILL)
database.FORMAT += 1
schema.MIGRATIONS.append(migration)
database.Store(sys.argv[1])"""
    killed = subprocess.run([sys.executable, "-c", script, home], check=False)
    assert killed.returncode == -signal.SIGKILL
    assert repo.titles() == ["Kept"]


def test_a_hook_leaves_the_migration_of_a_large_store_to_the_worker(home, monkeypatch):
    Store(str(home)).close()
    next_format(monkeypatch, lambda db: db.create_table("later", {"id": int}))
    monkeypatch.setattr(database, "_BYTES_THAT_A_HOOK_MIGRATES", 1000)
    monkeypatch.setattr(background, "_start", lambda home: None)
    monkeypatch.setattr(os, "nice", lambda by: 0)
    with pytest.raises(StoreBusyError, match="being upgraded"):
        Store(str(home), timeout=1)
    worker.main()
    assert Store(str(home), timeout=1).rows("SELECT * FROM later") == []


def test_a_hook_does_not_wait_long_to_migrate(home, monkeypatch):
    writer = Store(str(home))
    next_format(monkeypatch, lambda db: db.create_table("later", {"id": int}))
    for holder in (Lock(f"{home}/memory.db.lock", "migrating"), writer.transaction()):
        with holder, pytest.raises(StoreBusyError):
            Store(str(home), timeout=0.01)
    assert not list(home.glob("*.backup*"))


def test_where_a_memory_was_made_cannot_be_changed(repo):
    repo.add("note")
    with pytest.raises(sqlite3.IntegrityError):
        sql("UPDATE observations SET project = 'other'")


def leave_long_journal(home):
    """Write as hooks do, in a process that exits without closing the store."""
    Store(str(home)).close()
    script = """import os, sqlite3, sys
db = sqlite3.connect(sys.argv[1], isolation_level=None)
db.execute("CREATE TABLE filler AS SELECT zeroblob(3000000) AS bytes")
os._exit(0)"""
    subprocess.run([sys.executable, "-c", script, home / "memory.db"], check=True)
    assert (home / "memory.db-wal").stat().st_size > 3_000_000


def test_a_long_journal_is_emptied_by_the_next_process_and_nothing_in_it_is_lost(home):
    leave_long_journal(home)
    store = Store(str(home))
    assert store.journal_size() == 0
    assert store.number("SELECT length(bytes) FROM filler") == 3_000_000


def test_a_long_journal_is_left_for_later_while_another_process_writes(home):
    leave_long_journal(home)
    with closing(sqlite3.connect(home / "memory.db")) as writer:
        writer.execute("BEGIN IMMEDIATE")
        store = Store(str(home), timeout=600)
        assert store.journal_size() > 0
        assert store.number("PRAGMA busy_timeout") == 600_000


def test_a_query_that_passes_the_deadline_is_given_up_and_its_transaction_undone(home):
    store = Store(str(home))
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"
    store.give_up_at(time.monotonic())
    with pytest.raises(StoreBusyError, match="in time"), store.transaction():
        store.run("PRAGMA user_version = 99")
        store.rows(endless)
    assert store.number("PRAGMA user_version") == database.FORMAT
