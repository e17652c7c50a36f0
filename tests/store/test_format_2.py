"""A store written in format 2 opens, whole, in every later release. Never regenerate the fixture.

It holds the store, its repository, and what `git mem export --all-projects` printed at the time.
"""

import json
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from git_mem.store import schema
from tests.sandbox import Repo, cut_down_to

FIXTURE = Path(__file__).parents[1] / "fixtures" / "store-format-2.tar.xz"


@pytest.fixture
def unpacked(tmp_path):
    with tarfile.open(FIXTURE) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


@pytest.fixture
def shop(unpacked):
    return Repo(unpacked / "shop").init()


def layout(connection):
    """Its tables' columns, its indexes and its triggers, by name."""
    columns = """SELECT t.name, c.name FROM sqlite_master t
        LEFT JOIN pragma_table_info(t.name) c WHERE t.name NOT LIKE 'sqlite%'"""
    with closing(connection):
        return set(connection.execute(columns))


def test_the_migrations_still_make_what_was_released(unpacked):
    made = sqlite3.connect(":memory:")
    schema.upgrade(made, 2)
    assert layout(made) == layout(sqlite3.connect(unpacked / "store/memory.db"))


def test_every_field_of_every_memory_is_kept(shop, unpacked):
    then = (unpacked / "export.jsonl").read_text().splitlines()
    now = shop.mem("export", "--all-projects").splitlines()
    assert len(then) == 14
    for old, new in zip(map(json.loads, then), map(json.loads, now), strict=True):
        assert cut_down_to(old, new) == old


def test_its_pins_edits_and_personal_notes_still_hold(shop):
    (rule,) = shop.json("pin")
    assert rule["title"] == "Deploys stop on Thursdays"
    assert "Deploys stop on Fridays" in shop.mem("show", rule["id"])
    assert "I prefer small commits" in shop.mem("context")


def test_a_successor_on_an_open_branch_takes_over_when_that_lands(shop):
    assert "Jobs run on Postgres" in shop.titles()
    shop.squash("open")
    assert [title for title in shop.titles() if "Jobs run" in title] == ["Jobs run on SQS"]
