"""A sync harms nothing, and recovers from whatever happens to the remote or to itself."""

import os
import random
import shutil
import signal
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest

from git_mem.adoption import past_commits
from git_mem.errors import MemError, StoreError
from git_mem.git import object_cache, transport
from git_mem.git.transport import RemoteError
from git_mem.store.remote_state import RemoteState
from git_mem.sync.result import SyncCounts
from tests.sandbox import Repo, empty_store
from tests.sizes import small_and_full
from tests.sync.team import Hub, Mate, record, sync_all

pytestmark = pytest.mark.slow


def files_of(folder, without=()):
    paths = (path for path in folder.rglob("*") if not set(without) & set(path.parts))
    return {path: path.read_bytes() for path in paths if path.is_file()}


def dump(mate):
    with closing(sqlite3.connect(mate.workspace.store.path)) as db:
        return list(db.iterdump())


def test_nothing_in_the_repository_changes_whatever_its_settings(hub, ana, ben):
    ben.note("theirs")
    ben.sync()
    hub.git("tag", "remote-tag", "main")
    ana.git("tag", "-am", "Mine", "local-tag")
    ana.git("config", "--add", "remote.origin.fetch", "+refs/git-mem/*:refs/git-mem/*")
    for key in (
        "push.followTags",
        "fetch.prune",
        "fetch.pruneTags",
        "remote.origin.mirror",
        "commit.gpgSign",
        "fetch.writeCommitGraph",
    ):
        ana.git("config", key, "true")
    ana.write(".git/hooks/pre-push", "#!/bin/sh\nexit 1\n").chmod(0o755)
    ana.note("mine")
    before = files_of(ana.path)

    ana.sync(rewrite=True)
    assert ana.sees() == ["mine", "theirs"]
    assert files_of(ana.path, without=["git-mem-sync"]) == before
    assert hub.git("tag") == "remote-tag"


def test_even_a_mirror_push_sends_nothing_and_what_it_deletes_heals(hub, ana, ben):
    ana.note("mine")
    ben.note("theirs")
    sync_all(ben, ana)
    ana.git("push", "-q", "--mirror")
    assert hub.writers() == []

    cy = Mate.join(hub, "cy")
    sync_all(ana, cy)
    assert cy.sees() == ["mine", "theirs"]
    assert ben.sync().sent == SyncCounts()


@pytest.mark.parametrize("target", ["{ref}~", "main", "main^{{tree}}"])
def test_a_ref_that_was_rewound_or_ruined_heals(hub, ana, ben, target):
    for title in ("first", "second"):
        ana.note(title)
        ana.sync()
    hub.git("update-ref", ana.ref, target.format(ref=ana.ref))
    ana.sync()
    assert ben.sync().skipped == []
    assert ben.sees() == ["first", "second"]


def test_a_dry_run_tells_all_and_changes_nothing(hub, ana, ben):
    ben.note("regret")
    sync_all(ben, ana)
    ben.forget("regret")
    ben.note("theirs")
    ben.sync()
    ana.note("mine")
    before = dump(ana), files_of(ana.path), files_of(hub.path)

    plan = ana.sync(dry_run=True, rewrite=True)
    assert (dump(ana), files_of(ana.path), files_of(hub.path)) == before
    done = ana.sync()
    assert plan.received == done.received == SyncCounts(memories=1, forgotten=1)
    assert plan.outgoing == done.outgoing != []


def test_a_restored_store_gets_back_what_it_wrote_since(tmp_path, hub, ana, ben):
    home = ana.workspace.store.home
    ana.note("before")
    ana.sync()
    with closing(sqlite3.connect(tmp_path / "backup.db")) as backup:
        ana.workspace.store.connection.backup(backup)
        ana.note("since")
        ana.sync()
        backup.backup(ana.workspace.store.connection)
    assert (ana.workspace.store.home, ana.sees()) == (home, ["before"])

    ana.note("after")
    sync_all(ana, ben)
    assert ana.sees() == ben.sees() == ["after", "before", "since"]


def test_clones_of_one_store_and_copies_of_a_clone_are_separate_writers(tmp_path, hub, ana, ben):
    second = Mate.join(hub, "second", store=ana.workspace.store.home)
    copy = Mate(shutil.copytree(ana.path, tmp_path / "copy"))
    copy.git("config", "mem.store", tmp_path / "copy.store")
    empty_store(tmp_path / "copy.store")
    for number, mate in enumerate((ana, second, copy, ana)):
        mate.note(f"note {number}")
        assert mate.sync().sent == SyncCounts(memories=1)
    assert len(hub.writers()) == 3
    assert ben.sync().received == SyncCounts(memories=4)


def test_a_push_follows_one_that_a_cloned_machine_made_to_the_same_ref(hub, ana, ben):
    def overtake(remote, parcel):
        if not hub.writers():
            hub.publish(record("from the clone"), ref=ana.ref)

    ana.note("mine")
    ana.sync(before_first_push=overtake)
    ben.sync()
    assert ben.sees() == ["from the clone", "mine"]


def test_my_own_ref_is_never_overwritten_unread(hub, ana):
    hub.publish(b"lost", ref=ana.ref)
    lost = hub.store(b"lost")
    (hub.path / "objects" / lost[:2] / lost[2:]).unlink()
    ana.note("mine")
    with pytest.raises(MemError, match=f"git push origin :{ana.ref}"):
        ana.sync()
    ana.git("push", "-q", "origin", f":{ana.ref}")
    assert ana.sync().sent == SyncCounts(memories=1)


