"""What closing words say is left, and which prompts ask to go on."""

import pytest

from git_mem.capture import loose_ends
from git_mem.english import resuming


@pytest.mark.parametrize(
    ("closing", "left"),
    [
        ("Done.\n\n**Next steps:**\n1. Migrate\n2. Deploy\n\nThat is all.", ["Migrate", "Deploy"]),
        ("It works. The docs still need a page.", ["The docs still need a page."]),
        (
            "## What's left\n\n- Port it. It is long.\n\n- Test\n## Done\n- A",
            ["Port it. It is long.", "Test"],
        ),
        ("**Remaining work, roughly in order:**\n- Docs:\n  - API\n  - CLI", ["Docs: API; CLI"]),
        ("The writer streams. Remaining: the handler. And docs.", ["the handler. And docs."]),
        ("Not done yet\nThe handler buffers.", ["The handler buffers."]),
        ("- **Done:** the writer\n- **To do:**\n  - Handler\n- **Risk:** none", ["Handler"]),
        ("- [x] Writer\n- [ ] Handler", ["Handler"]),
        ("TODO:\n- [x] Writer\n- [ ] Handler", ["Handler"]),
        ("I didn't get to the docs.", ["I didn't get to the docs."]),
        ("Fixed. I haven't updated the changelog yet.", ["I haven't updated the changelog yet."]),
        ("Two things remain:\n1. Handler\n2. Docs", ["Handler", "Docs"]),
        ("Here's what still needs doing:\n- Docs", ["Docs"]),
        ("For the next session:\n- None of the tests pass", ["None of the tests pass"]),
        ("## ⏳ Remaining\n### Handler\nIt buffers.\n### Docs\n## Done\nA", ["Handler", "Docs"]),
        ("✅ Writer\n⬜ Handler", ["Handler"]),
        ("| Step | State |\n|-|-|\n| Writer | Done |\n| Docs | Not started |", ["Docs"]),
        ("The next step is to port the handler.", ["The next step is to port the handler."]),
        ("I couldn't get test_rows to pass.", ["I couldn't get test_rows to pass."]),
        ("The docs have not been updated yet.", ["The docs have not been updated yet."]),
        (
            "It is not committed and the check still needs fixing.",
            ["It is not committed and the check still needs fixing."],
        ),
        ("Commas are broken for now.", ["Commas are broken for now."]),
        ("Rows stream. I'll quote the commas next.", ["I'll quote the commas next."]),
        ("The branch has not been merged yet.", []),
        ("I did not touch the public API.", []),
        ("Next steps: none.", []),
        ("Nothing is left to do.", []),
        ("I haven't committed it yet.", []),
        ("If you want, the next step is a cache. You still need a token.", []),
        ("## Suggested follow-ups\n- A cache", []),
        ("Todo list component:\n- Renders the rows", []),
        ("Added it.\n```\nTODO:\n- a comment in code\n```", []),
        ("The remaining rows are sent last. The flag remains optional.", []),
    ],
)
def test_what_is_left_is_found_and_offers_are_not(closing, left):
    assert list(loose_ends.of(closing).every) == left


@pytest.mark.parametrize(
    ("prompt", "goes_on"),
    [
        ("continue where we left off", True),
        ("Where did we get to?", True),
        ("Find where requests get to the cache", False),
        ("Pick up where the other agent stopped, and add tests", True),
        ("Please carry on with the work.", True),
        ("Finish what Codex started", True),
        ("resume yesterday's work", True),
        ("What's left?", True),
        ("What's left to do on this branch?", True),
        ("Claude ran out of tokens. Continue.", True),
        ("finish the remaining todos", True),
        ("go on", True),
        ("The key should go on the Claude settings page", False),
        ("Make the loop continue after an error", False),
        ("Resume uploads where the connection dropped", False),
        ("Finish the handler", False),
    ],
)
def test_a_prompt_asks_to_go_on_only_if_it_means_earlier_work(prompt, goes_on):
    assert resuming.asks_to_go_on(prompt) == goes_on


@pytest.mark.parametrize(
    ("prompt", "asks"),
    [
        ("Write a handoff note", True),
        ("Summarize where we are", True),
        ("Let's stop for today", True),
        ("Leave notes so that someone else can pick it up", True),
        ("Make the handover page load faster", False),
        ("Stop the server when the tests end", False),
    ],
)
def test_a_prompt_asks_for_a_hand_over_only_if_it_means_the_agents_own_work(prompt, asks):
    assert resuming.asks_for_a_hand_over(prompt) == asks
