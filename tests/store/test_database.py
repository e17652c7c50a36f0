import sqlite3
import stat
from contextlib import closing

import pytest

from git_mem.errors import StoreError
from git_mem.store import database, erasure, schema
from git_mem.store.database import Store
from tests.sandbox import sql


@pytest.fixture
def home(tmp_path):
    return tmp_path / "store"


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


def test_a_migration_is_preceded_by_a_backup_that_forgetting_removes(home, monkeypatch):
    Store(str(home)).close()
    next_format(monkeypatch, lambda db: db.create_table("later", {"id": int}))
    store = Store(str(home))
    (backup,) = home.glob("*.backup")
    with closing(sqlite3.connect(backup)) as old:
        assert old.execute("PRAGMA user_version").fetchone() == (database.FORMAT - 1,)
    assert store.rows("SELECT * FROM later") == []
    erasure.scrub(store)
    assert not backup.exists()


def test_a_failed_migration_changes_nothing(home, monkeypatch):
    Store(str(home)).close()

    def migration(db):
        db.create_table("later", {"id": int})
        raise KeyboardInterrupt

    next_format(monkeypatch, migration)
    with pytest.raises(KeyboardInterrupt):
        Store(str(home))
    assert sql("SELECT name FROM sqlite_master WHERE name = 'later'") == []


def test_where_a_memory_was_made_cannot_be_changed(repo):
    repo.add("note")
    with pytest.raises(sqlite3.IntegrityError):
        sql("UPDATE observations SET project = 'other'")
