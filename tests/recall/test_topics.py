"""A lesson comes when a prompt names one of its topics, and a busy file does not bring them all."""

import pytest

from git_mem.recall.topics import Mentions
from tests.capture.agent import flush
from tests.learning.test_learn import change, learn, model, no_pauses, talk  # noqa: F401
from tests.recall.conftest import Listener

REPLYING = "Leave it to the user to answer a person who reviews"


@pytest.mark.parametrize(
    ("prompt", "is_named"),
    [
        ("see the comments that I got in review", True),
        ("Reviewing is done. Now delete the comment in app.py", False),
        ("review this\ncomment: none", False),
        ("preview the comment", False),
    ],
)
def test_a_topic_is_named_by_one_sentence_with_all_its_words(prompt, is_named):
    assert Mentions([prompt]).name(["review comment", "--"]) == is_named


@pytest.mark.parametrize(("topics", "is_told"), [(["pr comment"], True), ([], False)])
def test_a_lesson_comes_at_its_topic_though_it_shares_no_rare_word(shop, model, topics, is_told):  # noqa: F811
    talk(shop, "past")
    learn(shop, model, change(title=REPLYING, when="topic", topics=topics))
    told = Listener(shop, "next").prompt("Rename the walrus decoder as the comment on my PR asks")
    assert (REPLYING in told) == is_told


def test_a_way_of_working_that_the_start_listed_is_not_told_again(shop, model):  # noqa: F811
    talk(shop, "past")
    learn(shop, model, change(title=REPLYING, topics=["walrus comment"]))
    prompt = "Deal with the comment on the walrus"
    assert REPLYING in Listener(shop, "unbriefed").prompt(prompt)
    agent = Listener(shop, "next")
    assert REPLYING in agent.start()
    assert REPLYING not in agent.prompt(prompt)


@pytest.mark.parametrize(
    ("subjects", "told"),
    [(["walrus", "seal"], ["walrus", "seal"]), (["walrus", "seal", "otter"], [])],
)
def test_only_a_file_with_few_lessons_brings_them_whatever_the_task(shop, model, subjects, told):  # noqa: F811
    past = Listener(shop, "past")
    past.prompt("Feed the animals")
    past.read("app.txt")
    past.stop("Each animal has a feeding rule of its own, because of the keeper's rota.")
    flush(shop)
    about_the_file = {"when": "file", "files": ["app.txt"]}
    learn(shop, model, *(change(title=f"Feed each {s}", **about_the_file) for s in subjects))
    agent = Listener(shop, "next")
    agent.prompt("Translate the invoice")
    text = agent.read("app.txt")
    assert [subject for subject in subjects if subject in text] == told
