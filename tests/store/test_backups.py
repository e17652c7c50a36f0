import os
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from git_mem import background, worker
from git_mem.store import backups, database
from tests.capture.agent import no_worker, on_disk  # noqa: F401 - a fixture
from tests.store.test_salvage import home, pages, zero


def taken():
    """How many memories each backup has, newest first."""
    sizes = []
    for path in database.backup_files(str(home())):
        with closing(sqlite3.connect(path)) as db:
            sizes.append(db.execute("SELECT count(*) FROM observations").fetchone()[0])
    return sizes


def a_day_passes():
    then = time.time() - 90_000
    for file in (*home().glob("backups/*"), home() / "last-upkeep"):
        os.utime(file, (then, then))


def test_the_worker_keeps_a_few_daily_backups_though_nothing_else_needs_it(repo, monkeypatch):
    monkeypatch.setattr(os, "nice", lambda by: 0)
    repo.add("first")
    assert not background.has_requests(str(home()))
    for day in range(backups.KEPT + 1):
        a_day_passes()
        repo.add(f"day {day}")
        worker.main()
    assert taken() == [5, 4, 3]


def test_a_store_that_has_grown_much_is_backed_up_sooner(repo):
    for count in (1, 2, 30):
        repo.load(*({"title": f"note {count} {n}"} for n in range(count)))
        repo.mem("flush")
    assert taken() == [33, 1]


def test_damage_is_noticed_at_a_backup_and_never_replaces_a_good_one(repo):
    repo.add("first")
    repo.mem("flush")
    repo.add("second")
    a_day_passes()
    zero(*pages("samples"))
    assert "damaged" in repo.refusal("flush")
    assert taken() == [1]


def test_forgetting_leaves_one_backup_without_the_memory(repo):
    secret = repo.add("The quokka password")["id"]
    repo.mem("flush")
    a_day_passes()
    repo.add("Kept")
    repo.mem("flush")
    repo.mem("forget", "--yes", secret)
    assert taken() == [1]
    assert not on_disk(repo, "quokka")


def test_backups_are_cleaned_later_if_forgetting_was_cut_short(repo, monkeypatch):
    secret = repo.add("The quokka password")["id"]
    repo.add("Kept")
    repo.mem("flush")
    monkeypatch.setattr("git_mem.traces.scrub", lambda *arguments: None)
    repo.mem("forget", "--yes", secret)
    repo.mem("flush")
    assert taken() == [1]


def test_backups_are_private(repo):
    repo.add("first")
    repo.mem("flush")
    assert Path(backups.folder(str(home()))).stat().st_mode & 0o777 == 0o700
