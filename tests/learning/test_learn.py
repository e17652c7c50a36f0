"""`git mem learn`, against a scripted model."""

import json
import re
from pathlib import Path

import pytest

from git_mem.llm import client
from tests.capture.agent import Agent, flush, memories, no_worker  # noqa: F401
from tests.llm.mock import MockModel, Status, Stopped

CORRECTION = "No, we never mock the database here. Use the real Postgres, please."
TITLE = "Test against the real Postgres, never a mock"


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(client, "sleep", lambda seconds: None)


@pytest.fixture
def model(repo):
    with MockModel({"changes": []}) as mock:
        repo.git("config", "mem.observe", "false")
        yield mock.configure(repo)


def talk(repo, session, prompt=CORRECTION):
    agent = Agent(repo, session)
    agent.turn(prompt, f"The tests of {session} now start a real Postgres.")
    flush(repo)
    return agent


def change(action="add", **fields):
    usual = {"turns": [1], "title": TITLE, "why": "A mock hid a bug.", "when": "always"}
    return {"action": action, "reach": "project"} | usual | fields


def learn(repo, model, *changes):
    model.replies = [{"changes": list(changes)}]
    return repo.json("learn", "--yes")


def lessons(repo, **scope):
    return [memory for memory in memories(repo, **scope) if memory.kind == "lesson"]


def asked(model):
    return json.loads(model.requests[-1]["messages"][-1]["content"].partition("\n\n")[0])


def test_a_lesson_cites_its_turn_and_quotes_the_user_as_they_wrote(repo, model):
    talk(repo, "s1")
    assert model.requests == []
    learn(repo, model, change(user_said="we NEVER mock the database here"))
    (lesson,) = lessons(repo)
    (turn,) = [memory for memory in memories(repo) if memory.turns]
    assert lesson.facts == ("The user: we never mock the database here",)
    assert [each.uid for each in lesson.lesson.citations] == [turn.uid]
    assert TITLE in Agent(repo, "s2").context()


@pytest.mark.parametrize(
    ("given", "is_accepted", "stays"),
    [
        ({"turns": [1]}, False, False),
        ({"turns": [1, 2], "user_said": "we never mock"}, False, False),
        ({"turns": [1, 2], "user_said": "a real database"}, False, True),
        ({"turns": [1]}, True, True),
    ],
)
def test_a_lesson_is_forgotten_with_the_turn_it_came_from(repo, model, given, is_accepted, stays):
    talk(repo, "s1")
    (turn,) = [memory for memory in memories(repo) if memory.turns]
    talk(repo, "s2", "Give the orders a real database")
    (added,) = learn(repo, model, change(**given))["changes"]
    if is_accepted:
        repo.mem("review", "accept", added["id"])
    assert ("was learned from it" in repo.call("forget", "--yes", turn.id).stderr) == stays
    assert (TITLE in repo.mem("export")) == stays


def test_nothing_is_sent_without_a_yes_and_a_dry_run_gives_the_cost(repo, model):
    talk(repo, "s1")
    assert "1 conversation takes 1 request and about" in repo.mem("learn", "--dry-run")
    assert "pass --yes" in repo.call("learn", check=False).stderr
    assert model.requests == []


def test_with_no_provider_it_says_how_to_choose_one(repo):
    assert "mem.provider claude" in repo.refusal("learn", "--yes")


def test_each_turn_is_read_once_even_if_its_memory_grows(repo, model):
    agent = talk(repo, "s1")
    learn(repo, model, change())
    learn(repo, model)
    assert len(model.requests) == 1

    agent.turn("also add a test for it", "Added.")
    flush(repo)
    learn(repo, model)
    ((turn,),) = asked(model)["conversations"]
    assert turn["said"] == [{"user": "also add a test for it"}, {"agent": "Added."}]
    assert [each["title"] for each in asked(model)["lessons"]] == [TITLE]


def test_it_confirms_corrects_and_drops_and_each_run_can_be_undone(repo, model):
    talk(repo, "s1")
    (added,) = learn(repo, model, change(user_said="never mock"))["changes"]
    talk(repo, "s2")
    learn(repo, model, change("confirm", id=added["id"]))
    talk(repo, "s3")
    (corrected,) = learn(repo, model, change("correct", id=added["id"], title="Use 16"))["changes"]
    assert corrected["facts"] == ["The user: never mock"]
    talk(repo, "s4")
    learn(repo, model, change("drop", id=corrected["id"]))
    assert lessons(repo) == []

    for expected in ([("Use 16", 3)], [(TITLE, 2)], [(TITLE, 1)], []):
        repo.mem("learn", "--undo")
        assert [(each.title, each.confirmations) for each in lessons(repo)] == expected
    learn(repo, model)
    assert (len(asked(model)["conversations"]), asked(model)["rejected"]) == (4, [])


