"""Damage is noticed, stops all writing, and costs as little as it can."""

import json
import os
import shutil
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from git_mem import background
from git_mem.errors import StoreError
from git_mem.store import damaged_file
from git_mem.store.database import Store
from tests.capture.agent import Agent, no_worker, on_disk  # noqa: F401 - a fixture
from tests.sandbox import Repo, sql
from tests.store.test_format_1 import FIXTURE

pytestmark = pytest.mark.slow

PAGE = 4096
NOTES = 60


def home():
    return Path(os.environ["GIT_MEM_HOME"])


def pages(table, kind="leaf"):
    found = sql("SELECT pageno FROM dbstat WHERE name = ? AND pagetype = ?", table, kind)
    return [number for (number,) in found]


def zero(*numbers):
    sql("PRAGMA wal_checkpoint(TRUNCATE)")
    with (home() / "memory.db").open("r+b") as file:
        for number in numbers:
            file.seek((number - 1) * PAGE)
            file.write(bytes(PAGE))


def exported(repo, **options):
    return repo.mem("export", **options).splitlines()


def fix(repo):
    """What doctor says of the store."""
    findings = repo.json("doctor", "--fix")
    return [f"{f['message']}: {f['remedy']}" for f in findings if f["check"] == "store"]


def dump(path):
    with closing(sqlite3.connect(path)) as db:
        tables = [*damaged_file.tables(db), "sqlite_sequence"]
        return {name: set(db.execute(f"SELECT * FROM {name}")) for name in tables}


@pytest.fixture
def shop(repo):
    repo.load(*({"title": f"note {n}", "narrative": "words " * 60} for n in range(NOTES)))
    return repo


def test_the_pages_of_a_sound_store_give_every_row_of_every_table(tmp_path):
    with tarfile.open(FIXTURE) as archive:
        archive.extractall(tmp_path, filter="data")
    repo = Repo(tmp_path / "shop").init()
    repo.add("Long", "-m", "long " * 9000, "-f", "/".join(["deep" * 50] * 9))
    sql("PRAGMA wal_checkpoint(TRUNCATE)")

    remains = damaged_file.copy_readable(str(home() / "memory.db"), str(tmp_path / "copy.db"))

    assert remains.incomplete == set()
    assert dump(tmp_path / "copy.db") == dump(home() / "memory.db")


def test_a_damaged_store_takes_no_memory_and_keeps_agents_turns_until_it_is_salvaged(shop):
    zero(pages("observations")[2])
    assert "doctor --fix" in shop.refusal("add", "Written into the damage")
    before = (home() / "memory.db").read_bytes()
    shop.commit("more.txt", message="Made meanwhile")
    Agent(shop).fix("zebra")
    assert "damaged" in shop.refusal("flush")
    assert (home() / "memory.db").read_bytes() == before

    fix(shop)

    assert background.has_requests(str(home()))
    shop.mem("flush")
    assert {"Made meanwhile", "Fixed the zebra crash"} <= set(shop.titles())


def test_export_gives_what_can_be_read_and_fails(shop):
    whole = exported(shop)
    zero(pages("observations")[2])
    done = shop.call("export", check=False)
    assert done.returncode == 1 and "incomplete" in done.stderr
    assert set(done.stdout.splitlines()) < set(whole)
    assert len(done.stdout.splitlines()) > NOTES - 10


def test_without_a_backup_each_lost_memory_is_named_and_its_id_never_reused(shop):
    zero(pages("observations")[-1])
    damaged = (home() / "memory.db").read_bytes()

    saved, lost = fix(shop)

    missing = {f"note {n}" for n in range(NOTES)} - set(shop.titles())
    assert missing == {line.partition(" ")[2] for line in lost.splitlines()[1:]} != set()
    (kept,) = home().glob("backups/damaged-*")
    assert str(kept) in saved and kept.read_bytes() == damaged
    assert shop.add("Next")["id"] == NOTES + 1
    assert shop.json("search", "note 1")


@pytest.mark.parametrize("table", ["sqlite_schema", "observations"])
def test_losing_the_first_page_of_the_file_or_of_a_table_loses_no_memory(shop, table):
    whole = exported(shop)
    zero(*pages(table, "internal"))
    assert exported(shop, check=False) == whole
    fix(shop)
    assert exported(shop) == whole


def test_a_long_text_whose_end_was_zeroed_is_noticed_and_restored(repo):
    repo.add("Long", "-m", "long " * 2000)
    repo.mem("flush")
    whole = exported(repo)
    zero(pages("observations", "overflow")[-1])
    assert "damaged" in repo.refusal("export")
    fix(repo)
    assert exported(repo) == whole


