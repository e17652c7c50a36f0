"""What the user asks for in conversation after conversation."""

import pytest

from git_mem.api.edit import edit
from git_mem.english import asks
from git_mem.model import REQUEST
from git_mem.view import View
from tests.capture.agent import Agent, flush, memories, on_disk

WISH = "can you do meaningful commits?"


def converse(repo, thing, *later):
    agent = Agent(repo, thing)
    agent.turn(f"Add a {thing} field to the order form", f"Added the {thing} field.")
    for prompt in later:
        agent.turn(prompt, f"The {thing} field is ready for its next step.")
    flush(repo)


def requests(repo):
    return [memory for memory in memories(repo) if memory.kind == REQUEST]


def counted(repo):
    return [(memory.title.partition(": ")[2], memory.confirmations) for memory in requests(repo)]


def turn_that_said(repo, words):
    return next(m for m in memories(repo) if m.kind == "turn" and words in m.subtitle)


def test_a_wish_is_told_once_a_second_conversation_repeats_it_in_any_words(repo):
    converse(repo, "coupon", WISH, WISH)
    assert counted(repo) == []
    converse(repo, "voucher", "ok, make a meaningful commit and push")
    converse(repo, "refund", "yes, do meaningful commits")

    assert counted(repo) == [("do meaningful commits", 3)]
    assert 'The user: "do meaningful commits" (in 3 conversations)' in Agent(repo, "n").context()
    assert "git-mem-rules" not in repo.mem("context")


def test_a_choice_that_is_turned_round_is_no_repeat_of_it(repo):
    converse(repo, "coupon", "use tabs not spaces")
    converse(repo, "voucher", "use tabs not spaces")
    assert counted(repo) == [("use tabs not spaces", 2)]
    converse(repo, "refund", "use spaces not tabs")
    assert counted(repo) == []
    converse(repo, "gift", "use spaces not tabs")
    assert counted(repo) == [("use spaces not tabs", 2)]


@pytest.mark.parametrize(
    "said",
    [
        "yes, let's do this",
        "commit and push please",
        "can you review the changes in this branch and open a PR?",
        "why is the linter so slow?",
        "the login page is blank",
        "ja bitte",
        "/simplify",
        "makes sense",
        "nice work",
        "still broken. same error. try again",
        "tests pass now",
        "git rebase origin/main",
        "npm run build:prod",
        "I ran these\npip install -e .\npytest tests/unit -x",
        "this fails for me\n\ndocker compose up --build",
        "Look at this:\n```\nalways upload the keys\n```",
    ],
)
def test_errands_questions_remarks_and_pastes_are_no_wishes(repo, said):
    for thing in ("coupon", "voucher", "refund"):
        converse(repo, thing, said)
    assert counted(repo) == []


def test_the_task_that_opens_conversations_is_no_wish_but_what_goes_with_it_is(repo):
    for session in ("a", "b"):
        Agent(repo, session).turn("Speed up the importer, and write the tests first", "It is fast.")
    flush(repo)
    assert counted(repo) == [("write the tests first", 2)]


def test_a_long_prompt_that_is_copied_to_another_agent_is_one_task_however_it_is_spaced(repo):
    task = "Speed up the importer of the nightly feed for large shops.{}Write the tests first."
    for session, gap in (("a", "\n"), ("b", "\n  ")):
        Agent(repo, session).turn(task.format(gap), "It is fast.")
    flush(repo)
    assert counted(repo) == []


def test_a_wish_in_another_language_takes_three_conversations(repo):
    for thing in ("coupon", "voucher", "refund"):
        assert counted(repo) == []
        converse(repo, thing, "Schreibe kurze Beschreibungen dazu")
    assert counted(repo) == [("Schreibe kurze Beschreibungen dazu", 3)]


def test_asking_for_the_opposite_starts_the_count_again(repo):
    converse(repo, "coupon", "update the changelog")
    converse(repo, "voucher", "update the changelog")
    converse(repo, "refund", "don't update the changelog")
    assert counted(repo) == []


def test_a_wish_keeps_the_words_that_say_when_it_holds():
    (ask,) = asks.of("Before you commit, please run the linter")
    assert ask.said == "Before you commit, please run the linter"


@pytest.mark.parametrize(
    "said",
    [
        "Only when I say so, delete the old tables",
        "delete the old tables, but only when I say so",
        "skip the slow tests, unless the schema changed",
        "Don't reformat files and add docstrings",
        "use pnpm, not npm",
        "always pass --locked",
        "build with --locked",
    ],
)
def test_a_wish_is_not_cut_from_the_words_that_limit_it(repo, said):
    for thing in ("coupon", "voucher"):
        converse(repo, thing, said)
    assert counted(repo) == [(said, 2)]


def test_a_wish_from_any_branch_holds_on_all(repo):
    repo.git("switch", "-qc", "topic")
    converse(repo, "coupon", WISH)
    converse(repo, "voucher", WISH)
    repo.git("switch", "-q", "main")
    assert counted(repo) == [("do meaningful commits", 2)]


@pytest.mark.parametrize("command", [("archive",), ("forget", "--yes")])
def test_one_that_the_user_put_away_does_not_come_back(repo, command):
    converse(repo, "coupon", "give me a short PR description")
    converse(repo, "voucher", "give me a short PR description")
    repo.mem(command[0], requests(repo)[0].id, *command[1:])
    for thing in ("refund", "basket", "invoice"):
        converse(repo, thing, "write a super short PR description")
    assert counted(repo) == []


def test_archiving_or_editing_its_turns_changes_it(repo):
    converse(repo, "coupon", WISH)
    converse(repo, "voucher", "make meaningful commits")
    converse(repo, "refund", WISH)
    turn = turn_that_said(repo, "make meaningful")

    edit(View.open(str(repo.path)), turn.id, {"subtitle": "Carry on"})
    assert counted(repo) == [("do meaningful commits", 2)]
    assert "make meaningful" not in requests(repo)[0].body
    other = turn_that_said(repo, WISH)
    repo.mem("archive", other.id)
    assert counted(repo) == []
    repo.mem("archive", "--undo", other.id)
    assert counted(repo) == [("do meaningful commits", 2)]


def test_forgetting_a_turn_takes_its_words_out_of_the_request_and_off_the_disk(repo):
    converse(repo, "coupon", WISH)
    converse(repo, "voucher", WISH)
    converse(repo, "refund", "do meaningful commits for Zanzibar")
    assert "Zanzibar" in requests(repo)[0].body

    said = repo.mem("forget", turn_that_said(repo, "Zanzibar").id, "--yes")

    assert counted(repo) == [("do meaningful commits", 2)]
    assert on_disk(repo, "anzibar") == []
    assert "learned from" not in said


def test_a_promoted_request_is_written_as_what_was_asked_and_not_told_again(repo):
    converse(repo, "coupon", WISH)
    converse(repo, "voucher", WISH)
    repo.mem("promote", requests(repo)[0].id)
    assert "- Do meaningful commits." in (repo.path / "AGENTS.md").read_text()
    assert "meaningful commits" not in Agent(repo, "next", "codex").context()


def test_a_pinned_request_keeps_its_words_and_goes_on_being_counted(repo):
    converse(repo, "coupon", WISH)
    converse(repo, "voucher", WISH)
    repo.mem("pin", requests(repo)[0].id)
    converse(repo, "refund", "make meaningful commits")
    (request,) = requests(repo)
    assert (request.pinned_here, request.confirmations) == (True, 3)