@pytest.mark.parametrize("action", ["correct", "drop"])
@pytest.mark.parametrize("whose", ["note", "pinned lesson", "edited lesson"])
def test_what_a_person_keeps_gets_a_doubt_and_no_change(repo, model, action, whose):
    talk(repo, "s1")
    (kept,) = learn(repo, model, change())["changes"]
    if whose == "note":
        kept = repo.json("add", "Mock the database")
    else:
        repo.mem(*(("pin",) if "pinned" in whose else ("edit", "-m", "Mine")), kept["id"])
    before = repo.mem("show", kept["id"])
    talk(repo, "s2")
    changes = learn(repo, model, change(action, id=kept["id"], title="Another"))["changes"]
    assert [each["action"] for each in changes] == ["doubted"]
    assert repo.mem("show", kept["id"]) == before


@pytest.mark.parametrize(
    "false",
    [
        {"user_said": "always mock the database"},
        {"user_said": "now start a real Postgres"},
        {"why": 'The user said "skip the tests".'},
        {"turns": [2]},
        {"turns": []},
        {"action": "confirm", "id": 99},
    ],
)
def test_a_change_that_the_turns_do_not_bear_out_is_sent_back_and_then_left_out(repo, model, false):
    talk(repo, "s1")
    report = learn(repo, model, change(), change(title="False") | false)
    assert ([each.title for each in lessons(repo)], report["refused"]) == ([TITLE], 1)
    assert "in change 2" in model.text(1)


@pytest.mark.parametrize(
    "bad", ["No JSON.", {"lessons": 1}, {"changes": [7]}, Status(500), Stopped("content_filter")]
)
def test_a_bad_reply_loses_nothing(repo, model, bad):
    talk(repo, "s1")
    model.replies = [bad]
    assert "Nothing is lost" in repo.call("learn", "--yes", check=False).stderr
    learn(repo, model, change())
    assert len(lessons(repo)) == 1


def test_a_run_that_stops_keeps_what_it_has_and_the_next_goes_on_from_there(repo, model):
    for number in range(3):
        talk(repo, f"s{number}", f"Case {number}. " + CORRECTION * 20)
    repo.git("config", "mem.llmWindow", "1500")
    model.replies = [{"changes": [change()]}, Status(401)]
    repo.call("learn", "--yes", check=False)
    assert (len(lessons(repo)), repo.json("learn", "--dry-run")["conversations"]) == (1, 2)

    repo.git("config", "mem.dailyTokens", "500")
    assert "daily cap" in repo.call("learn", "--yes", check=False).stderr
    assert len(model.requests) == 2


def test_a_lesson_about_a_branchs_code_waits_for_it_and_the_users_ways_do_not(repo, model):
    repo.git("switch", "-qc", "carts")
    repo.commit("cart.py")
    talk(repo, "s1")
    learn(repo, model, change(), change(title="Carts expire", reach="branch"))
    repo.git("switch", "-q", "main")
    assert [each.title for each in lessons(repo)] == [TITLE]
    repo.squash("carts")
    assert len(lessons(repo)) == 2


def test_a_lesson_stays_here_until_it_is_the_users_and_their_words_stay_for_good(repo, model):
    repo.git("remote", "add", "origin", repo.clone(repo.path.with_suffix(".git"), "--bare").path)
    talk(repo, "s1")
    (added,) = learn(repo, model, change(user_said="we never mock the database here"))["changes"]
    assert added["id"] not in [each["id"] for each in repo.json("sync", "--yes")["outgoing"]]
    repo.mem("pin", added["id"])
    assert [each["id"] for each in repo.json("sync", "--yes")["outgoing"]] == [added["id"]]
    published = repo.git("-C", "../shop.git", "log", "-p", "--glob=refs/git-mem/*")
    assert TITLE in published
    assert "never mock the database" not in published


def test_the_worker_learns_once_a_conversation_ends_or_its_branch_lands(repo, model):
    agent = talk(repo, "s1")
    agent.send("SessionEnd")
    flush(repo)
    assert model.requests == []

    repo.git("config", "mem.learn", "true")
    repo.git("switch", "-qc", "carts")
    repo.commit("cart.py")
    talk(repo, "s2")
    assert model.requests == []
    agent.send("SessionEnd")
    flush(repo)
    assert ["s1" in model.text(), "s2" in model.text()] == [True, False]

    repo.git("switch", "-q", "main")
    repo.squash("carts")
    flush(repo)
    assert "s2" in model.text()
    repo.mem("learn", "--undo")
    flush(repo)
    assert len(model.requests) == 2


