import pytest

from git_mem.capture import heuristics, modes
from git_mem.capture.events import Event, by_line
from git_mem.capture.in_hook import shell

EDIT = {"action": "edit", "paths": ["cart.py"]}
READ = {"action": "read", "paths": ["cart.py"]}
FAILING = {"action": "run", "text": "pytest", "failed": True, "output": "E  KeyError: 'vat'"}
PASSING = {"action": "run", "text": "pytest", "outcome": "passed"}


def work(request, closing, *steps):
    common = {"client": "claude", "session": "s", "at": 0, "root": "/shop"}
    events = [Event(kind="step", **common, **step) for step in steps]
    prompt = Event(kind="prompt", text=request, **common)
    (turn,) = by_line([prompt, *events, Event(kind="stop", text=closing, **common)])
    return turn


@pytest.mark.parametrize(
    ("turn", "kind", "title"),
    [
        (
            work("Could you please add VAT to the cart?", "Done! All tests pass.", EDIT),
            "feature",
            "Add VAT to the cart",
        ),
        (
            work("go on", "Perfect! I've added **retries** to `fetch`.\n\n- Three tries", EDIT),
            "feature",
            "Added retries to `fetch`",
        ),
        (
            work("The total is wrong", "## Summary\n```\nx = 1\n```", FAILING, EDIT, PASSING),
            "bugfix",
            "Changed cart.py",
        ),
        (work("Add VAT, test first", "", FAILING, EDIT, PASSING), "feature", "Add VAT, test first"),
        (
            work("Tidy the cart", "Extracted the total into its own module.", EDIT),
            "refactor",
            "Extracted the total into its own module",
        ),
        (
            work(
                "How is tax rounded?",
                "Tax is rounded per line, e.g. in `total`. See cart.py.",
                READ,
            ),
            "discovery",
            "Tax is rounded per line, e.g. in `total`",
        ),
        (
            work("Redis or SQLite?", "We decided on SQLite, because it needs no server."),
            "decision",
            "Decided on SQLite, because it needs no server",
        ),
        (work("修复会话永不过期的问题。然后提交。", "", EDIT), "bugfix", "修复会话永不过期的问题"),
        (work("?", "Next tokens are cached.", READ), "discovery", "Next tokens are cached"),
        (work("", "", EDIT), "change", "Changed cart.py"),
        (work("", "", FAILING), "discovery", "Ran pytest"),
    ],
)
def test_a_turn_gets_a_type_and_a_title_that_can_stand_alone(turn, kind, title):
    assert not heuristics.is_slight(turn)
    (observation,) = heuristics.observe(turn, modes.default())
    assert (observation.type, observation.title) == (kind, title)


@pytest.mark.parametrize(
    "turn",
    [
        work("", ""),
        work("thanks", "You're welcome! Let me know if you need anything else."),
        work("look", "Done.", READ),
        work("try a worktree", "Done with the spike.", READ),
        work("list", "", {"action": "run", "text": "ls"}),
        work("edit", "", EDIT | {"failed": True}),
    ],
)
def test_a_turn_in_which_nothing_happened_is_empty(turn):
    assert heuristics.is_slight(turn)


def test_a_check_that_still_fails_is_not_said_to_pass():
    (observation,) = heuristics.observe(work("Fix it", "", PASSING, EDIT, FAILING), modes.default())

    assert observation.facts == ("`pytest` failed (KeyError: 'vat').",)


@pytest.mark.parametrize(
    ("command", "is_check", "writes"),
    [
        ("cd web && CI=1 npm test 2>&1 | tail -5", True, False),
        (".venv/bin/pytest -q > /tmp/out", True, False),
        ("grep -r test src", False, False),
        ("git commit -m 'Add a test'", False, True),
        ("sed -i s/a/b/ test.py", False, True),
        ("python -c 'print(1 > 0)' 2>/dev/null", False, False),
    ],
)
def test_commands_are_told_apart(command, is_check, writes):
    assert (shell.is_check(command), shell.writes(command)) == (is_check, writes)


def test_a_commit_subject_is_read_from_a_here_document():
    command = "git commit -m \"$(cat <<'EOF'\nRound tax per line\n\nBecause.\nEOF\n)\""

    assert shell.commit_subject(command) == "Round tax per line"
