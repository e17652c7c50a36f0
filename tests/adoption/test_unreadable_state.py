"""What a reconcile keeps for the next one can be lost without a wrong or a missed adoption."""

import json

import pytest

from git_mem.adoption.snapshot import RefSnapshot
from tests.sandbox import UNHOOKED, Repo, pointer, sql

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("replayed_hooks")]

RELEASED = (
    '{"markers": {"a": "0f"}, "refs": {"refs/heads/main": "' + "1" * 40 + '"}, "remote": null, '
    '"trunk": "main", "trunk_refs": ["refs/heads/main"]}'
)


@pytest.fixture
def shop(repo):
    return Repo(repo.path, quick=True)


def unseen(repo, *arguments, **options):
    return repo.git(*UNHOOKED, *arguments, **options)


def squash_unseen(repo, branch):
    unseen(repo, "merge", "-q", "--squash", branch)
    unseen(repo, "commit", "-qm", f"Squash {branch}")


def damage_and_look(repo):
    sql("UPDATE clones SET seen = '{\"refs\": '")
    titles = repo.titles()
    assert RefSnapshot.load(sql("SELECT seen FROM clones")[0][0])
    return titles


def test_a_snapshot_is_stored_as_it_was_released():
    assert RefSnapshot.load(RELEASED).dump() == RELEASED


def test_a_snapshot_of_any_other_shape_is_unreadable():
    stored = json.loads(RELEASED)
    texts = ["", "garbage", "null", "[]", "7", '"text"', b"\xff"]
    for key in stored:
        texts.append(json.dumps(stored | {key: 7}))
        texts.append(json.dumps({name: stored[name] for name in stored if name != key}))
    for wrong in ({"refs": {"a": 7}}, {"refs": {"a": "--all"}}, {"trunk_refs": [[]]}):
        texts.append(json.dumps(stored | wrong))
    assert [text for text in texts if RefSnapshot.load(text)] == []


def test_a_merge_is_not_missed_and_an_open_branch_stays_open(shop):
    shop.feature("a")
    shop.feature("open")
    squash_unseen(shop, "a")
    assert "Squash a" in damage_and_look(shop)
    assert (pointer("note-a"), pointer("note-open")) == ("shop", None)


@pytest.mark.parametrize("undo", [("revert", "--no-edit", "HEAD"), ("reset", "--hard", "HEAD~")])
def test_a_revert_or_reset_is_not_missed(shop, undo):
    for name in ("kept", "a"):
        shop.feature(name)
        squash_unseen(shop, name)
        assert f"note-{name}" in shop.titles()
    unseen(shop, *undo)
    damage_and_look(shop)
    assert (pointer("note-kept"), pointer("note-a")) == ("shop", None)


def test_a_file_that_went_meanwhile_makes_its_memory_stale(shop):
    shop.commit("pool.py", message="Add the pool")
    unseen(shop, "rm", "-q", "pool.py")
    unseen(shop, "commit", "-qm", "Drop the pool")
    damage_and_look(shop)
    ((reason,),) = sql("SELECT stale_reason FROM observations WHERE title = 'Add the pool'")
    assert reason.startswith("pool.py was deleted")


@pytest.mark.parametrize("fixed_before_init", [False, True])
def test_a_backport_is_not_taken_for_a_merge(tmp_path, monkeypatch, fixed_before_init):
    with monkeypatch.context() as patch:
        patch.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
        shop = Repo.create(tmp_path / "shop")
        if fixed_before_init:
            fix = shop.commit("fix.txt")
    shop = Repo(shop.init().path, quick=True)
    if not fixed_before_init:
        fix = shop.commit("fix.txt")
    shop.git("switch", "-qc", "stable", "HEAD~")
    shop.git("cherry-pick", "-x", fix)
    shop.add("backport")
    shop.git("switch", "-q", "main")
    before = shop.titles()
    assert damage_and_look(shop) == before
    assert pointer("backport") is None


def test_nothing_changes_if_nothing_had_happened(hosted):
    shop, forge = hosted
    shop = Repo(shop.path, quick=True)
    for name in ("landed", "open"):
        shop.feature(name)
    squash_unseen(shop, "landed")
    forge.commit("theirs.txt")
    forge.git("push", "-q")
    unseen(shop, "fetch", "-q")
    shop.titles()
    tables = ("observations", "lines", "checkpoints", "ledger")
    before = [sql(f"SELECT * FROM {table}") for table in tables]
    damage_and_look(shop)
    assert [sql(f"SELECT * FROM {table}") for table in tables] == before


@pytest.mark.parametrize(
    "details",
    ["garbage", "[]", "{}", '{"tips": 7, "paths": [[]], "conflicts": null, "reflog": 7}'],
)
def test_a_squash_whose_details_are_unreadable_is_found_by_its_content(shop, details):
    shop.feature("a")
    shop.git("merge", "-q", "--squash", "a")
    stored = json.loads(sql("SELECT details FROM squashes")[0][0])
    assert list(stored) == ["tips", "paths", "conflicts", "reflog"]
    sql("UPDATE squashes SET details = ?", details)
    unseen(shop, "commit", "-qm", "Squash")
    assert "note-a" in shop.titles()
    assert sql("SELECT * FROM squashes") == []
