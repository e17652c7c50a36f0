import os
import re
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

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


def vanish():
    for file in home().glob("memory.db*"):
        if ".backup" not in file.name:
            file.unlink()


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
    zero(*pages("watches"))
    assert "damaged" in repo.refusal("flush")
    assert taken() == [1]


def misdate(backup, day):
    return backup.rename(backup.with_name(re.sub(r"\d{8}T", f"2099010{day}T", backup.name)))


def test_backups_go_on_after_the_clock_was_ahead(repo):
    for day in range(1, backups.KEPT + 1):
        repo.add(f"ahead {day}")
        a_day_passes()
        repo.mem("flush")
        misdate(min(home().glob("backups/memory-*")), day)
    for day, expected in enumerate(([4, 3, 2], [5, 4, 3], [6, 5, 4])):
        repo.add(f"later {day}")
        repo.mem("flush")
        assert taken() == expected
        assert not any(map(database.is_dated_ahead, database.backup_files(str(home()))))
        a_day_passes()


def test_a_restore_takes_the_latest_backup_whatever_the_dates_say(repo):
    for title in ("first", "second"):
        repo.add(title)
        a_day_passes()
        repo.mem("flush")
    misdate(min(home().glob("backups/memory-*")), 1)
    vanish()
    repo.call("doctor", "--fix", check=False)
    assert repo.titles() == ["second", "first"]


def test_starting_afresh_keeps_an_older_backup_if_the_last_is_damaged(repo):
    for title in ("first", "second", "third"):
        repo.add(title)
        a_day_passes()
        repo.mem("flush")
    max(home().glob("backups/memory-*")).write_bytes(b"\xff" * 8192)
    vanish()
    repo.init()
    assert [name for name in on_disk(repo, "second") if name.startswith("vanished")]


@pytest.mark.posix("file modes")
def test_backups_are_private(repo):
    repo.add("first")
    repo.mem("flush")
    assert Path(backups.folder(str(home()))).stat().st_mode & 0o777 == 0o700
