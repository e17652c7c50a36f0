"""Forgetting cleans every copy of the store, or names it, and takes nothing else from it."""

import os
import shutil
import sqlite3
import tarfile
from contextlib import closing

import pytest

from git_mem import background, worker
from git_mem.store import backups, database
from tests.capture.agent import no_worker, on_disk  # noqa: F401 - a fixture
from tests.sandbox import Repo, sql
from tests.store import test_format_1, test_format_2
from tests.store.test_backups import a_day_passes, taken, vanish
from tests.store.test_salvage import home

SECRET = "The quokka password is on the whiteboard"


def read(path, query):
    with closing(backups.open_copy(str(path))) as db:
        return [row[0] for row in db.execute(query)]


def titles_in(path):
    return read(path, "SELECT title FROM observations ORDER BY id")


def test_every_backup_stays_and_loses_only_the_memory(repo):
    for title in ("Kept", SECRET, "Later"):
        repo.add(title)
        a_day_passes()
        repo.mem("flush")
    paths = database.backup_files(str(home()))
    ages = list(map(os.path.getmtime, paths))

    assert repo.call("forget", "--yes", 2).stderr == ""

    assert list(map(titles_in, paths)) == [["Kept", "Later"], ["Kept"], ["Kept"]]
    assert list(map(os.path.getmtime, paths)) == ages
    assert not on_disk(repo, "quokka")


def test_a_backup_that_is_put_back_works_and_knows_what_was_forgotten(repo):
    repo.add("Kept")
    repo.mem("flush")
    repo.load({"title": SECRET})
    repo.mem("forget", "--yes", 2)
    vanish()
    shutil.copy(database.backup_files(str(home()))[0], home() / "memory.db")
    repo.load({"title": SECRET})
    assert [memory["title"] for memory in repo.json("search", "kept quokka")] == ["Kept"]


@pytest.mark.parametrize(("number", "release"), [(1, test_format_1), (2, test_format_2)])
def test_the_copy_from_before_an_upgrade_is_cleaned_and_keeps_its_format(tmp_path, number, release):
    with tarfile.open(release.FIXTURE) as archive:
        archive.extractall(tmp_path, filter="data")
    shop = Repo(tmp_path / "shop").init()
    copy = home() / f"memory.db.format-{number}.backup"
    before = titles_in(copy)
    ((chosen, title),) = sql("SELECT id, title FROM observations WHERE source = 'manual' LIMIT 1")
    assert copy.name in on_disk(shop, title)

    shop.mem("forget", "--yes", chosen)

    assert not on_disk(shop, title)
    assert titles_in(copy) == [each for each in before if each != title]
    assert read(copy, "PRAGMA user_version") == [number]
    assert read(copy, "PRAGMA integrity_check") == ["ok"]


@pytest.fixture
def vanished(repo):
    """The last backup of an earlier store."""
    repo.load({"title": "Only here"}, {"title": SECRET})
    repo.mem("flush")
    vanish()
    repo.init()
    (copy,) = home().glob("backups/vanished-*")
    return copy


def test_an_earlier_store_is_left_alone_by_what_it_never_had(repo, vanished):
    before = vanished.read_bytes()
    assert repo.call("forget", "--yes", repo.add("A typo")["id"]).stderr == ""
    assert vanished.read_bytes() == before


def test_an_earlier_store_loses_its_own_copy_of_the_memory(repo, vanished):
    assert repo.call("forget", "--yes", repo.add(SECRET)["id"]).stderr == ""
    assert titles_in(vanished) == ["Only here"]
    assert not on_disk(repo, "quokka")


def test_an_earlier_store_whose_memory_only_shares_words_is_named(repo, vanished):
    note = repo.add("Access", "-m", SECRET)
    assert f"`rm {vanished}`" in repo.incomplete_forget(note["id"])
    assert titles_in(vanished) == ["Only here", SECRET]


def test_the_users_own_files_stay_and_are_named_if_they_have_the_text(repo):
    repo.add(SECRET)
    repo.mem("flush")
    export, notes = home() / "backups/mine.jsonl", home() / "backups/README"
    export.write_text(repo.mem("export"))
    notes.write_text("Copied to the NAS on Fridays.")
    said = repo.incomplete_forget(1)
    assert (str(export) in said, str(notes) in said) == (True, False)
    assert on_disk(repo, "quokka") == [export.name]
    assert notes.exists()


def test_what_the_worker_cannot_clean_is_told_by_the_next_hook(repo, monkeypatch):
    monkeypatch.setattr(os, "nice", lambda by: 0)
    repo.add(SECRET)
    repo.mem("flush")
    (home() / "backups/mine.jsonl").write_text(repo.mem("export"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("git_mem.traces.scrub", lambda *arguments: True)
        repo.mem("forget", "--yes", 1)
    worker.main()
    assert not background.has_requests(str(home()))
    assert "mine.jsonl" in repo.run("git", "commit", "--allow-empty", "-qm", "More").stderr


@pytest.mark.parametrize(
    "draft",
    [
        "backups/draft/memory.db",
        "backups/tmpa1b2c3d4/damaged.db",
        "memory.db.format-2.backup.draft",
    ],
)
def test_the_draft_of_a_process_that_was_killed_goes(repo, draft):
    repo.add(SECRET)
    repo.mem("flush")
    (home() / draft).parent.mkdir(exist_ok=True)
    shutil.copy(database.backup_files(str(home()))[0], home() / draft)
    repo.mem("forget", "--yes", 1)
    assert not (home() / draft).exists()


def test_a_full_disk_costs_no_backup_and_the_cleaning_waits(repo):
    def no_room(*arguments):
        raise OSError(28, "No space left on device")

    repo.load({"title": "Kept"}, {"title": SECRET})
    repo.mem("flush")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shutil, "copyfile", no_room)
        assert "stay in the backups" in repo.incomplete_forget(2)
    assert taken() == [2]
    repo.mem("flush")
    assert taken() == [1]


def test_a_forget_that_the_last_release_left_unfinished_is_finished_after_the_upgrade(tmp_path):
    with tarfile.open(test_format_2.FIXTURE) as archive:
        archive.extractall(tmp_path, filter="data")
    backup = home() / "backups/memory-20260101T000000.000000Z-14-0.db"
    backup.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(home() / "memory.db")) as db, db:
        db.execute("VACUUM INTO ?", [str(backup)])
        uid, title = db.execute("SELECT uid, title FROM observations").fetchone()
        db.execute("INSERT INTO tombstones (uid, project_id, at) VALUES (?, 1, '')", [uid])
        db.execute("DELETE FROM observations WHERE uid = ?", [uid])
    Repo(tmp_path / "shop").init().mem("flush")
    assert title not in titles_in(backup)
