"""What was learned on a branch that went nowhere is offered as that, and never adopted."""

import pytest

TASK = "Put an LRU cache in front of prices"
LABEL = "tried on try-lru, not merged"


def learn(shop, *, commit=True):
    shop.git("switch", "-qc", "try-lru")
    if commit:
        shop.commit("app.txt")
    shop.add("An LRU cache for prices serves stale discounts", "-f", "app.txt")
    shop.git("switch", "-q", "main")


def test_an_abandoned_branchs_note_is_offered_by_recall_and_why_but_not_log(shop, agent):
    learn(shop)
    assert agent.prompt(TASK) == ""
    shop.git("branch", "-qD", "try-lru")
    assert f"{LABEL}) An LRU cache" in agent.prompt(TASK)
    assert LABEL in shop.mem("why", "app.txt")
    assert [m["dead_end"] for m in shop.json("why", "app.txt")["memories"]] == [True, True]
    assert not any("LRU" in title for title in shop.titles())


def test_a_branch_that_changed_no_code_is_one_once_nobody_has_it_checked_out(shop, agent):
    learn(shop, commit=False)
    assert LABEL in shop.mem("recall", TASK)
    shop.git("worktree", "add", "-q", shop.path.parent / "back", "try-lru")
    assert agent.prompt(TASK) == ""


@pytest.mark.parametrize("fate", ["pushed", "merged into another", "landed and undone"])
def test_a_deleted_branch_whose_work_lives_on_is_none(shop, agent, fate):
    learn(shop)
    if fate == "pushed":
        shop.git("update-ref", "refs/remotes/origin/try-lru", "try-lru")
    elif fate == "merged into another":
        shop.feature("other").git("merge", "-q", "try-lru")
    else:
        shop.squash("try-lru")
        shop.mem("adopt", "--undo")
    shop.git("branch", "-qD", "try-lru")
    assert agent.prompt(TASK) == ""


def test_a_note_that_landed_is_not_called_one(shop, agent):
    learn(shop)
    shop.squash("try-lru")
    shop.git("branch", "-qD", "try-lru")
    assert "(today) An LRU cache" in agent.prompt(TASK)
