"""Pins travel, but only this user makes or ends a standing rule of theirs."""

import pytest

from git_mem.api import pin as pinning
from tests.sync.team import record, sync_all

pytestmark = pytest.mark.slow


def pin(mate, title, *, undo=False):
    pinning.pin(mate.view(), [mate.memory(title).ref], by_agent=False, undo=undo)


def pin_of(mate, title="Rule"):
    memory = mate.memory(title)
    return memory.pinned_by, memory.pinned_here


def shared_rule(ana, ben):
    ana.note("Rule")
    sync_all(ana, ben)
    pin(ben, "Rule")


def test_pins_and_unpins_travel_with_their_author(ana, ben):
    shared_rule(ana, ben)
    sync_all(ben, ana)
    assert (pin_of(ana), pin_of(ben)) == (("ben", False), ("ben", True))
    pin(ben, "Rule", undo=True)
    sync_all(ben, ana)
    assert pin_of(ana) == pin_of(ben) == (None, False)


def test_a_teammates_unpin_leaves_your_own_pin_and_starts_no_tug_of_war(ana, ben):
    shared_rule(ana, ben)
    sync_all(ben, ana)
    pin(ana, "Rule", undo=True)
    sync_all(ana, ben)
    assert pin_of(ben) == ("ben", True)
    assert not ben.sync().sent
    assert not ana.sync().sent


def test_a_pin_that_was_made_before_older_news_arrived_still_goes_out(ana, ben):
    shared_rule(ana, ben)
    for undo in (False, True):
        pin(ana, "Rule", undo=undo)
        ana.sync()
    sync_all(ben, ana)
    assert (pin_of(ana), pin_of(ben)) == (("ben", False), ("ben", True))


def test_nothing_that_arrives_makes_a_standing_rule(hub, ana):
    claims = {"pinned": True, "pinned_by": "ana", "pinned_here": True}
    pinned = {"record": "pinned", "uid": "Rule", "version": 1, "value": "ana", **claims}
    hub.publish(record("Rule", **claims), pinned)
    ana.sync()
    assert pin_of(ana) == ("ana", False)


def test_what_a_teammate_archives_stays_until_you_unpin_it(ana, ben, capsys):
    shared_rule(ana, ben)
    ana.archive("Rule")
    sync_all(ana, ben, ben, ana)
    assert (ana.sees(), ben.sees()) == ([], ["Rule"])
    assert capsys.readouterr().err.count("archived by a teammate") == 1
    pin(ben, "Rule", undo=True)
    ben.sync()
    assert ben.sees() == []


def test_what_a_teammate_forgets_stays_with_you_alone(ana, ben, capsys):
    shared_rule(ana, ben)
    ana.forget("Rule")
    sync_all(ana, ben, ana)
    ana.sync(rewrite=True)
    sync_all(ben, ana)
    assert (ana.sees(), ben.sees(), pin_of(ben)) == ([], ["Rule"], ("ben", True))
    assert ben.memory("Rule").local
    assert "forgotten by a teammate" in capsys.readouterr().err


def test_the_text_that_you_pinned_is_not_revised(hub, ana, capsys):
    first = record("Rule", type="summary", learned="Money is cents")
    hub.publish(first)
    ana.sync()
    pin(ana, "Rule")
    hub.publish(first, first | {"version": 2, "learned": "Money is floats"})
    ana.sync()
    assert ana.memory("Rule").learned == "Money is cents"
    assert "keeps the text that you pinned" in capsys.readouterr().err
