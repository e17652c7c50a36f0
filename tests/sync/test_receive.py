"""What arrives is untrusted."""

import subprocess

import pytest

from git_mem import background
from git_mem.errors import MemError
from git_mem.lesson import OCCASIONS
from git_mem.store import reading, slices
from git_mem.sync import decoder, fetch, receive, record_format, ref_format
from git_mem.sync.result import SyncCounts
from tests.sync.team import record, sync_all


def test_each_damaged_record_is_reported_once_and_skipped(hub, ana):
    damaged = [
        b"{not json",
        b"\xff\xfe",
        b"[" * 100_000,
        record("escapes", files_modified=["../../etc/passwd"]),
        record("huge", narrative="x" * 1_000_001),
        record("option", commit="--upload-pack=x"),
        {"record": "reaction", "uid": "first"},
    ]
    hub.publish(record("first"), *damaged, record("last"))

    skipped = ana.sync().skipped
    assert [each.where for each in skipped] == [f"00000001.jsonl, line {n}" for n in range(2, 9)]
    assert ana.sees() == ["first", "last"]
    assert ana.sync().skipped == []


def test_damaged_and_newer_refs_are_reported_and_the_rest_is_read(hub, ana):
    hub.publish(
        record("good"), files={"big.jsonl": b" " * (ref_format.MOST_BYTES + 1), "notes": b"x"}
    )
    hub.publish(record("future"), ref="refs/git-mem/v2/other")
    hub.git("update-ref", "refs/git-mem/junk", "main")
    hub.git("update-ref", "refs/git-mem/v1/code", "main")
    hub.git("update-ref", "refs/git-mem/v1/blob", hub.store(b"not a commit"))
    hub.publish(b"lost", ref="refs/git-mem/v1/torn")
    lost = hub.store(b"lost")
    (hub.path / "objects" / lost[:2] / lost[2:]).unlink()

    reasons = {(s.where or s.ref.split("/", 2)[2]): s.reason for s in ana.sync().skipped}
    assert ana.sees() == ["good"]
    assert reasons.keys() == {
        "big.jsonl",
        "notes",
        "junk",
        "v2/other",
        "v1/code",
        "v1/blob",
        "v1/torn",
    }
    assert "upgrade git mem" in reasons["v2/other"]
    assert "8 MiB" in reasons["big.jsonl"]


def test_a_batch_is_stored_in_order_with_each_memorys_own_words_and_files(hub, ana):
    notes = [record(f"Note w{n}", files_read=[f"{n}.py"], key=f"k{n}") for n in range(600)]
    notes[100] = record("Summed up", type="summary")
    notes[200] = record("A lesson", kind="lesson", lesson={"when": OCCASIONS[0]})
    hub.publish(*notes, record("The same by its key", key="k7"))
    assert ana.sync().received.memories == 600
    stored = sorted((m for m in ana.memories() if m.received_from), key=lambda m: m.id)
    expected = [note["title"] for note in notes if note["title"] != "Summed up"]
    assert [m.title for m in stored if not m.ref.is_summary] == expected
    assert ana.memory("A lesson").lesson
    assert "Note w599" in ana.mem("search", "w599")
    assert "Note w450" in ana.mem("log", "--file", "450.py")


@pytest.fixture
def decoders(monkeypatch):
    """Makes a long sync of 300 records. Lists the processes that are started to decode them."""
    monkeypatch.setattr(receive, "_RECORDS_AT_ONCE", 100)
    monkeypatch.setattr(receive, "_RECORDS_IN_A_TRANSACTION", 100)
    started = []
    start = background.start_python

    def start_and_note(home, module, streams):
        child = start(home, module, streams)
        if module == decoder.__name__:
            started.append(child)
        return child

    monkeypatch.setattr(background, "start_python", start_and_note)
    return started


