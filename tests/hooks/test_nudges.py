"""The one-line request to write a lesson down."""

import pytest

from tests.capture.agent import Agent, enrolled, no_worker  # noqa: F401

CORRECTION = "No, don't mock the database in these tests."


@pytest.fixture
def agent(tmp_path):
    return Agent(enrolled(tmp_path / "shop"))


def is_asked(reply):
    return "remember tool" in str(reply)


def test_a_correction_brings_one_line_and_the_next_brings_none(agent):
    reply = agent.prompt(CORRECTION)
    assert is_asked(reply)
    assert set(reply) == {"hookSpecificOutput"}
    assert "\n" not in reply["hookSpecificOutput"]["additionalContext"]
    assert not is_asked(agent.prompt("I told you to leave the fixtures alone."))
    assert is_asked(Agent(agent.repo, "other").prompt("I told you to leave the fixtures alone."))


@pytest.mark.parametrize(
    "prompt",
    [
        "Add a coupon field, and don't touch the tests",
        "No, thanks, that is all for today",
        "no, the second",
        "No, from now on use pnpm for everything",
    ],
)
def test_other_prompts_bring_none(agent, prompt):
    assert not is_asked(agent.prompt(prompt))


def test_none_comes_when_recall_is_off(agent):
    agent.repo.git("config", "mem.recall", "false")
    assert not is_asked(agent.prompt(CORRECTION))


@pytest.mark.parametrize(
    ("steps", "asks"),
    [
        (["wrap npm test!", "npm test"], True),
        (["make check!", "make deps", "make check"], True),
        (["make check!", "edit", "make check!", "edit", "make check!", "edit", "make check"], True),
        (["make check!", "edit", "make check"], False),
        (["make check!", "ls", "make check"], False),
        (["make check!", "make deps"], False),
    ],
)
def test_a_mended_failure_brings_one_unless_it_was_routine(agent, steps, asks):
    agent.prompt("Check it")
    replies = []
    for step in steps:
        if step == "edit":
            replies.append(agent.edit())
        elif step.endswith("!"):
            given = {"tool_name": "Bash", "tool_input": {"command": step[:-1]}}
            replies.append(agent.send("PostToolUseFailure", **given, error="Exit code 2\nno libx"))
        else:
            replies.append(agent.tool("Bash", {"stdout": "12 passed"}, command=step))
    assert list(map(is_asked, replies)) == [False] * (len(steps) - 1) + [asks]
