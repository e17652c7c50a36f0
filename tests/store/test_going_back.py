"""However the store goes back to an older copy, it is sound, and adoption is as git says."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from git_mem import background, worker
from git_mem.adoption import recovery
from git_mem.store import journal, mounts
from git_mem.store.database import PATIENT_SECONDS, Store, backup_files
from git_mem.view import View
from tests.sandbox import pointer, sql
from tests.store.test_salvage import home, pages, zero

pytestmark = pytest.mark.slow

# As a hook does, it leaves without closing the store.
WRITER = """import os, sys
from git_mem.store.database import Store
store = Store(os.environ["GIT_MEM_HOME"])
for number in range(int(sys.argv[1])):
    store.run("INSERT INTO ties (record) VALUES (?)", [os.urandom(3000)])
    if sys.argv[2:]:
        store.run(f"PRAGMA wal_checkpoint({('PASSIVE', 'TRUNCATE', 'RESTART')[number % 3]})")
os._exit(0)"""


def leave_a_journal(commits=5):
    subprocess.run([sys.executable, "-c", WRITER, str(commits)], check=True)
    assert journal.size(str(home() / "memory.db"))


def put_back():
    shutil.copyfile(backup_files(str(home()))[0], home() / "memory.db")


def damaging(*tables):
    def go_back(repo):
        zero(*(page for table in tables for page in pages(table)))
        repo.call("doctor", "--fix", check=False)
        assert list(home().glob("backups/damaged-*"))

    return go_back


def vanishing(repo):
    for file in home().glob("memory.db*"):
        file.unlink()
    repo.call("doctor", "--fix", check=False)


def by_hand(repo):
    leave_a_journal()
    put_back()


LOSSES = ["lines", "clones", "checkpoints", "checkpoint_paths", "ledger"]
SALVAGES = {table: damaging(table) for table in LOSSES} | {"adoption": damaging(*LOSSES)}
WAYS = SALVAGES | {"memories": damaging("observations"), "vanished": vanishing, "hand": by_hand}
every_way = pytest.mark.parametrize("go_back", WAYS.values(), ids=WAYS)
whole_copies = pytest.mark.parametrize("go_back", [vanishing, by_hand])


def delete(repo, tree):
    repo.git("worktree", "remove", tree.path)
    repo.git("branch", "-D", tree.path.name)


@every_way
def test_work_that_landed_since_the_backup_is_adopted_and_the_rest_waits(repo, go_back):
    landed, dropped, still_open = (repo.feature(name) for name in ("landed", "dropped", "open"))
    repo.mem("flush")
    for tree in (landed, dropped, still_open):
        tree.commit(f"{tree.path.name}.txt", "All of it rewritten\n")
    repo.squash("landed")
    delete(repo, landed)
    delete(repo, dropped)
    repo.titles()

    go_back(repo)

    assert [title for title in repo.titles() if title.startswith("note")] == ["note-landed"]
    assert "note-open" in still_open.titles()
    repo.squash("open")
    assert pointer("note-open") == "shop"
    assert pointer("note-dropped") is None


@pytest.mark.parametrize("go_back", SALVAGES.values(), ids=SALVAGES)
def test_branches_that_no_backup_has_seen_are_still_adopted(repo, go_back):
    repo.feature("squashed")
    repo.feature("merged")
    go_back(repo)
    with background.worker_lock(str(home())):  # so that both land before anything is recovered
        repo.squash("squashed")
        repo.git("merge", "-q", "merged")
    assert {"note-squashed", "note-merged"} <= set(repo.titles())


@every_way
def test_work_that_was_reverted_since_the_backup_is_withdrawn(repo, go_back):
    repo.feature("a")
    repo.squash("a")
    repo.mem("flush")
    repo.git("revert", "--no-edit", "HEAD")
    go_back(repo)
    assert "note-a" not in repo.titles()


def test_a_command_waits_for_the_write_lock_until_the_store_has_recovered(repo, monkeypatch):
    repo.feature("a")
    repo.mem("flush")
    sql("UPDATE clones SET went_back = 1")
    limits = []
    monkeypatch.setattr(
        recovery,
        "claim_lines",
        lambda workspace, now: limits.append(workspace.store.number("PRAGMA busy_timeout")),
    )
    View.open(str(repo.path))
    assert limits == [PATIENT_SECONDS * 1000]


@pytest.mark.parametrize("table", ["checkpoints", "lines", "observations"])
def test_an_adoption_outlives_its_checkpoints_and_its_commits_until_it_is_reverted(repo, table):
    tree = repo.feature("a")
    repo.mem("flush")
    repo.squash("a")
    delete(repo, tree)
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")
    damaging(table)(repo)
    assert "note-a" in repo.titles()
    repo.git("revert", "--no-edit", "HEAD")
    assert "note-a" not in repo.titles()


@whole_copies
def test_a_branch_that_was_rebased_and_went_on_before_it_landed_is_adopted(repo, go_back):
    tree = repo.feature("a")
    repo.mem("flush")
    repo.commit("other.txt")
    tree.git("rebase", "-q", "main")
    tree.commit("a.txt", "All of it rewritten\n")
    repo.squash("a")
    delete(repo, tree)
    go_back(repo)
    assert "note-a" in repo.titles()


@whole_copies
@pytest.mark.parametrize("merge", ["--squash", "--no-ff"])
def test_a_note_from_before_its_branchs_first_commit_is_adopted(repo, go_back, merge):
    repo.git("switch", "-qc", "a")
    repo.add("note-a")
    repo.mem("flush")
    repo.commit("a.txt")
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-commit", merge, "a")
    repo.git("commit", "-qm", "Land")
    repo.git("branch", "-D", "a")
    go_back(repo)
    assert "note-a" in repo.titles()


def test_a_lost_line_is_not_given_to_other_work_that_took_its_name(repo):
    delete(repo, repo.feature("a"))
    repo.titles()
    repo.git("switch", "-qc", "a")
    repo.git("commit", "-q", "--allow-empty", "-m", "wip")
    damaging("lines")(repo)
    repo.commit("other.txt")
    repo.git("switch", "-q", "main")
    repo.squash("a")
    assert "note-a" not in repo.titles()


@every_way
def test_no_id_is_given_out_twice(repo, go_back):
    repo.add("Backed up")
    repo.mem("flush")
    last = repo.add("Made later")["id"]
    go_back(repo)
    assert repo.add("Made afterwards")["id"] > last


@pytest.mark.parametrize("note", [b"", b"\0\0\0", b"1", b"9" * 40 + b" 0"])
def test_a_damaged_note_of_the_last_ids_is_written_again(repo, note):
    first = repo.add("First")["id"]
    (home() / "last-ids").write_bytes(note)
    assert repo.add("Second")["id"] == first + 1
    assert (home() / "last-ids").read_text() == f"{first + 1} 0\n"


def test_a_backup_that_is_put_back_is_not_mixed_with_the_old_journal(repo):
    repo.add("Backed up")
    repo.mem("flush")
    repo.load(*({"title": f"later {n}", "narrative": "words " * 200} for n in range(15)))
    leave_a_journal()
    left = (home() / "memory.db-wal").read_bytes()
    put_back()
    assert repo.titles() == ["Backed up"]
    assert sql("PRAGMA integrity_check") == [("ok",)]
    assert [file.read_bytes() for file in home().glob("backups/orphaned-*")] == [left]


def test_a_compacted_copy_is_not_mixed_with_the_journal_of_the_same_moment(repo, tmp_path):
    repo.load(*({"title": f"note {n}", "narrative": "words " * 200} for n in range(15)))
    sql("VACUUM INTO ?", str(tmp_path / "copy.db"))
    leave_a_journal()
    shutil.copyfile(tmp_path / "copy.db", home() / "memory.db")
    assert len(repo.titles()) == 15
    assert sql("PRAGMA integrity_check") == [("ok",)]


def test_a_server_that_had_the_store_open_cannot_spoil_the_backup_that_was_put_back(repo):
    repo.add("Backed up")
    repo.mem("flush")
    repo.add("Made later")
    server = WRITER.replace("os._exit(0)", "print(flush=True); input(); store.close()")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", server, "5"], **pipes) as process:
        process.stdout.readline()
        put_back()
        repo.add("Made afterwards")
        process.communicate(b"\n")
    assert repo.titles() == ["Made afterwards", "Backed up"]
    assert sql("PRAGMA integrity_check") == [("ok",)]


def test_the_journal_of_a_vanished_store_is_kept_when_starting_afresh(repo):
    leave_a_journal()
    (home() / "memory.db").unlink()
    repo.init()
    assert len(list(home().glob("backups/orphaned-*"))) == 1


def test_a_stores_own_journal_is_never_taken_for_an_orphan_while_others_write(repo):
    command = [sys.executable, "-c", WRITER, "300", "checkpointing"]
    writers = [subprocess.Popen(command) for _ in range(2)]
    verdicts = set()
    while any(writer.poll() is None for writer in writers):
        verdicts.add(journal.is_orphaned(str(home() / "memory.db")))
    assert verdicts == {False}
    assert sql("SELECT count(*) FROM ties") == [(600,)]


def test_a_copy_of_the_whole_folder_keeps_its_journal(repo, tmp_path):
    leave_a_journal()
    with closing(Store(str(shutil.copytree(home(), tmp_path / "a 100% copy?#")))) as store:
        assert store.number("SELECT count(*) FROM ties") == 5


def rows_in_the_file_alone(table, tmp_path):
    subprocess.run(["cp", home() / "memory.db", tmp_path / "alone.db"], check=True)
    with closing(sqlite3.connect(tmp_path / "alone.db")) as db:
        return db.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


def test_the_file_alone_is_whole_after_it_is_made_a_command_and_the_worker(
    real_processes, repo, tmp_path, monkeypatch
):
    with closing(Store(str(home()))):  # a server, which keeps any other from being the last
        assert rows_in_the_file_alone("projects", tmp_path)
        repo.add("A note")
        assert rows_in_the_file_alone("observations", tmp_path) == 1
        leave_a_journal()
        background.ask(str(home()), str(home()))
        monkeypatch.delattr(os, "nice")
        worker.main()
        assert rows_in_the_file_alone("ties", tmp_path) == 5


MOUNTS = {"/": "ext4", "/home/dev/my files": "virtiofs", "/home/dev/my files/volume": "ext4"}


@pytest.mark.parametrize(
    ("path", "kind"),
    [
        ("/home/dev/my files/store", "virtiofs"),
        ("/home/dev/my files/volume/store", "ext4"),
        ("/home/dev/my files too", "ext4"),
    ],
)
def test_the_innermost_mount_tells_a_folders_file_system(path, kind):
    assert mounts.file_system(MOUNTS, path) == kind


def test_doctor_warns_of_a_store_on_the_hosts_file_system(repo, monkeypatch):
    monkeypatch.setattr(mounts, "file_system", lambda table, path: "fuse.grpcfuse")
    (finding,) = [each for each in repo.json("doctor", check=False) if each["check"] == "store"]
    assert finding["status"] == "warning" and "named volume" in finding["remedy"]
