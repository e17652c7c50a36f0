"""A rule that takes more than a title to state is told, and promoted, whole."""

import pytest

from tests.capture.agent import Agent, flush

LONG = (
    "hen you change the API, bump the version, regenerate the client, update the OpenAPI file "
    "and tell the mobile team in the description, but never on release branches."
)


@pytest.mark.parametrize(
    ("said", "rule"),
    [
        (f"From now on, w{LONG} Now fix the banner.", f"W{LONG}"),
        (
            "From now on, run the migrations by hand. Except on staging. Now fix the banner.",
            "Run the migrations by hand. Except on staging.",
        ),
        (
            "From now on:\n- no emojis in commits\n- keep PRs under 400 lines",
            "No emojis in commits. keep PRs under 400 lines",
        ),
        (
            "Remember these rules:\n1. Use uv\n2. Never edit generated files",
            "Use uv. Never edit generated files",
        ),
        ("From now on indent with tabs.\n- fix the banner\n- drop the logo", "Indent with tabs"),
        ("Two things:\n- from now on indent with tabs\n- drop the logo", "Indent with tabs"),
    ],
)
def test_a_rule_keeps_its_end_list_and_exceptions_but_not_the_task_beside_it(repo, said, rule):
    agent = Agent(repo, "past")
    agent.prompt(said)
    agent.stop("Understood.")
    flush(repo)
    (row,) = [row for row in repo.mem("context").split("\n") if " rule: " in row]
    ref, _, told = row.partition(" rule: ")
    assert told == rule
    assert repo.mem("promote", ref.lstrip("#")).endswith(f"- {rule.rstrip('.')}.")
    assert " rule: " not in Agent(repo, "next", client="codex").context()
