"""A forgotten memory never returns."""

from pathlib import Path

import pytest

from git_mem.adoption import past_commits
from git_mem.api import forget
from git_mem.sync.result import SyncCounts
from tests.sync.team import Mate, sync_all

pytestmark = pytest.mark.slow


def holds(mate, word):
    files = [path for path in Path(mate.workspace.store.home).rglob("*") if path.is_file()]
    return any(word.encode() in file.read_bytes() for file in files)


def test_its_writers_forget_erases_the_text_from_every_store(hub, ana, ben):
    ana.note("zanzibar")
    sync_all(ana, ben)
    ben.edit("zanzibar", narrative="So that Ben's ref has the text too.")
    sync_all(ben, ana)
    ana.forget("zanzibar")
    cy = Mate.join(hub, "cy")
    ana.sync()

    assert cy.sync().received == SyncCounts()
    assert ben.sync().received == SyncCounts(forgotten=1)
    assert not any(holds(mate, "zanzibar") for mate in (ana, ben, cy))
    assert "zanzibar" not in hub.history()


def test_anyone_elses_forget_archives_it_and_sync_says_whose(hub, ana, ben):
    note = ana.note("zanzibar")
    cy, newcomer = Mate.join(hub, "cy"), Mate.join(hub, "newcomer")
    sync_all(ana, ben, cy)
    ben.forget("zanzibar")
    ben.sync()

    newcomer.sync()
    for mate in (cy, ana):
        assert f"ben forgot 1 memory of another writer's, now archived: {note.ref}" in (
            mate.call("sync").stderr
        )
    assert all(mate.memory("zanzibar").archived_at for mate in (ana, cy, newcomer))
    assert not holds(ben, "zanzibar")

    ana.archive("zanzibar", undo=True)
    sync_all(ana, ben, cy, newcomer, ana)
    assert [mate.sees() for mate in (ana, cy, newcomer, ben)] == [["zanzibar"]] * 3 + [[]]


def test_its_writer_can_still_erase_what_a_teammate_forgot_first(hub, ana, ben):
    ana.note("zanzibar")
    cy = Mate.join(hub, "cy")
    sync_all(ana, ben, cy)
    ben.forget("zanzibar")
    sync_all(ben, cy, ana)
    ana.forget("zanzibar")
    sync_all(ana, cy)
    assert cy.memories() == []


def test_taking_the_writers_name_erases_nothing_that_was_made_here(ana, ben):
    ana.note("zanzibar")
    sync_all(ana, ben)
    ben.git("config", "user.name", "ana")
    ben.forget("zanzibar")
    sync_all(ben, ana)
    assert ana.memory("zanzibar").archived_at


@pytest.mark.parametrize("shared_first", [True, False])
def test_a_forgotten_commit_is_not_mined_again_by_anyone(hub, ana, ben, shared_first):
    for mate in (ana, ben):
        past_commits.record_history(mate.workspace)
    if shared_first:
        ana.sync()
    ana.forget("Start")
    cy = Mate.join(hub, "cy")
    sync_all(ana, ben, cy)

    for mate in (ana, ben, cy):
        past_commits.record_history(mate.workspace)
        mate.sync()
        assert mate.sees() == []


def test_a_twin_that_arrives_later_is_forgotten_too(ana, ben):
    for mate in (ana, ben):
        mate.load({"title": "keyed", "key": "k"}, {"title": "dated", "created_at": "2026-03-01"})
    ana.forget("keyed")
    ana.forget("dated")
    sync_all(ben, ana, ben)
    assert ana.sees() == ben.sees() == []


def test_forgetting_one_of_two_identical_notes_keeps_the_other(hub, ana, ben):
    first, _ = (ana.note("twice", created_at="2026-03-01T10:00:00Z") for _ in range(2))
    sync_all(ana, ben)
    forget.forget(ana.view(), [first.ref])
    cy = Mate.join(hub, "cy")
    sync_all(ana, ben, cy, ana)
    assert [mate.sees() for mate in (ana, ben, cy)] == [["twice"]] * 3


def test_it_stays_forgotten_when_the_remote_loses_every_ref(hub, ana, ben):
    ana.note("regret")
    sync_all(ana, ben)
    ana.forget("regret")
    ana.sync()
    hub.git("update-ref", "-d", ana.ref)
    sync_all(ana, ben)
    assert ben.sees() == []
    assert "regret" not in hub.history()


def test_the_next_sync_drops_forgotten_text_from_the_ref_and_from_caches(hub, ana, ben):
    ana.note("regret")
    ana.note("keeper")
    sync_all(ana, ben)
    ana.forget("regret")
    assert "regret" in hub.history()

    assert ana.sync().rewritten == [ana.ref]
    assert "regret" not in hub.history()
    assert ben.sync().sent == SyncCounts()
    cy = Mate.join(hub, "cy")
    cy.sync()
    assert ben.sees() == cy.sees() == ["keeper"]
    for mate in (ana, ben):
        (cache,) = (mate.path / ".git" / "git-mem-sync").iterdir()
        everything = ("cat-file", "--batch-all-objects", "--batch")
        cached = mate.git(*everything, env={"GIT_OBJECT_DIRECTORY": str(cache)})
        assert "keeper" in cached
        assert "regret" not in cached


def test_that_covers_my_earlier_clone_and_names_other_holders(hub, ana, ben):
    ana.note("mine")
    ben.note("theirs")
    sync_all(ben, ana)
    again = Mate.join(hub, "again", store=ana.workspace.store.home)
    again.forget("mine")
    again.forget("theirs")

    assert again.sync().still_holding == [ben.ref]
    assert "mine" not in hub.history()


def test_a_tombstone_is_obeyed_whatever_other_fields_it_has(hub, ana):
    uid = ana.note("zanzibar").uid
    ana.sync()
    hub.publish(f'{{"record":"forgotten","uid":"{uid}","version":1,"why":"old"}}'.encode())
    assert ana.sync().received == SyncCounts(changes=1)
    assert ana.sees() == []


def test_a_sync_that_is_killed_after_a_tombstone_is_finished_by_the_next_upkeep(ana, ben):
    ana.note("zanzibar")
    sync_all(ana, ben)
    ben.mem("flush")
    ana.forget("zanzibar")
    ana.sync()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("git_mem.traces.scrub", lambda *arguments: True)
        patch.setattr("git_mem.background._start", lambda home: None)
        ben.sync()
    (backup,) = Path(ben.workspace.store.home).glob("backups/*.db")
    assert b"zanzibar" in backup.read_bytes()
    ben.mem("flush")
    assert b"zanzibar" not in backup.read_bytes()


def test_forget_names_each_remote_that_has_the_text(ana, tmp_path):
    ana.git("init", "-q", "--bare", str(tmp_path / "second.git"))
    ana.git("remote", "add", "second", str(tmp_path / "second.git"))
    sent = ana.note("zanzibar")
    ana.sync()
    ana.sync("second")
    unsent = ana.note("okapi")

    said = ana.run("git", "mem", "forget", "--yes", str(sent.id)).stderr
    assert "`git mem sync origin`" in said and "`git mem sync second`" in said
    assert not ana.run("git", "mem", "forget", "--yes", str(unsent.id)).stderr


def test_a_writer_who_has_changed_their_name_can_still_erase(ana, ben):
    ana.note("zanzibar")
    sync_all(ana, ben)
    ana.git("config", "user.name", "Ana Lima")
    ana.forget("zanzibar")
    sync_all(ana, ben)
    assert ben.memories() == []
