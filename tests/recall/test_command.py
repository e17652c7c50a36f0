"""`git mem recall`, and what `status` says of recall."""

import pytest

from git_mem.text import tokens
from tests.sandbox import Repo

TASK = "Write a migration that adds a column to the orders table"


def test_it_prints_what_an_agent_is_given_and_why(shop, agent):
    shown = shop.mem("recall", TASK)
    assert shown.startswith(agent.prompt(TASK) + "\n")
    assert "was chosen because it shares " in shown
    assert shop.mem("recall", "yes") == "Nothing would be recalled."


def test_a_file_is_read_and_its_lines_are_edited(shop):
    shop.commit("db/migrate.py", "def up(): ...\nlock()\n", "Take the lock first")
    inside = Repo(shop.path / "db")
    assert [m["moment"] for m in inside.json("recall", "-f", "migrate.py")["memories"]] == ["read"]
    best = inside.json("recall", "-f", "migrate.py:2")["memories"][0]
    assert (best["title"], best["moment"]) == ("Take the lock first", "edit")
    assert best["reason"] == "it is behind the edited lines"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "give a prompt, a file, or both"),
        (["-f", "nowhere.py"], "nowhere.py is not a file"),
        (["-f", "app.txt:99"], "has no line 99"),
        (["-f", "../x"], "outside the repository"),
    ],
)
def test_bad_input_names_its_cause(shop, arguments, cause):
    assert cause in shop.refusal("recall", *arguments)


def test_status_counts_the_weeks_recalls_and_those_then_opened(shop, agent):
    ref = shop.json("search", "nullable")[0]["ref"]
    shop.mem("recall", TASK)
    assert "Recall" not in shop.mem("status")
    cost = tokens(agent.read())
    assert shop.json("status")["recall"] == {
        "days": 7,
        "recalls": 1,
        "tokens": cost,
        "opened": 0,
        "timed_out": 0,
    }
    shop.mem("show", ref)
    assert f"1 memory in the last week, in {cost} tokens; 1 then opened" in shop.mem("status")