def test_a_backup_fills_in_and_newer_changes_stay(shop):
    shop.mem("flush")
    shop.add("After the backup")
    shop.mem("archive", 1)
    whole = exported(shop)
    zero(pages("observations")[2], *pages("projects"))
    assert "from a backup" in fix(shop)[0]
    assert exported(shop) == whole


def test_unmerged_memories_stay_apart_when_their_project_and_branch_are_lost(repo):
    repo.add("On the trunk")
    repo.feature("a")
    zero(*pages("projects"), *pages("lines"))
    fix(repo)
    assert "On the trunk" in repo.titles() and "note-a" not in repo.titles()
    assert "note-a" in repo.titles("--all")


def test_what_was_forgotten_stays_forgotten_whatever_is_lost(shop):
    secret = shop.add("The quokka password")["id"]
    shop.mem("flush")
    shop.mem("forget", "--yes", secret)
    zero(pages("observations")[-1], *pages("tombstones"))
    fix(shop)
    assert len(shop.titles()) == NOTES
    assert not on_disk(shop, "quokka")
    assert len(sql("SELECT * FROM tombstones")) == 1


def test_forgetting_in_a_store_with_unnoticed_damage_keeps_the_backup_for_the_salvage(shop):
    secret = shop.add("The quokka password")["id"]
    shop.mem("flush")
    zero(*pages("renamings"))
    shop.mem("forget", "--yes", secret)
    zero(pages("observations")[-1])
    fix(shop)
    assert len(shop.titles()) == NOTES
    assert not on_disk(shop, "quokka")


def test_forgetting_names_the_damaged_file_that_was_kept(shop):
    secret = shop.add("The quokka password")["id"]
    zero(pages("observations")[2])
    fix(shop)
    (damaged,) = home().glob("backups/damaged-*")
    before = damaged.read_bytes()
    assert f"`rm {damaged}`" in shop.incomplete_forget(secret)
    assert on_disk(shop, "quokka") == [damaged.name]
    assert damaged.read_bytes() == before


def test_a_process_that_had_the_old_file_open_cannot_write_into_it(shop):
    zero(pages("observations")[2])
    with closing(Store(str(home()))) as server:
        fix(shop)
        with pytest.raises(StoreError, match="replaced"), server.transaction():
            pass


@pytest.mark.parametrize("lose", [Path.unlink, lambda file: file.write_bytes(b"")])
def test_a_vanished_store_is_reported_and_restored_from_its_backup(shop, lose):
    shop.mem("flush")
    whole = exported(shop)
    lose(home() / "memory.db")
    assert "vanished" in shop.refusal("log")
    assert "vanished" in shop.call("hook", "post-commit").stderr
    assert "may be missing" in fix(shop)[1]
    assert exported(shop) == whole


def test_init_starts_afresh_after_saying_so_and_keeps_the_last_backup(shop):
    shop.mem("flush")
    (home() / "memory.db").unlink()
    said = shop.call("init", "--no-history").stderr
    (kept,) = home().glob("backups/*")
    assert "vanished" in said and str(kept) in said
    assert shop.titles() == []


def test_a_store_whose_folder_is_gone_is_not_made_again_by_reading_or_uninstalling(shop):
    shutil.rmtree(home())
    assert "git mem init" in shop.refusal("log")
    assert "vanished" in shop.mem("uninstall")
    assert not home().exists()


def test_pointing_the_setting_at_a_new_folder_starts_a_store_whose_loss_is_reported(
    shop, tmp_path, monkeypatch
):
    monkeypatch.delenv("GIT_MEM_HOME")
    shop.git("config", "mem.store", str(tmp_path / "second"))
    shop.mem("add", "In the second store")
    assert shop.titles() == ["In the second store"]
    shutil.rmtree(tmp_path / "second")
    assert "vanished" in shop.refusal("log")


def test_a_damaged_store_of_format_1_is_salvaged_into_the_newest(tmp_path):
    with tarfile.open(FIXTURE) as archive:
        archive.extractall(tmp_path, filter="data")
    repo = Repo(tmp_path / "shop")
    zero(*pages("observations_by_visibility"))
    repo.call("doctor", "--fix", check=False)
    then = (tmp_path / "export.jsonl").read_text().splitlines()
    now = repo.mem("export", "--all-projects").splitlines()
    assert [json.loads(line)["uid"] for line in now] == [json.loads(line)["uid"] for line in then]
