"""A secret in an imported id is not stored, and the record is still known by that id."""

import json
import os
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from git_mem.store.validation import digest
from git_mem.sync import record_format
from tests.capture.agent import on_disk
from tests.sandbox import Repo
from tests.store.test_format_2 import FIXTURE

# Of a kind that the first release's redactor did not know.
SECRET = "dckr_pat_" + "Madeup4Kx9Lm2Pw8Zq7Rt5Vn3ab"
OTHER = SECRET[:-2] + "cd"


def imported(repo, *records):
    lines = "\n".join(map(json.dumps, records))
    return json.loads(repo.mem("import", "--json", "-", stdin=lines))["imported"]


def test_no_field_of_an_import_is_stored_with_a_secret(repo):
    change = dict.fromkeys(("path", "before", "after"), SECRET)
    checkpoint = {"tip": "a" * 40, "subject": SECRET, "changes": [change]}
    edit = {"uid": SECRET, "version": 1, "at": "2026-03-01", "author": SECRET, "fields": ["title"]}
    texts = "title type uid key session source author commit received_from branch stale_reason"
    record = dict.fromkeys([*texts.split(), "pinned_by", "superseded_by_uid"], SECRET) | {
        "project": "other/work",
        "home": {"uid": SECRET, "name": "other", "remote": SECRET, "aliases": [SECRET]},
        "line": {"uid": SECRET, "name": SECRET, "clone": SECRET, "checkpoints": [checkpoint]},
        "history": [edit | {"earlier": {"title": SECRET}}],
    }
    assert imported(repo, record) == 1
    assert on_disk(repo, SECRET[9:]) == []


@pytest.mark.parametrize("field", ["key", "uid"])
def test_the_record_is_known_again_by_its_id_even_once_forgotten(repo, field):
    assert imported(repo, {"title": "One", field: SECRET}, {"title": "Two", field: OTHER}) == 2
    exported = list(map(json.loads, repo.mem("export").splitlines()))
    assert imported(repo, {"title": "Reworded", field: SECRET}, *exported) == 0
    repo.mem("forget", "--yes", exported[0]["id"], exported[1]["id"])
    assert imported(repo, {"title": "Reworded", field: SECRET}, *exported) == 0


def test_a_record_still_names_its_successor_by_such_a_uid(repo):
    imported(repo, {"title": "Old", "superseded_by_uid": SECRET}, {"title": "New", "uid": SECRET})
    assert repo.titles() == ["New"]


def test_what_a_ref_says_of_such_a_uid_is_about_the_same_memory():
    memory = {"record": "memory", "version": 1, "title": "A", "created_at": "2026-03-01T00:00:00Z"}
    lines = [json.dumps(each | {"uid": SECRET}) for each in (memory, {"record": "forgotten"})]
    text, tombstone = (record_format.decode(line.encode()) for line in lines)
    assert text.uid == tombstone.uid != SECRET


def test_the_ids_that_format_2_stored_are_mended(tmp_path):
    with tarfile.open(FIXTURE) as archive:
        archive.extractall(tmp_path, filter="data")
    path = Path(os.environ["GIT_MEM_HOME"], "memory.db")
    with closing(sqlite3.connect(path)) as db, db:
        project = db.execute("SELECT project_id FROM clones").fetchone()[0]
        db.execute(
            "CREATE TEMP TABLE m AS SELECT * FROM observations WHERE project_id = ?", [project]
        )
        db.execute("DELETE FROM m WHERE id != (SELECT min(id) FROM m)")
        db.execute("UPDATE m SET id = NULL, uid = :it, key = :it, session = :it", {"it": SECRET})
        db.execute("INSERT INTO observations SELECT * FROM m")
        db.execute(
            "INSERT INTO tombstones (uid, project_id, key_digest, at) VALUES (?, ?, ?, '')",
            [OTHER, project, digest(OTHER)],
        )

    shop = Repo(tmp_path / "shop").init()

    assert SECRET not in shop.mem("export", "--all-projects")
    with closing(sqlite3.connect(path)) as db:
        assert SECRET[:-2] not in "".join(db.iterdump())
        with pytest.raises(sqlite3.IntegrityError):
            db.execute("UPDATE observations SET uid = uid || 'x'")
    again = [{"title": "Again", name: each} for name in ("key", "uid") for each in (SECRET, OTHER)]
    assert imported(shop, *again) == 0
