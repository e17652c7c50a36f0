"""What leaves the machine, and when."""

import random

from git_mem.sync.result import SyncCounts
from tests.sandbox import Repo
from tests.sync.team import Hub, Mate, sync_all


def test_a_landed_memory_arrives_with_its_author_and_provenance(ana, ben):
    ana.note("on trunk", narrative="Ünïcode\u2028and\nlines", facts=("a",), files_read=("app.txt",))
    ana.land("pay")
    sync_all(ana, ben)

    for title in ("on trunk", "note-pay", "Work on pay"):
        mine, theirs = (mate.memory(title).as_json() for mate in (ana, ben))
        assert {name for name in mine if mine[name] != theirs[name]} <= {
            "id",
            "ref",
            "received_from",
        }
    assert (theirs["author"], theirs["project"]) == ("ana", "shop/pay")
    assert ben.memory("note-pay").merged_into_project == "shop"


def test_local_unmerged_and_other_projects_memories_stay_here(hub, ana):
    ana.note("shared")
    ana.note("stays: local", local=True)
    ana.branch("open", note="stays: unmerged")
    ana.load({"title": "stays: another project", "project": "other"})
    ana.note("stays: forgotten before any sync")
    forgotten = ana.memory("stays: forgotten before any sync")
    ana.forget(forgotten.title)

    assert ana.sync().sent == SyncCounts(memories=1)
    assert "shared" in hub.history()
    assert not {"stays", "open", forgotten.uid} & set(
        hub.history().replace('"', " ").replace(":", " ").split()
    )


def test_a_summary_goes_without_the_prompt_that_it_answers(hub, ana, ben):
    prompt = "Please fix the embarrassing bug that I wrote"
    summary = {"type": "summary", "request": prompt, "session": "session-7"}
    ana.load(summary | {"completed": "Fixed rounding"}, summary | {"title": "Please fix the emb…"})
    ana.sync(allow=[memory.ref for memory in ana.memories()])
    ben.sync()

    assert ben.sees() == ["Fixed rounding", "Untitled summary"]
    assert "Please" not in hub.history()
    assert "session-7" not in hub.history()
    ana.sync(rewrite=True)
    assert ana.memory(prompt).request == prompt


def test_paths_outside_the_repository_are_left_out(hub, ana, ben):
    ana.load({"title": "imported", "files_read": ["/home/ana/diary", "../up", "app.txt"]})
    sync_all(ana, ben)
    assert ben.memory("imported").files == ("app.txt",)
    assert "diary" not in hub.history()


def test_commits_and_merges_wait_until_the_trunk_is_pushed(hub, ana, ben):
    ana.commit("a.txt", message="Unpushed commit")
    ana.branch("pay")
    ana.git("merge", "-q", "pay")
    assert ana.sync().waiting == 3
    assert hub.writers() == []

    ana.git("push", "-q")
    sync_all(ana, ben)
    assert ben.sees() == ["Unpushed commit", "Work on pay", "note-pay"]


def test_an_adoption_by_hand_waits_for_unpushed_trunk_commits(ana, ben):
    ana.branch("pay")
    ana.commit("pay.txt", "edited while merging", "Squash by hand")
    ana.adopt("pay")
    sync_all(ana, ben)
    assert ben.sees() == []

    ana.git("push", "-q")
    sync_all(ana, ben)
    assert ben.memory("note-pay").adoption.how == "manual"


def test_work_adopted_by_hand_stays_here_until_it_is_merged(hub, ana, ben):
    ana.branch("pay")
    ana.commit("unrelated.txt")
    ana.git("push", "-q")
    ana.adopt("pay")
    assert ana.sync().waiting == 2
    assert "pay" not in hub.history()

    ana.git("merge", "-q", "--no-edit", "pay")
    ana.git("push", "-q")
    sync_all(ana, ben)
    assert "note-pay" in ben.sees()


def test_a_merge_goes_when_the_remote_trunk_has_moved_on_unseen(ana, ben):
    ana.land("pay")
    ben.git("pull", "-q")
    ben.commit("b.txt")
    ben.git("push", "-q")
    assert "note-pay" in [memory.title for memory in ana.sync().outgoing]


def test_superseding_waits_for_its_successor_to_be_shared(ana, ben):
    ana.note("old")
    ana.note("older")
    ana.note("private", supersedes=["older"], local=True)
    ana.git("switch", "-qc", "pay")
    ana.commit("pay.txt", message="Pay")
    ana.note("new", supersedes=["old"])
    sync_all(ana, ben)
    assert ben.sees() == ["old", "older"]

    ana.git("push", "-q", "origin", "pay:main")
    sync_all(ana, ben)
    assert ben.sees() == ["Pay", "new", "older"]


def test_each_remote_is_told_separately(tmp_path, hub, ana):
    (tmp_path / "private.git").mkdir()
    private = Hub(tmp_path / "private.git")
    private.git("init", "-q", "--bare")
    ana.git("remote", "add", "private", private.path)
    ana.land("pay")

    assert ana.sync("private").sent.memories == 2
    assert hub.writers() == []
    assert ana.sync().sent.memories == 2
    ana.forget("note-pay")
    assert [ana.sync(name).sent for name in ("origin", "private")] == [SyncCounts(forgotten=1)] * 2


def test_a_later_sync_sends_only_what_is_new(hub, ana, ben):
    ana.note("first", narrative="".join(random.Random(1).choices("0123456789", k=250_000)))
    sync_all(ana, ben)
    ana.note("second")
    sync_all(ana, ben, ana)

    assert hub.writers() == [ana.ref]
    assert hub.git("rev-list", "--count", ana.ref) == "2"
    assert "first" not in hub.git("show", ana.ref)
    fetched = sorted(pack.stat().st_size for pack in ben.path.glob(".git/git-mem-sync/*/*/*.pack"))
    assert fetched[0] < 2_000 < 100_000 < fetched[1]


def test_two_projects_of_one_store_can_share_a_remote(tmp_path, hub, ana):
    ana.note("shared")
    ana.sync()
    fork = Repo(hub.path).clone(tmp_path / "fork.git", "--bare")
    other = Mate.join(fork, "other", store=ana.workspace.store.home)
    other.git("remote", "add", "team", hub.path)

    other.sync("team")
    assert other.memory("shared").project == "fork"
    assert other.sync("team").sent == SyncCounts()