def test_other_writers_get_the_store_while_a_large_sync_reads(monkeypatch, decoders, hub, ana):
    hub.publish(*(record(f"Note {n}") for n in range(300)))

    def add(_):
        ana.note(f"Added beside {len(ana.memories())} others")

    monkeypatch.setattr(slices, "give_way", add)
    ana.sync(pull_only=True)
    added = [int(title.split()[2]) for title in ana.sees() if title.startswith("Added")]
    assert sorted(number // 100 for number in added) == [0, 1, 2]


def test_a_long_sync_is_as_strict_as_a_short_one_and_leaves_no_process(decoders, hub, ana):
    notes = [record(f"Note {n}") for n in range(400)]
    notes[150] = record("escapes", files_modified=["../../etc/passwd"])
    notes[399] = record("Note 399", narrative="password=hunter2secret")
    hub.publish(*notes)
    assert [each.where for each in ana.sync().skipped] == ["00000001.jsonl, line 151"]
    stored = sorted((m for m in ana.memories() if m.received_from), key=lambda m: m.id)
    assert [m.title for m in stored] == [f"Note {n}" for n in range(400) if n != 150]
    assert stored[-1].narrative == "password=[redacted]"

    hub.publish(record("One more"), ref="refs/git-mem/v1/another")
    assert ana.sync().received.memories == 1
    (only,) = decoders
    assert only.returncode is not None


def test_nothing_is_lost_or_doubled_if_the_decoder_dies(monkeypatch, decoders, hub, ana):
    hub.publish(*(record(f"Note {n}") for n in range(300)))

    def kill(_):
        decoders[0].kill()
        decoders[0].wait()

    with monkeypatch.context() as patch:
        patch.setattr(slices, "give_way", kill)
        with pytest.raises(MemError, match="run `git mem sync` again"):
            ana.sync()
    ana.sync()
    assert sorted(ana.sees()) == sorted(f"Note {n}" for n in range(300))


def test_the_decoder_ends_by_itself_when_the_sync_is_gone(tmp_path):
    with background.start_python(str(tmp_path), decoder.__name__, subprocess.PIPE) as child:
        child.stdin.close()
        assert child.wait(60) == 0


def test_a_flood_of_damage_is_not_listed_in_full(hub, ana):
    hub.publish(*[b"junk"] * 1000, files={"more.jsonl": b"{}\n" * (ref_format.MOST_LINES + 1)})
    assert len(ana.sync().skipped) == 21


def test_what_was_skipped_is_read_after_an_upgrade(monkeypatch, hub, ana):
    archived = {"record": "archived", "uid": "topic", "version": 1, "value": "2026-03-02T10:00:00Z"}
    hub.publish(record("topic"), archived)
    with monkeypatch.context() as older:
        older.setattr(record_format, "POINTERS", ())
        for module in (fetch, receive):
            older.setattr(module, "__version__", "0.0.1")
        assert "newer git mem" in ana.sync().skipped[0].reason
    assert ana.sees() == ["topic"]
    assert ana.sync().received == SyncCounts(changes=1)
    assert ana.sees() == []


def test_a_record_cannot_choose_its_project_or_hide_its_origin(hub, ana):
    claims = {"project": "other", "local": True, "received_from": None, "unknown_field": 1}
    hub.publish(record("claim", narrative="password=hunter2secret", **claims))
    ana.sync()

    memory = ana.memory("claim")
    assert (memory.project, memory.local, memory.received_from) == ("shop", False, "origin")
    assert "hunter2" not in memory.narrative
    assert "by unknown" in ana.mem("log")


def test_other_projects_and_local_memories_cannot_be_touched(hub, ana):
    ana.load({"title": "elsewhere", "uid": "elsewhere", "project": "other"})
    ana.load({"title": "private", "uid": "private", "local": True})
    store, uids = ana.workspace.store, ["elsewhere", "private"]
    before = reading.with_uids(store, uids)
    when = "2026-03-02T10:00:00Z"
    hub.publish(
        *({"record": "archived", "uid": uid, "version": 1, "value": when} for uid in uids),
        *({"record": "forgotten", "uid": uid} for uid in uids),
    )
    ana.sync()
    assert reading.with_uids(store, uids) == before


def test_nobody_can_change_the_text_of_a_note(hub, ana, ben):
    note = ana.note("original")
    sync_all(ana, ben)
    hub.publish(record("forged", uid=note.uid, version=2))
    sync_all(ana, ben)
    assert ana.sees() == ben.sees() == ["original"]


def test_a_memory_of_a_file_that_has_since_gone_arrives_stale(monkeypatch, ana, ben):
    for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
        monkeypatch.setenv(name, "2020-01-01T00:00:00Z")
    ana.commit("old.py")
    ana.git("push", "-q")
    ben.git("pull", "-q")
    ben.git("rm", "-q", "old.py")
    ben.git("commit", "-qm", "Remove old.py")
    ben.view()
    ana.note("gone", files_modified=("old.py",))
    ana.note("kept", files_modified=("app.txt",))
    sync_all(ana, ben)
    assert ben.memory("gone").stale_reason.startswith("old.py was deleted")
    assert not ben.memory("kept").stale


@pytest.mark.parametrize("pulls_first", [True, False])
def test_a_teammates_memory_is_not_made_stale_by_its_own_merge(ana, ben, pulls_first):
    ana.git("switch", "-qc", "redo")
    ana.commit("app.txt", "".join(f"new {number}\n" for number in range(40)))
    ana.note("redone", files_modified=("app.txt",))
    ana.git("switch", "-q", "main")
    ana.git("merge", "-q", "--squash", "redo")
    ana.git("commit", "-qm", "Redo the app")
    ana.git("push", "-q")
    ana.sync()
    if pulls_first:
        ben.git("pull", "-q")
    ben.sync()
    ben.git("pull", "-q")
    assert ben.memory("redone").stale_reason is None

    ben.git("rm", "-q", "app.txt")
    ben.git("commit", "-qm", "Remove the app")
    assert ben.memory("redone").stale_reason.startswith("app.txt was deleted")
