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
