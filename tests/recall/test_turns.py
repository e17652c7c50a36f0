"""A captured turn may be pages long, so it is matched and quoted by its passages."""

import pytest

FILLER = "The module was tidied along the way, and its helpers were given plainer names. "
CAUSE = "The webhook signature check failed because the proxy rewrites the body."
REMEDY = "The raw bytes are now saved before parsing."
QUESTION = "webhook signature mismatch behind the proxy"


@pytest.fixture
def turn(shop):
    def load(narrative, *said, title="Tidied the payments module"):
        record = {
            "key": "turn:1",
            "source": "claude",
            "title": title,
            "files_modified": ["web/main.ts"],
        }
        shop.load(record | {"narrative": narrative, "subtitle": "\n".join(said)})

    return load


def test_the_passage_that_matches_is_quoted_with_what_follows_it(turn, agent):
    turn(f"{FILLER * 40}{CAUSE} {REMEDY} {FILLER * 40}")
    told = agent.prompt(QUESTION)
    assert f"{CAUSE} {REMEDY}" in told
    assert len(told) < 1300


def test_words_that_are_pages_apart_make_no_match(turn, agent):
    turn(f"A webhook. {FILLER * 30}A signature. {FILLER * 30}A proxy.")
    assert agent.prompt(QUESTION) == ""


def test_two_words_are_not_enough_beside_one_that_the_project_never_used(turn, agent):
    turn("The history page can recommend good products.")
    assert agent.prompt("recommend a good book on history") == ""
    assert "history page" in agent.prompt("recommend by history")


def test_offers_receipts_and_markup_are_left_out_and_a_list_reads_as_sentences(turn, agent):
    turn(
        f"Done!\n\n## Webhook signature\n\nHere's a summary of the changes:\n\n{CAUSE}\n\n"
        "It now:\n1. **saves** the raw bytes\n2. parses them afterwards\n\n"
        "Run this:\n```\nmake\n```\nAll 14 tests pass.\n\n"
        "If you want, I can check the proxy too. Want me to commit?"
    )
    row = agent.prompt(QUESTION).split("\n")[3]
    steps = "1. saves the raw bytes. 2. parses them afterwards."
    assert row.endswith(f"The agent: {CAUSE} It now: {steps} Run this: `make`.")


def test_two_words_may_be_an_answer(turn, agent):
    turn(f"Good catch. Got it. {CAUSE} Never reparse.")
    assert f"The agent: {CAUSE} Never reparse.\n" in agent.prompt(QUESTION)


def test_a_condition_for_passing_is_no_receipt(turn, agent):
    turn(f"{CAUSE} The tests pass only with TZ=UTC.")
    assert "only with TZ=UTC" in agent.prompt(QUESTION)


def test_a_sentence_comes_with_the_one_that_it_refers_to(turn, agent):
    turn(f"{FILLER * 20}A cache was tried. It broke the webhook signature behind the proxy.")
    assert "A cache was tried. It broke" in agent.prompt(QUESTION)


def test_the_users_words_come_before_the_answer(turn, agent):
    objection = "we should never log the webhook signature"
    turn(CAUSE, "Look into the webhook failures of last week", objection)
    told = agent.prompt(QUESTION)
    assert told.index("last week") < told.index(objection) < told.index(CAUSE)


def test_the_reasons_for_a_plan_are_quoted_and_its_steps_are_not(turn, agent):
    plan = f"Implement the following plan: # Fix webhooks ## Context {CAUSE} ## Steps {FILLER * 20}"
    turn(REMEDY, plan)
    told = agent.prompt(QUESTION)
    assert f"The agent: {REMEDY} {CAUSE}\n" in told
    assert "tidied along" not in told


def test_a_power_is_not_taken_for_bold_type(turn, agent):
    turn(f"{CAUSE} The **limit** is 1024**2 bytes.")
    assert "The limit is 1024**2 bytes." in agent.prompt(QUESTION)
