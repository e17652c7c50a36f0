"""Each test of the rule on what goes, as two cases that differ in nothing else."""

import pytest

from git_mem.frozen import replace
from git_mem.model import (
    ANCESTRY,
    CLAUDE_MEMORY,
    FOREIGN,
    LESSON,
    NOTE,
    REQUEST,
    SUMMARY,
    TURN,
    Adoption,
    Correction,
    Memory,
)
from git_mem.sync import rule
from git_mem.turn import MadeCommit, Turn

A_NOTE = Memory(
    **dict.fromkeys(Memory._required) | {"title": "Round once", "id": 1, "project": "shop"}
)
COMMITTED = Turn(commits=(MadeCommit("Round once"),))
MERGED = Adoption(how="merge", evidence=ANCESTRY)
OWN_EDIT = Correction("first", 1, "2026-03-01", "ana", ("narrative",))
THEIR_EDIT = replace(OWN_EDIT, received_from="team")

# Fields of the memory and of its circumstances, as changes to a note that may go.
TURN_THAT_GOES = {"kind": TURN, "turns": (COMMITTED,), "commits": (A_NOTE,)}
RECEIVED_HERE = {"received_from": "team", "has_been_there": True}
WITHHELD = RECEIVED_HERE | {"is_withheld": True}


def reason(fields):
    known = {name: value for name, value in fields.items() if name in vars(rule.Circumstances())}
    own = {name: value for name, value in fields.items() if name not in known}
    return rule.why_it_stays(replace(A_NOTE, **own), rule.Circumstances(**known))


def then(**fields):
    """A second turn, joined to the one that committed."""
    return {"turns": (COMMITTED, Turn(**fields))}


# What goes, the one difference that makes it stay, and why.
STOPPED = [
    ({}, {"local": True}, rule.LOCAL),
    ({}, {"dropped": 0}, rule.DROPPED),
    ({}, {"line_id": 3}, rule.UNLANDED),
    ({}, {"is_pushed": False}, rule.UNPUSHED),
    ({"line_id": 3, "is_branch_shared": True}, {"is_branch_shared": False}, rule.UNLANDED),
    ({"line_id": 3, "is_branch_shared": True}, {"is_pushed": False}, rule.BRANCH_UNPUSHED),
    ({}, {"received_from": "team"}, rule.RECEIVED),
    ({"history": (OWN_EDIT,)}, {"history": (THEIR_EDIT,)}, rule.RECEIVED),
    (RECEIVED_HERE, {"is_withheld": True}, rule.WITHHELD),
    ({}, {"kind": LESSON}, rule.UNACCEPTED),
    ({}, {"kind": REQUEST}, rule.UNACCEPTED),
    ({}, {"source": CLAUDE_MEMORY}, rule.A_MEMORY_FILE),
    ({}, {"type": SUMMARY}, rule.A_SUMMARY),
    ({}, {"kind": TURN}, rule.NO_RECORD),
    ({}, {"kind": FOREIGN}, rule.NO_RECORD),
    (TURN_THAT_GOES, then(had_private_text=True), rule.PRIVATE),
    (TURN_THAT_GOES, then(may_have_had_private_text=True), rule.MAYBE_PRIVATE),
    (TURN_THAT_GOES, then(touched_another_repository=True), rule.ELSEWHERE),
    (TURN_THAT_GOES, {"turns": (Turn(),)}, rule.TALK),
    (TURN_THAT_GOES | {"files_modified": ("a.py",)}, {"turns": (Turn(),)}, rule.NO_COMMIT),
    (TURN_THAT_GOES, {"opened_a_filtered_file": True}, rule.FILTERED),
    (TURN_THAT_GOES, {"has_a_filtered_word": True}, rule.MAYBE_FILTERED),
    (TURN_THAT_GOES, then(is_ordered=False, commits=COMMITTED.commits), rule.NO_RECORD),
    (TURN_THAT_GOES, {"commits": ()}, rule.COMMIT_UNPUSHED),
]
# What stays, and the one difference that lets it go.
RELEASED = [
    ({"dropped": 0}, {"is_there": True}),
    ({"line_id": 3}, {"adoption": MERGED}),
    ({"received_from": "team"}, {"has_been_there": True}),
    ({"received_from": "team"}, {"is_forwarded": True}),
    ({"history": (THEIR_EDIT,)}, {"has_been_there": True}),
    ({"history": (THEIR_EDIT,)}, {"history": (THEIR_EDIT, OWN_EDIT)}),
    (WITHHELD, {"is_there": True}),
    (WITHHELD, {"received_from": None}),
    # Its writer's store has judged what was received.
    ({"type": SUMMARY, "has_been_there": True}, {"received_from": "team"}),
    ({"kind": TURN, "has_been_there": True}, {"received_from": "team"}),
    (TURN_THAT_GOES | then(had_private_text=True), {"kind": NOTE}),
    (TURN_THAT_GOES | then(may_have_had_private_text=True), {"is_there": True}),
    (TURN_THAT_GOES | then(is_ordered=False, commits=COMMITTED.commits), then(is_ordered=False)),
]


@pytest.mark.parametrize(("goes", "difference", "why"), STOPPED)
def test_one_difference_keeps_a_memory_here(goes, difference, why):
    assert reason(goes) is None
    assert reason(goes | difference) == why


@pytest.mark.parametrize(("stays", "difference"), RELEASED)
def test_one_difference_lets_a_memory_go(stays, difference):
    assert reason(stays) is not None
    assert reason(stays | difference) is None


@pytest.mark.parametrize(("goes", "difference", "why"), STOPPED)
def test_naming_a_memory_overrules_all_but_the_firm_reasons(goes, difference, why):
    assert reason(goes | difference | {"is_allowed": True}) == (why if why in rule.FIRM else None)


def test_a_push_is_not_suggested_for_what_would_stay_anyway():
    assert reason({"type": SUMMARY, "is_pushed": False}) == rule.A_SUMMARY


def test_every_reason_has_a_case():
    reasons = {value for value in vars(rule).values() if isinstance(value, rule.Reason)}
    assert {why for _, _, why in STOPPED} == reasons
