"""A start lists no title that the user overruled."""

import pytest

from tests.capture.agent import Agent, flush, no_worker  # noqa: F401


@pytest.mark.parametrize(
    ("question", "reply", "stands"),
    [
        ("", "No, never do that. Abort the import and print the line number.", False),
        ("", "Good, thanks.", True),
        (" Shall I update the docs?", "No, leave the docs as they are.", True),
    ],
)
def test_a_change_that_the_user_overruled_is_not_listed(repo, question, reply, stands):
    agent = Agent(repo, "s1")
    agent.turn("Handle bad rows", f"The importer now silently skips malformed rows.{question}")
    agent.prompt(reply)
    agent.stop("Understood.")
    flush(repo)
    assert ("silently skips" in Agent(repo, "s2").context()) == stands


def test_a_start_that_lists_nothing_still_leads_to_what_was_only_said(repo):
    agent = Agent(repo, "s1")
    agent.prompt("Why is the export slow?")
    agent.stop("The export is slow because each row opens a connection.")
    flush(repo)
    assert "No memories to list here. To find others: search" in repo.mem("context")


@pytest.mark.parametrize(
    ("reply", "stands"),
    [
        ("I'd rather keep them in process, for five minutes.", False),
        ("Keep them in process instead.", False),
        ("Fine. How long would that take?", True),
    ],
)
def test_a_decision_is_overruled_by_asking_for_another_way(repo, reply, stands):
    agent = Agent(repo, "s1")
    agent.prompt("How should we cache prices?")
    agent.tool("Read", file_path=str(repo.path / "app.txt"))
    agent.stop("I decided to use Redis instead of the database, because it is faster.")
    agent.prompt(reply)
    agent.stop("Understood.")
    flush(repo)
    assert ("Redis" in Agent(repo, "s2").context()) == stands