def test_a_refused_push_keeps_what_arrived_and_is_sent_next_time(hub, ana, ben):
    ben.note("theirs")
    ben.sync()
    ana.note("mine")
    hook = hub.write("hooks/pre-receive", "#!/bin/sh\necho Read only today; exit 1\n")
    hook.chmod(0o755)
    with pytest.raises(RemoteError, match=r"push to the remote origin.*Read only today"):
        ana.sync()
    assert ana.sees() == ["mine", "theirs"]
    hook.unlink()
    assert ana.sync().sent == SyncCounts(memories=1)


def test_a_silent_remote_is_given_up_on(monkeypatch, ana):
    monkeypatch.setattr(transport, "LISTING_SECONDS", 0.3)
    ana.git("config", "remote.origin.uploadpack", "sleep 600 #")
    with pytest.raises(RemoteError, match="origin: no answer"):
        ana.sync()


def test_the_cache_is_tidied_and_may_be_deleted(monkeypatch, ana, ben):
    monkeypatch.setattr(object_cache, "_MOST_FILES", 2)
    ana.note("first")
    sync_all(ana, ben)
    assert len(files_of(ana.path / ".git" / "git-mem-sync")) <= 3
    for mate in (ana, ben):
        shutil.rmtree(mate.path / ".git" / "git-mem-sync")
    ana.note("second")
    assert ana.sync().sent == ben.sync().received == SyncCounts(memories=1)


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none"])
def test_shallow_and_partial_clones_sync(hub, ana, option):
    hub.git("config", "uploadpack.allowFilter", "true")
    ana.land("pay")
    ana.sync()
    thin = Mate.join(hub, "thin", option)
    thin.note("thin")
    sync_all(thin, ana)
    assert thin.sees() == ana.sees() == ["Work on pay", "note-pay", "thin"]


def test_a_sha256_repository_syncs(tmp_path, hub):
    seed = Repo.create(tmp_path / "new" / "seed", "--object-format=sha256")
    modern = Hub(seed.clone(tmp_path / "new" / "shop.git", "--bare").path)
    ana, ben = Mate.join(modern, "ana"), Mate.join(modern, "ben")
    ana.land("pay")
    sync_all(ana, ben)
    assert ben.sees() == ["Work on pay", "note-pay"]


@pytest.mark.posix("signals")
@small_and_full("kills", 2, 6)
def test_kill_9_at_any_moment_loses_and_doubles_nothing(ana, ben, kills):
    chance, expected = random.Random(9), []

    def write(mate, titles):
        mate.load(*({"title": title} for title in titles))
        expected.extend(titles)

    write(ben, [f"ben {n}" for n in range(100)])
    started = time.monotonic()
    ben.run("git-mem", "sync", "--yes")
    usual = time.monotonic() - started
    for attempt in range(kills):
        for mate in (ana, ben):
            write(mate, [f"{mate.path.name} {attempt}.{n}" for n in range(30)])
        ben.forget(expected.pop(0))
        ben.sync()
        quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
        victim = subprocess.Popen(
            ["git-mem", "sync", "--yes"], cwd=ana.path, start_new_session=True, **quiet
        )
        time.sleep(usual * chance.uniform(0.4, 1.3))
        os.killpg(victim.pid, signal.SIGKILL)
        victim.wait()

    sync_all(ana, ben)
    assert ana.sees() == ben.sees() == sorted(expected)
    assert ana.workspace.store.rows("PRAGMA integrity_check")[0][0] == "ok"
    assert ana.git("fsck") == ""


def test_a_push_that_only_a_second_url_refuses_is_told_as_sent(hub, ana, tmp_path):
    ana.note("mine")
    for url in (hub.path, tmp_path / "gone.git"):
        ana.git("remote", "set-url", "--add", "--push", "origin", url)
    done = ana.call("sync", "--yes")
    assert "mine" in hub.history()
    assert "Sent 1 memory" in done.stdout
    assert "gone.git" in done.stderr

    ana.forget("mine")
    assert "gone.git" in ana.call("sync").stderr
    assert "mine" not in hub.history()


def test_a_sync_that_cannot_push_says_what_it_has_received(hub, ana, ben):
    ben.note("theirs")
    ben.sync()
    ana.note("mine")
    hub.write("hooks/pre-receive", "#!/bin/sh\nexit 1\n").chmod(0o755)
    assert "received and kept 1 memory from origin" in ana.refusal("sync", "--yes")


@pytest.mark.parametrize(
    ("owner", "step"),
    [(RemoteState, "note_writing"), (RemoteState, "dequeue"), (past_commits, "mark_stale_among")],
)
def test_trouble_after_the_exchange_is_only_a_warning(monkeypatch, capsys, ana, ben, owner, step):
    def fail(*arguments):
        raise StoreError("the disk is full")

    ben.note("theirs")
    ben.sync()
    ana.note("mine")
    with monkeypatch.context() as patch:
        patch.setattr(owner, step, fail)
        assert ana.sync().sent == SyncCounts(memories=1)
    assert "the disk is full" in capsys.readouterr().err
    assert not ana.sync().sent
    ben.sync()
    assert ana.sees() == ben.sees() == ["mine", "theirs"]
