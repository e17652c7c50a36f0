"""`git mem review`."""

import json

import pytest

from git_mem.frozen import replace
from git_mem.lesson import Lesson
from git_mem.model import REQUEST, Draft
from git_mem.store import writing
from tests.capture.agent import Agent, flush, workspace
from tests.review.teaching import SAID, TITLE
from tests.sandbox import sql
from tests.terminal import converse

YARN, PNPM = "Use yarn to install packages", "Use pnpm to install packages"


def waiting(repo):
    return [(i["kind"], *(m["title"] for m in i["memories"])) for i in repo.json("review")]


def settle(repo, answer):
    (item,) = repo.json("review")
    return repo.json("review", answer, item["id"])[0]["memories"]


def rewrite(repo, first):
    repo.commit("app.txt", "".join(f"row {n}\n" for n in range(first, first + 40)), "Renumber")


def test_a_new_lesson_waits_with_its_source_until_it_is_accepted(repo, teacher):
    teacher.lesson()
    (item,) = repo.json("review")
    assert (item["kind"], [source["said"] for source in item["sources"]]) == ("lesson", [SAID])
    assert "1 item waiting" in repo.mem("status") and repo.json("status")["to_review"] == 1
    listed = " ".join(repo.mem("review").split())
    assert SAID in listed and f"accept|pin|reject {item['id']}" in listed
    (lesson,) = settle(repo, "accept")
    assert lesson["lesson"]["accepted"] and not lesson["pinned"]
    assert waiting(repo) == [] and "review" not in repo.mem("status").split("Search:")[1]


def test_a_rejected_lesson_is_archived_and_no_longer_told(repo, teacher):
    lesson = teacher.lesson()
    assert "archive --undo" in repo.mem("review", "reject", lesson["ref"])
    assert waiting(repo) == [] and TITLE not in Agent(repo, "next").context()


def test_a_lesson_of_an_unmerged_branch_is_reviewed_from_any_worktree(repo, teacher):
    teacher.repo = repo.feature("coupons")
    teacher.lesson(when="topic", reach="branch")
    assert waiting(repo) == [("lesson", TITLE)] and "on the branch coupons" in repo.mem("review")


def test_a_repeated_request_becomes_the_users_rule_and_stays_settled_if_unpinned(repo):
    here = workspace(repo)
    request = replace(Draft(title="Make meaningful commits", kind=REQUEST), lesson=Lesson())
    with here.store.transaction():
        writing.add(here.store, request, here.place("main"))
    assert waiting(repo) == [("request", "Make meaningful commits")]
    (pinned,) = settle(repo, "pin")
    assert pinned["pinned_here"]
    repo.mem("pin", "--undo", pinned["id"])
    assert waiting(repo) == []


def test_a_doubt_is_settled_until_another_conversation_raises_it(repo, teacher):
    note = repo.add("Tests fake the database", "--pin")
    teacher.doubt(note, "The user now wants Postgres.")
    assert "wants Postgres" in repo.json("review")[0]["reason"]
    assert settle(repo, "keep")[0]["pinned_here"] and waiting(repo) == []
    teacher.doubt(note, "The user now wants Postgres.", "Again: start a real Postgres for tests.")
    assert settle(repo, "archive")[0]["archived_at"] and waiting(repo) == []


@pytest.mark.parametrize(("answer", "kept"), [("first", YARN), ("second", PNPM)])
def test_the_loser_of_a_contradiction_is_archived(repo, answer, kept):
    repo.add(YARN, "--pin")
    repo.add(PNPM)
    assert waiting(repo) == [("contradiction", YARN, PNPM)]
    settle(repo, answer)
    assert repo.titles("--no-commits") == [kept] and waiting(repo) == []


