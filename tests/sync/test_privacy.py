"""A prompt never leaves the machine, wherever in a memory capture has put it."""

import json

import pytest

from git_mem import api
from git_mem.sync import privacy


@pytest.mark.parametrize(
    ("prompt", "title", "shared_title"),
    [
        ("Could you fix my **silly** typo?", "Fix my silly typo?", "Renamed the flag"),
        ("Is it my silly typo?", "Is it my silly typo? Yes, in the flag", "Renamed the flag"),
        ("Is it my typo in main", "Is it my typo It was misspelled", "Renamed the flag"),
        ("# Help Is it my typo?", "Is it my typo? It was misspelled", "Renamed the flag"),
        ("``` a long paste…", "Fix my silly typo", "Renamed the flag"),
        ("Fix my silly typo", "Corrected the option's name", "Corrected the option's name"),
        ("``` a long paste…", "It was misspelled", "It was misspelled"),
    ],
)
def test_a_turn_keeps_its_title_unless_that_quotes_the_prompt(ana, prompt, title, shared_title):
    closing = "Renamed the flag. It was misspelled."
    turn = ana.note(title, subtitle=prompt, narrative=closing, key="turn:1")
    shared = privacy.as_shared(turn, None)
    assert (shared.title, shared.subtitle, shared.narrative) == (shared_title, "", closing)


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
    ana.sync()
    ben.sync()
    assert [memory.type for memory in ben.memories()].count("summary") == 1
    assert "mortifying" not in hub.history()

    (rounding,) = [m for m in ben.memories() if "zanzibar" in m.narrative]
    api.forget(ben.view(), [rounding.ref])
    ben.sync()
    ana.sync(rewrite=True)
    ben.sync()
    assert "zanzibar" not in hub.history()
    assert "Added the missing index" in ben.sees()
    assert not any("zanzibar" in memory.body for memory in ben.memories())