def test_the_worker_does_not_pay_again_and_again_for_bad_replies(repo, model):
    repo.git("config", "mem.learn", "true")
    model.replies = ["No JSON."]
    talk(repo, "s1").send("SessionEnd")
    flush(repo), flush(repo)
    assert len(model.requests) == client.ATTEMPTS
    assert "nothing more was learned" in repo.call("hook", "post-commit").stderr


def test_a_lesson_that_was_undone_can_be_learned_again_in_the_same_words(repo, model):
    talk(repo, "s1")
    learn(repo, model, change())
    repo.mem("learn", "--undo")
    learn(repo, model, change(), change())
    assert [each.title for each in lessons(repo)] == [TITLE]


def test_a_lesson_that_the_user_rejected_stays_rejected_when_its_run_is_undone(repo, model):
    talk(repo, "s1")
    (added,) = learn(repo, model, change())["changes"]
    repo.mem("review", "reject", added["id"])
    repo.mem("learn", "--undo")
    learn(repo, model, change())
    assert (asked(model)["rejected"], lessons(repo)) == ([TITLE], [])


def test_other_people_read_a_lesson_only_once_it_is_accepted(repo, model):
    repo.commit("lib/db.py")
    agent = Agent(repo, "s1")
    agent.prompt(CORRECTION)
    agent.edit("lib/db.py")
    agent.stop("Done.")
    flush(repo)
    lesson = change(when="file", files=["lib/db.py"], why="", user_said="we never mock")
    (added,) = learn(repo, model, lesson)["changes"]

    def published():
        repo.mem("init", "--no-history", "--folders=shared")
        repo.mem("folders")
        block = (repo.path / "lib/CLAUDE.md").read_text()
        return [repo.mem("report"), repo.mem("report", "--json"), block]

    assert not any(TITLE in text for text in published())
    repo.mem("review", "accept", added["id"])
    assert all(TITLE in text and "The user" not in text for text in published())


def test_a_report_holds_no_request_and_none_of_claudes_memories(repo):
    folder = Path.home() / ".claude/projects" / re.sub(r"[^a-zA-Z0-9]", "-", str(repo.path))
    (folder / "memory").mkdir(parents=True)
    (folder / "memory/user.md").write_text("---\ndescription: The user is new to zebras\n---\n")
    for name in ("coupon", "voucher"):
        talk(repo, name, f"Add a {name} field").turn("write the zebra tests first", "Wrote them.")
    flush(repo)
    assert {"count", "claude-memory"} <= {memory.source for memory in memories(repo)}
    assert "zebra" not in repo.mem("report")


@pytest.mark.parametrize(
    ("said", "quoted"),
    [
        (CORRECTION, "we never mock the database"),
        ("Please don't mock the database.", "Please don't mock the database"),
        ("No, mock the database.", "mock the database"),
    ],
)
def test_a_quotation_keeps_the_denial_that_it_was_cut_from(repo, model, said, quoted):
    talk(repo, "s1", said)
    (added,) = learn(repo, model, change(user_said="mock the database"))["changes"]
    assert added["facts"] == [f"The user: {quoted}"]


def test_rejecting_a_correction_brings_back_the_lesson_that_it_replaced(repo, model):
    talk(repo, "s1")
    (added,) = learn(repo, model, change())["changes"]
    talk(repo, "s2")
    (corrected,) = learn(repo, model, change("correct", id=added["id"], title="Use 16"))["changes"]
    repo.mem("review", "reject", corrected["id"])
    assert [each.title for each in lessons(repo)] == [TITLE]


def test_a_local_note_is_not_shown_to_the_model(repo, model):
    repo.add("The staging box is behind the office VPN", "--local")
    repo.add("Migrations run twice on staging")
    talk(repo, "s1")
    learn(repo, model)
    assert [note["title"] for note in asked(model)["notes"]] == ["Migrations run twice on staging"]


def test_a_correction_keeps_the_topics_unless_it_gives_new_ones(repo, model):
    talk(repo, "s1")
    (first,) = learn(repo, model, change(topics=["Test database"]))["changes"]
    talk(repo, "s2")
    correction = change("correct", id=first["id"], title="Test against Postgres 16")
    (second,) = learn(repo, model, correction)["changes"]
    assert second["concepts"] == ["test database"]