def test_a_pair_that_both_hold_returns_only_when_one_is_reworded(repo):
    yarn, _ = repo.add(YARN), repo.add(PNPM)
    settle(repo, "both")
    repo.mem("pin", yarn["id"])
    assert waiting(repo) == []
    repo.mem("edit", yarn["id"], "--title", "Use bun to install packages")
    settle(repo, "both")
    repo.mem("forget", "--yes", yarn["id"])
    assert sql("SELECT * FROM settled_items") == []


def test_notes_that_no_agent_is_told_together_are_no_pair(repo):
    repo.feature("one").add(YARN)
    repo.feature("two").add(PNPM)
    assert waiting(repo) == []


def test_a_pin_or_decision_whose_code_changed_is_settled_until_it_changes_again(repo):
    pin = repo.add("Line seven must stay a number", "-f", "app.txt", "--pin")
    decision = repo.add("One value goes on each line", "-f", "app.txt", "-t", "decision")
    repo.add("The list has forty lines", "-f", "app.txt")
    assert waiting(repo) == []
    rewrite(repo, 100)
    assert waiting(repo) == [("changed", pin["title"]), ("changed", decision["title"])]
    repo.mem("review", "archive", decision["id"])
    settle(repo, "keep")
    repo.commit("other.txt")
    assert waiting(repo) == [] and not repo.json("show", pin["id"])[0]["stale"]
    rewrite(repo, 500)
    assert waiting(repo) == [("changed", pin["title"])]


def test_a_pin_that_outlives_its_file_stays_settled(repo):
    repo.add("Never bring back the list", "-f", "app.txt", "--pin")
    repo.git("rm", "-q", "app.txt")
    repo.commit("other.txt")
    settle(repo, "keep")
    repo.commit("other.txt")
    repo.init()
    assert waiting(repo) == []


def test_what_changed_after_it_was_read_is_not_settled_nor_is_the_rest(repo, teacher):
    first, _ = teacher.lesson(), teacher.lesson("Run the linter", "And run the linter, please.")
    ids = [item["id"] for item in repo.json("review")]
    repo.mem("edit", first["id"], "--title", "Push to main")
    assert "may have changed" in repo.refusal("review", "accept", *reversed(ids))
    assert "choose from accept, pin, reject" in repo.refusal("review", "both", ids[1])
    assert "name the items" in repo.refusal("review", "accept")
    assert len(waiting(repo)) == 2


def test_an_agent_may_look_but_not_answer_even_on_a_terminal(repo, teacher):
    lesson = teacher.lesson()
    agent = {"CODEX_THREAD_ID": "1"}
    for answer in ("accept", "pin", "reject"):
        assert "only the user" in repo.refusal("review", answer, lesson["id"], env=agent)
    assert "Skip" not in converse(repo, ["review"], env=agent)
    repo.mem("pin", lesson["id"], env=agent)
    repo.mem("promote", lesson["id"], env=agent)
    assert waiting(repo) == [("lesson", TITLE)]


def test_on_a_terminal_one_key_settles_each_and_what_it_makes_moot_is_not_asked(repo, teacher):
    repo.add(YARN, "--pin")
    teacher.lesson(PNPM, "Install the packages with pnpm, as the lock file says.")
    teacher.lesson("Skip \x1b[2J this", "Leave the banner for later, it is not urgent.")
    teacher.lesson()
    keys = [("Both hold", "1"), ("Reject", "s"), ("Reject", "a")]
    screen = converse(repo, ["review"], *keys)
    assert "1 of 4" in screen and "3 of 3" in screen and screen.endswith("1 item left.\n")
    assert "\x1b" not in screen and len(waiting(repo)) == 1
    assert converse(repo, ["review"], ("Quit", "q")).endswith("1 item left.\n")


def test_a_stated_rule_and_a_note_that_contradict_are_a_pair(repo):
    agent = Agent(repo)
    agent.prompt("From now on use yarn to install packages.")
    agent.stop("Understood.")
    flush(repo)
    repo.mem("import", "-", stdin=json.dumps({"title": PNPM, "type": "decision"}))
    assert [each["kind"] for each in repo.json("review")] == ["contradiction"]
