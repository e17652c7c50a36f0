"""A large import lets other writers in, and is finished by running it again."""

import json
import sqlite3
from contextlib import closing
from itertools import count

import pytest

from git_mem.adoption import past_commits
from git_mem.capture import backfill
from git_mem.config import store_home
from git_mem.exchange import importing, line_export
from git_mem.store import slices
from tests.capture.test_backfill import TRANSCRIPTS
from tests.exchange.claude_mem_databases import create, observation
from tests.sandbox import Repo, pointer, sql


class Interrupted(BaseException):
    pass


@pytest.fixture(autouse=True)
def slices_of_one(monkeypatch):
    monkeypatch.setattr(importing, "RECORDS_AT_ONCE", 1)
    monkeypatch.setattr(line_export, "_ROWS_AT_ONCE", 1)
    monkeypatch.setattr(past_commits, "_COMMITS_AT_ONCE", 1)
    monkeypatch.setattr(backfill, "_TURNS_AT_ONCE", 1)
    monkeypatch.setattr(slices, "give_way", lambda: None)


def jsonl(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def records(repo, folder):
    (folder / "in.jsonl").write_text(jsonl(*({"title": f"Record {n}"} for n in range(3))))
    return [folder / "in.jsonl"]


def claude_mem(repo, folder):
    rows = [observation(n, project="shop") for n in range(1, 4)]
    return ["--from", "claude-mem", create(folder / "old.db", observations=rows)]


def commits(repo, folder):
    for number in range(3):
        repo.commit(f"file-{number}")
    sql("DELETE FROM observations")
    return ["--from", "git"]


def transcripts(repo, folder):
    return ["--from", "transcripts", TRANSCRIPTS]


@pytest.mark.parametrize("source", [records, claude_mem, commits, transcripts])
def test_a_note_can_be_added_in_the_midst_of_an_import(repo, tmp_path, monkeypatch, source):
    arguments = source(repo, tmp_path)
    stored = []

    def add():
        with closing(sqlite3.connect(f"{store_home()}/memory.db", timeout=0)) as other:
            other.execute("BEGIN IMMEDIATE")
        stored.append(sql("SELECT count(*) FROM observations WHERE title != 'Meanwhile'")[0][0])
        repo.add("Meanwhile")

    monkeypatch.setattr(slices, "give_way", add)
    imported = repo.json("import", *arguments)["observations"]
    assert any(0 < number < imported for number in stored)
    assert sql("SELECT count(*) FROM observations") == [(imported + len(stored),)]


def interrupt_at(monkeypatch, pause):
    pauses = count()

    def give_way():
        if next(pauses) == pause:
            raise Interrupted

    monkeypatch.setattr(slices, "give_way", give_way)


def test_an_import_that_stops_anywhere_is_finished_by_a_second(repo, monkeypatch):
    old = repo.add("old")
    tree = repo.feature("a")
    tree.commit("more")
    tree.git("switch", "-qc", "on-top")
    tree.commit("on-top")
    repo.feature("b")
    repo.squash("b")
    repo.add("new", "--supersedes", old["id"])
    exported = repo.mem("export", "--all-projects")
    assert '"carries": [{' in exported
    outside = Repo(repo.path.parent)
    for pause in count():
        monkeypatch.setenv("GIT_MEM_HOME", str(repo.path.parent / f"store-{pause}"))
        interrupt_at(monkeypatch, pause)
        try:
            outside.mem("import", "-", stdin=exported)
            break
        except Interrupted:
            outside.mem("import", "-", stdin=exported)
        assert outside.mem("export", "--all-projects") == exported
    assert pause > exported.count("\n")


def test_a_branch_that_lands_during_an_import_has_all_of_it_adopted(repo, monkeypatch):
    tree = repo.feature("a")
    monkeypatch.setattr(slices, "give_way", lambda: repo.squash("a"))
    tree.load({"title": "before"}, {"title": "after"})
    assert (pointer("before"), pointer("after")) == ("shop", "shop")


@pytest.mark.parametrize(
    "fault",
    [{"title": "x" * 3000}, {"line": {"checkpoints": [{"tip": "main"}]}}, {"home": {"name": []}}],
)
def test_a_bad_record_in_a_later_slice_imports_nothing(repo, fault):
    good = {"title": "good", "project": "new/a", "line": {"uid": "a", "name": "a"}}
    rows = jsonl(good, {"title": "bad", "project": "other"} | fault)
    assert "line 2" in repo.refusal("import", "-", stdin=rows)
    names = sql("SELECT name FROM projects UNION SELECT name FROM lines")
    assert (names, sql("SELECT title FROM observations")) == ([("shop",)], [])


def test_a_file_does_not_retire_the_users_own_pin(repo):
    rule = repo.add("Use tabs", "--pin")
    repo.load(
        {"title": "Use tabs", "uid": rule["uid"], "superseded_by_uid": "other"},
        {"title": "Use spaces", "uid": "other"},
    )
    assert sql("SELECT superseded_by FROM observations") == [(None,), (None,)]
