"""A store written in format 1 opens, whole, in every later release. Never regenerate the fixture.

It holds the store, its repository, and what `git mem export --all-projects` printed at the time.
"""

import json
import tarfile
from pathlib import Path

import pytest

from git_mem.store import database
from git_mem.vectors import models
from tests.sandbox import Repo, cut_down_to, pointer, sql

FIXTURE = Path(__file__).parents[1] / "fixtures" / "store-format-1.tar.xz"
FILL = 'cat /dev/zero >"$GIT_MEM_HOME/filler" 2>&-'


@pytest.fixture
def shop(tmp_path):
    with tarfile.open(FIXTURE) as archive:
        archive.extractall(tmp_path, filter="data")
    return Repo(tmp_path / "shop").init()


def test_every_field_of_every_memory_is_kept(shop, tmp_path):
    then = (tmp_path / "export.jsonl").read_text().splitlines()
    now = shop.mem("export", "--all-projects").splitlines()
    assert len(then) == 11
    for old, new in zip(map(json.loads, then), map(json.loads, now), strict=True):
        assert cut_down_to(old, new) == old


def test_it_is_backed_up_and_none_of_its_titles_is_taken_to_be_free_of_the_prompt(shop, tmp_path):
    assert sql("PRAGMA user_version") == [(database.FORMAT,)]
    assert len(list(tmp_path.glob("*/memory.db.format-1.backup"))) == 1
    records = map(json.loads, shop.mem("export", "--all-projects").splitlines())
    assert {record["prompt_free_title"] for record in records} == {False}


def test_its_indexes_corpora_and_tombstones_still_work(shop):
    assert shop.json("search", "数据库")[0]["title"] == "Jobs run on Postgres"
    models.download_default(models.EmbeddingModel())
    by_meaning = ("-c", "mem.semantic=true", "mem", "search", "--mode", "semantic", "-n", 1)
    assert "landed token" in shop.git(*by_meaning, "users cannot sign in")
    assert "Jobs run on Postgres" in shop.mem("corpus", "export", "jobs")
    again = '{"title": "Forgotten for good", "key": "gone"}'
    assert shop.json("import", "-", stdin=again)["imported"] == 0


def test_a_branch_that_was_open_is_adopted_when_it_lands(shop):
    shop.squash("open")
    assert pointer("Login fails when the open token expires") == "shop"


@pytest.mark.full
@pytest.mark.parametrize(
    ("breakage", "cause"),
    [
        (FILL, "disk"),
        (f'{FILL}; truncate -s -99K "$GIT_MEM_HOME/filler"', "disk"),
        ('mount -o remount,ro "$GIT_MEM_HOME"', "read-only"),
    ],
    ids=["full", "nearly full", "read-only"],
)
def test_on_a_disk_where_it_cannot_be_migrated_it_is_still_read(tmp_path, breakage, cause):
    with tarfile.open(FIXTURE) as archive:
        archive.extractall(tmp_path, filter="data")
    sql("UPDATE clones SET path = ?", bytes(tmp_path / "shop/.git"))
    script = f"""
        cp -a "$GIT_MEM_HOME" "$GIT_MEM_HOME.saved"
        mount -t tmpfs -o size=4m tmpfs "$GIT_MEM_HOME"
        cp -a "$GIT_MEM_HOME.saved/." "$GIT_MEM_HOME"
        {breakage}
        git mem export --all-projects && ! git mem add Refused &&
            ! ls "$GIT_MEM_HOME"/*.backup* 2>&-
    """
    done = Repo(tmp_path / "shop").run("unshare", "--map-root-user", "--mount", "sh", "-c", script)
    assert len(done.stdout.splitlines()) == 11
    assert cause in done.stderr.splitlines()[-1]


def test_starting_afresh_sets_the_copy_from_before_the_migration_aside(shop, tmp_path):
    (store,) = tmp_path.glob("*/memory.db")
    store.unlink()
    assert "doctor --fix" in shop.refusal("log")
    shop.init()
    assert database.restorable_files(str(store.parent)) == []
    assert len(list(store.parent.glob("backups/vanished-*"))) == 1
