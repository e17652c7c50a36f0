"""Edits travel both ways, and every copy ends with the same text."""

import pytest

from git_mem.api.pin import pin
from git_mem.rendering import byline
from git_mem.store import folder_queries
from git_mem.sync.result import SyncCounts
from tests.sync.team import Mate, record, sync_all

SECRET = "Madeup4Kx9Lm2Pw8Qz7Rt3Vb"


def said(mate):
    (memory,) = mate.memories()
    return memory.title, memory.narrative


def edit_of(*fields, uid="e", version=1):
    return {"uid": uid, "version": version, "at": "2026-03-02T10:00:00Z", "fields": fields}


def test_either_side_edits_and_nothing_is_sent_back(ana, ben):
    ana.note("First")
    sync_all(ana, ben)
    ana.edit("First", title="Second")
    assert ana.sync().sent == ben.sync().received == SyncCounts(changes=1)
    ben.edit("Second", title="Third")
    sync_all(ben, ana)
    for mate in (ana, ben):
        versions = mate.memory("Third").earlier_versions()
        assert [version.title for version in versions] == ["Second", "First"]
        assert not mate.sync().sent
    assert byline(ana.memory("Third")) == "edited by ben"


def test_edits_of_different_fields_both_stand(ana, ben):
    ana.note("Title", narrative="Text")
    sync_all(ana, ben)
    ana.edit("Title", title="New title")
    ben.edit("Title", narrative="New text")
    sync_all(ana, ben, ana)
    assert said(ana) == said(ben) == ("New title", "New text")


def test_of_two_edits_of_one_field_the_loser_is_told_and_keeps_it(ana, ben, capsys):
    ana.note("Title")
    sync_all(ana, ben)
    for mate in (ana, ben):
        mate.edit("Title", narrative=mate.path.name)
    sync_all(ana, ben, ana)
    assert said(ana) == said(ben)
    loser = ana if said(ana)[1] == "ben" else ben
    assert loser.memory("Title").earlier_versions()[0].narrative == loser.path.name
    assert capsys.readouterr().err.count("also edited the narrative") == 1


def test_edits_that_were_pushed_at_the_same_moment_both_reach_a_newcomer(hub, ana):
    first = record("Note", version=2, narrative="New text", edits=[edit_of("narrative", uid="a")])
    second = record("Note", version=3, edits=[edit_of("title", uid="b")]) | {"title": "New title"}
    hub.publish(first, ref="refs/git-mem/v1/a")
    hub.publish(second, ref="refs/git-mem/v1/b")
    ana.sync()
    assert said(ana) == ("New title", "New text")


def test_the_gate_holds_new_text_and_earlier_text_never_leaves(hub, ana, ben):
    ana.note("Staging", narrative=f"It takes {SECRET}")
    assert ana.sync().held_back
    ana.edit("Staging", narrative="Ask for the key.")
    sync_all(ana, ben)
    ana.edit("Staging", narrative=f"Or try {SECRET}")
    assert ana.sync().held_back
    ben.sync()
    assert said(ben) == ("Staging", "Ask for the key.")
    assert SECRET not in hub.history()


def test_a_rewrite_drops_corrected_text_from_the_remote(hub, ana):
    ana.note("Wrong")
    ana.sync()
    ana.edit("Wrong", title="Right")
    ana.sync(rewrite=True)
    assert "Wrong" not in hub.history()
    newcomer = Mate.join(hub, "cy")
    newcomer.sync()
    assert newcomer.sees() == ["Right"]


def test_an_edit_reaches_a_teammates_own_memory_of_the_commit(ana, ben):
    ana.commit("a.txt", message="wip")
    ana.git("push", "-q")
    ben.git("pull", "-q")
    assert ben.sees() == ["wip"]
    ana.edit("wip", title="Round once")
    sync_all(ana, ben, ana)
    assert ana.sees() == ben.sees() == ["Round once"]


def test_a_rule_keeps_its_text_until_it_is_unpinned(ana, ben, capsys):
    ana.note("Rule")
    sync_all(ana, ben)
    rule = ben.memory("Rule").ref
    pin(ben.view(), rule, by_agent=False)
    ana.edit("Rule", title="Changed")
    sync_all(ana, ben, ana, ben)
    assert ben.memory("Rule").pinned_here
    assert capsys.readouterr().err.count("edited by a teammate") == 1
    pin(ben.view(), rule, by_agent=False, undo=True)
    sync_all(ben, ana)
    assert ana.sees() == ben.sees() == ["Changed"]


def test_an_edit_lets_no_prompt_leave(hub, ana):
    turn = {"key": "turn:1", "source": "claude", "session": "s", "prompt_free_title": False}
    ana.load(
        turn | {"title": "ugh, fix it", "subtitle": "ugh, fix it", "narrative": "Rounded once."},
        turn | {"key": "turn:2", "title": "Work", "type": "summary", "completed": "ugh, fix it"},
        turn | {"key": "turn:3", "title": "ugh, again", "subtitle": "ugh, again"},
    )
    ana.edit("ugh, fix it", title="Totals are rounded once", subtitle="ugh, please fix it")
    ana.edit("ugh, again", subtitle="")
    assert ana.sync(allow=[memory.ref for memory in ana.memories()]).sent.memories == 3
    assert "ugh" not in hub.history()


def test_a_malformed_edit_is_skipped(hub, ana):
    ana.note("Mine")
    ana.sync()
    mine = {"uid": ana.memory("Mine").uid, "version": 2}
    hub.publish(
        record("Bad", **mine, edits=[edit_of("title", version=0)]),
        record("Bad", **mine, edits="title"),
        record("Bad", **mine, edits=[edit_of("local", "project")]),
        record("Bad", **mine, type="summary", edits=[edit_of("title", "type")]),
    )
    assert len(ana.sync().skipped) == 2
    assert ana.memory("Mine").history == ()


def test_a_folder_block_names_the_teammate_who_changed_a_title(ana, ben):
    ana.write("src/a.py", "")
    ana.note("Mine", files_modified=("src/a.py",))
    sync_all(ana, ben)
    ben.edit("Mine", title="Theirs")
    sync_all(ben, ana)
    view = ana.view()
    (headline,) = folder_queries.headlines(view.store, view.scope, "src", 5, private=True)
    assert (headline.title, headline.author, headline.is_received) == ("Theirs", "ben", True)


@pytest.mark.parametrize(("version", "stands"), [(1, "By the clock"), (2, "By the reply")])
def test_an_edit_outranks_one_that_its_author_had_seen_whatever_the_clocks(
    hub, ana, version, stands
):
    ahead = edit_of("narrative", uid="a") | {"at": "2026-03-09T10:00:00Z"}
    reply = edit_of("narrative", uid="b", version=version)
    hub.publish(record("Note", version=2, narrative="By the clock", edits=[ahead]))
    ana.sync()
    hub.publish(
        record("Note", version=3, narrative="By the reply", edits=[reply]), ref="refs/git-mem/v1/b"
    )
    ana.sync()
    assert said(ana) == ("Note", stands)


@pytest.mark.parametrize(("kind", "subtitle"), [("note", "Theirs"), ("turn", "")])
def test_no_edit_that_arrives_puts_a_prompt_in_a_turn(hub, ana, kind, subtitle):
    hub.publish(record("Work", kind=kind))
    ana.sync()
    edited = record("Work", kind=kind, version=2, subtitle="Theirs", edits=[edit_of("subtitle")])
    hub.publish(edited, ref="refs/git-mem/v1/b")
    ana.sync()
    assert ana.memory("Work").subtitle == subtitle
