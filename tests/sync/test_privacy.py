"""A prompt never leaves the machine, wherever in a memory capture has put it."""

import json

import pytest

from git_mem.api import forget
from git_mem.capture import heuristics, modes, observer_prompt
from git_mem.exchange import exporting
from git_mem.model import TURN
from git_mem.sync import privacy
from tests.capture.test_heuristics import EDIT, FAILING, READ, work

MODE = modes.default()
COMMIT = {"action": "run", "text": "git commit -m 'Round the total down'"}


def send_all(mate):
    return mate.sync(allow=[memory.ref for memory in mate.memories()])


@pytest.mark.parametrize(
    ("prompt", "title", "shared_title"),
    [
        ("Could you fix my **silly** typo?", "Fix my silly typo?", "Renamed the flag"),
        ("Is it my silly typo?", "Is it my silly typo? Yes, in the flag", "Renamed the flag"),
        ("Is it my typo in main", "Is it my typo It was misspelled", "Renamed the flag"),
        ("# Help Is it my typo?", "Is it my typo? It was misspelled", "Renamed the flag"),
        ("``` a long paste…", "Fix my silly typo", "Renamed the flag"),
        ("Fix my silly typo", "Corrected the option's name", "Renamed the flag"),
        ("It was miss", "It was miss", "Renamed the flag"),
        ("???", "???", "Renamed the flag"),
        ("…", "…", "Renamed the flag"),
        ("", "Corrected the option's name", "Corrected the option's name"),
        ("Fix my silly typo", "The flag. It was…", "The flag. It was…"),
        ("``` a long paste…", "It was misspelled", "It was misspelled"),
    ],
)
def test_a_title_that_may_hold_the_prompt_goes_only_if_its_words_go_anyway(
    ana, prompt, title, shared_title
):
    closing = "Renamed the flag. It was misspelled."
    turn = ana.note(title, subtitle=prompt, narrative=closing, kind=TURN)
    shared = privacy.without_prompt(turn)
    assert (shared.title, shared.subtitle, shared.narrative) == (shared_title, "", closing)


@pytest.mark.parametrize(
    ("turn", "title", "prompt_free"),
    [
        (work("Fix my blunder", "Rounded the total.", EDIT), "Rounded the total", True),
        (work("Fix my blunder", "", EDIT, COMMIT), "Round the total down", True),
        (work("Fix the tax blunder", "Done.", EDIT), "Fix the tax blunder", False),
        (work("blunder", "The total rounds down.", EDIT), "The total rounds down", True),
        (work("# Undo the tax blunder", "", EDIT), "Undo the tax blunder", False),
        (work("Fix it", "", EDIT), "Changed cart.py", True),
        (work("Fix it", "", FAILING), "Ran pytest", True),
        (work("My blunder?", "Tax rounds down.", READ), "Tax rounds down", True),
        (work("My blunder?", "No, tax rounds.", READ), "Looked into cart.py", True),
    ],
)
def test_capture_records_whether_a_title_is_free_of_the_prompt(turn, title, prompt_free):
    (draft,) = heuristics.observe(turn, MODE)
    assert (draft.title, draft.prompt_free_title) == (title, prompt_free)


def test_a_models_observation_is_free_of_the_prompt_and_its_summary_is_not():
    reply = {"title": "Totals round down", "type": "bugfix", "summary": {"request": "My blunder"}}
    found = observer_prompt.findings(reply, work("My blunder", "", EDIT), MODE)
    assert found.observations[0].prompt_free_title
    assert not found.summary.prompt_free_title


def test_what_is_known_of_a_title_survives_export_and_import(ana, ben):
    turn = {"subtitle": "Fix my blunder", "narrative": "Renamed the flag.", "kind": TURN}
    ana.note("Corrected the option", key="turn:1", prompt_free_title=True, **turn)
    ana.note("Fix my blunder", key="turn:2", **turn)
    ben.load(*exporting.records(ana.workspace.store, None))
    sent = {memory.key: memory.title for memory in send_all(ben).outgoing}
    assert (sent["turn:1"], sent["turn:2"]) == ("Corrected the option", "Renamed the flag")


def test_an_imported_title_is_trusted_only_in_a_record_with_no_prompt(hub, ana):
    ana.load(
        {"title": "Totals round down", "narrative": "Per line"},
        {"title": "My blunder", "kind": "turn", "subtitle": "My blunder", "narrative": "Renamed."},
        {"title": "That blunder", "type": "summary", "request": "Undo", "completed": "Reverted."},
    )
    assert [m.title for m in ana.memories() if m.prompt_free_title] == ["Totals round down"]
    assert {"Totals round down", "Renamed", "Reverted"} <= {m.title for m in send_all(ana).outgoing}
    assert "blunder" not in hub.history()


def test_a_captured_turn_is_shared_and_forgotten_without_a_trace(hub, ana, ben):
    def turn(prompt, file, closing):
        edit = {"tool_name": "Write", "tool_input": {"file_path": str(ana.write(file, "x"))}}
        events = {
            "UserPromptSubmit": {"prompt": prompt},
            "PostToolUse": edit,
            "Stop": {"last_assistant_message": closing},
        }
        for name, fields in events.items():
            event = {"hook_event_name": name, "session_id": "s", "cwd": str(ana.path)} | fields
            ana.mem("hook", "claude", stdin=json.dumps(event))
        ana.mem("flush")

    turn("Please repair my mortifying blunder", "a.py", "The zanzibar rate is now rounded down.")
    turn("And the other mortifying one", "b.py", "Added the missing index.")
    send_all(ana)
    ben.sync()
    assert [memory.type for memory in ben.memories()].count("summary") == 1
    assert "mortifying" not in hub.history()

    (rounding,) = [m for m in ana.memories() if "zanzibar" in m.narrative]
    forget.forget(ana.view(), [rounding.ref])
    ana.sync()
    ben.sync()
    assert "zanzibar" not in hub.history()
    assert "Added the missing index" in ben.sees()
    assert not any("zanzibar" in memory.body for memory in ben.memories())
