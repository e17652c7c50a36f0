"""What looks like a credential stays on the machine until its memory is allowed by id."""

import json

import pytest

from git_mem.errors import InputError
from git_mem.store import writing
from tests.sync.team import sync_all

# Put together here, so that no scanner takes this file for a leak.
SECRET = "Madeup4Kx9" + "Lm2Pw8Zq7Rt5Vn3"
HEX = "5d41b8c07e93" + "a6f2d90c4e7b1385fa60c2d7e4b9"
OTHER = "Madeup7Jx2" + "Qm4Bw9Zk3Ht6Xn8"


def held(result):
    return [each.ref for each in result.held_back]


def test_it_is_named_and_goes_only_when_allowed_by_id(hub, ana, ben):
    note = ana.note(f"Staging takes {SECRET}")
    ana.note("Harmless")
    for _ in range(2):
        said = ana.mem("sync", "--yes")
        assert f"{note.ref}  Staging takes [redacted]  (title: Made…)" in said
        assert SECRET not in said + hub.history()
    report = json.loads(ana.mem("sync", "--json"))
    assert [each["id"] for each in report["held_back"]] == [note.id]

    ana.mem("sync", "--dry-run", "--allow", str(note.id))
    assert held(ana.sync()) == [note.ref]
    ana.mem("sync", "--allow", str(note.id))
    ben.sync()
    assert ben.sees() == ["Harmless", note.title]
    assert held(ana.sync()) == held(ben.sync()) == []


def test_every_field_that_travels_is_examined(hub, ana):
    texts = ("subtitle", "narrative", "author", "key", "uid", "source")
    ana.load(
        *({"title": field, field: SECRET} for field in texts),
        *({"title": field, field: [SECRET]} for field in ("facts", "concepts", "files_read")),
        {"title": "learned", "type": "summary", "learned": SECRET},
    )
    pinned = ana.note("pinned")
    writing.mark(ana.workspace.store, [pinned.ref], pinned_by=SECRET)
    ana.branch(SECRET, note="On a branch")
    ana.git("merge", "-q", "--no-ff", SECRET)
    ana.git("push", "-q")
    fields = [each.field for each in ana.sync(allow=[ana.memory("learned").ref]).held_back]
    others = ("title", "facts", "concepts", "files_read", "learned", "value", "branch")
    assert set(fields) == {*texts, *others}
    assert SECRET.lower() not in hub.history().lower()


def test_hex_goes_only_if_it_names_an_object_of_the_repository(hub, ana):
    commit, tree = ana.git("rev-parse", "HEAD", "HEAD^{tree}").split()
    ana.note("Known", narrative=f"It began in {commit}, or {commit[:24].upper()}, with {tree}.")
    ana.load({"title": "With ids", "key": f"adr:{HEX[:32]}", "uid": HEX[:32]})
    unknown = [
        ana.note("In a sentence", narrative=f"Monitoring now accepts {HEX[:32]}."),
        ana.note("As long as a commit's id", narrative=f"After {commit} it takes {HEX}"),
        ana.note("Alone", narrative=HEX[:24]),
    ]
    assert sorted(held(ana.sync())) == sorted(note.ref for note in unknown)
    assert commit in hub.history()


def test_a_password_under_a_title_that_names_it_is_held_back(hub, ana):
    note = ana.note("Staging admin password", narrative="sunflower")
    ana.note("Reset a password", narrative="Users get a link by mail.")
    assert held(ana.sync()) == [note.ref]


def test_a_field_that_stays_behind_holds_nothing_back(ana):
    ana.load({"title": "Chose", "type": "summary", "request": SECRET, "learned": "Chose Redis"})
    assert ana.sync(allow=[ana.memory("Chose").ref]).sent.memories == 1


def test_a_password_that_an_earlier_release_stored_is_held_back(hub, ana):
    note = ana.note("Check the cache")
    writing.mark(ana.workspace.store, [note.ref], narrative="redis-cli -a madeupword ping")
    assert held(ana.sync()) == [note.ref]
    assert hub.history() == ""


def test_allowing_covers_that_string_on_that_remote(hub, ana, tmp_path):
    ana.load({"title": "Work", "narrative": SECRET})
    ref = ana.memory("Work").ref
    ana.sync(allow=[ref])

    def revise(text):
        writing.mark(ana.workspace.store, [ref], narrative=text, fingerprint=text)
        return held(ana.sync())

    assert revise(f"{SECRET} still") == []
    assert revise(f"{SECRET} and {OTHER}") == [ref]
    assert "still" in hub.history()
    assert OTHER not in hub.history()

    revise(SECRET)
    ana.git("init", "-q", "--bare", tmp_path / "public.git")
    ana.git("remote", "add", "public", tmp_path / "public.git")
    assert held(ana.sync("public")) == [ref]


def test_a_memory_is_not_superseded_for_teammates_by_one_that_is_held_back(ana, ben):
    ana.note("Old")
    ana.sync()
    new = ana.note("New", narrative=SECRET, supersedes=["Old"])
    assert not ana.sync().sent
    ana.sync(allow=[new.ref])
    ben.sync()
    assert ben.sees() == ["New"]


def test_forgetting_a_held_memory_sends_nothing_of_it(hub, ana, ben):
    ana.note("Mistake", narrative=SECRET)
    ana.sync()
    ana.forget("Mistake")
    sync_all(ana, ben)
    assert (held(ana.sync()), hub.history()) == ([], "")


def test_a_local_memory_cannot_be_allowed(ana):
    with pytest.raises(InputError, match="local"):
        ana.sync(allow=[ana.note("Mine", local=True).ref])
