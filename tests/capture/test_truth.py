"""A memory states nothing that did not happen."""

import time

import pytest

from git_mem.capture import wording
from git_mem.capture.in_hook import shell, tool_use
from tests.capture import talk
from tests.capture.agent import Agent, flush, memories
from tests.capture.talk import said, user

LOGGED = "error: gateway unreachable\nERROR 3 failed attempts\nFAILED to connect\n"


@pytest.mark.parametrize(
    ("command", "response", "failed"),
    [
        ("npm test", {"stdout": LOGGED}, False),
        ("npm test | tail", {"stdout": f"{LOGGED} 212 pass\n 0 fail"}, False),
        ("npm test", f"{LOGGED}12 passed in 1.2s", False),
        ("go test ./...", "panic: recovered\nok  \tshop\t0.1s", False),
        ("npm test", f"Exit code: 0\n{LOGGED}", False),
        ("npm test", "Exit code: 1\n12 passed", True),
        ("npm test || true", {"stdout": " 211 pass\n 1 fail"}, True),
        ("pytest | tail", {"stdout": "=== 2 failed, 10 passed in 1s ==="}, True),
        ("go test ./... | tail", {"stdout": "ok  \ta\t0.1s\nFAIL\tb\t0.2s"}, True),
        ("go vet | head", {"stdout": "a.go:3:1: undefined: tax"}, True),
        ("python a.py", "Traceback (most recent call last):\nKeyError: 1", True),
    ],
)
def test_a_run_failed_if_its_status_or_its_summary_says_so(command, response, failed):
    payload = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_response": response}
    assert tool_use.read(payload, failed=False).failed == failed


@pytest.mark.parametrize(
    "command",
    [
        "chmod +x test.sh",
        "pip install pytest",
        "which pytest",
        "test -f a.txt",
        "python tests/make_data/seed.py",
        "curl localhost/check",
        "git commit -m 'Lint; test it'",
        "ruff --version",
    ],
)
def test_naming_a_check_is_not_running_one(command):
    assert not shell.is_check(command)
    assert shell.is_check(f"{command} && ./test.sh")


def really_edit(agent, old, new):
    file = agent.repo.path / "tax.txt"
    file.write_text(file.read_text().replace(old, new))
    agent.edit("tax.txt", old, new)


UNDOINGS = {
    "checkout": lambda agent: agent.run("git checkout -q tax.txt"),
    "restore": lambda agent: agent.run("git restore ."),
    "reset": lambda agent: agent.run("git reset -q --hard"),
    "sed": lambda agent: agent.run("sed -i s/seven/7/ tax.txt"),
    "edit": lambda agent: really_edit(agent, "seven", "7"),
}


@pytest.mark.parametrize("how", UNDOINGS)
@pytest.mark.parametrize("in_a_later_turn", [False, True])
def test_an_edit_that_was_undone_was_not_made(repo, agent, how, in_a_later_turn):
    repo.commit("tax.txt", "7\n")
    agent.prompt("Make the parser faster")
    really_edit(agent, "7", "seven")
    if in_a_later_turn:
        agent.stop("Inlined the parser's slow path.")
        agent.prompt("That breaks quoted input")
    UNDOINGS[how](agent)
    agent.stop("The parser's slow path has to stay.")
    flush(repo)

    (memory,) = memories(repo)
    assert (memory.type, memory.files_modified) == ("discovery", ())
    assert memory.facts == ("Edited, and then put back as before: tax.txt",)
    assert not memory.title.startswith("Inlined")
    assert memories(repo, "summary")[0].completed == ""


def test_work_that_the_user_committed_is_not_undone_by_a_later_reset(repo, agent):
    repo.commit("tax.txt", "7\n")
    agent.prompt("Make the parser faster")
    really_edit(agent, "7", "seven")
    agent.stop("Inlined the parser's slow path.")
    repo.git("commit", "-qam", "Inline it")
    agent.prompt("Start again from a clean tree")
    agent.run("git reset -q --hard")
    agent.stop("Done.")
    flush(repo)

    assert memories(repo)[0].files_modified == ("tax.txt",)


def test_a_transcript_tells_of_undoing_without_git(repo):
    steps = [*talk.edit(repo), *talk.run("git checkout -- app.txt"), *talk.edit(repo, "2", "two")]
    talk.load(repo, [user("Spell it"), *steps, *talk.edit(repo, "two", "TWO"), said("Done.")])

    assert memories(repo)[0].facts == ("app.txt: `2` became `TWO`.",)


@pytest.mark.parametrize("command", ["pytest --version; true", "sh -c true"])
@pytest.mark.parametrize("is_filed_first", [False, True])
def test_a_neighbours_edit_and_commit_are_not_this_conversations(
    repo, agent, command, is_filed_first
):
    neighbour = Agent(repo, "other")
    agent.prompt("Add the letter a")
    neighbour.prompt("Add the letters b and c")
    neighbour.run("echo c > c.txt; git add c.txt; git commit -qm 'Add the letter c'")
    repo.write("b.txt", "b")
    neighbour.edit("b.txt")
    neighbour.stop("Done.")
    if is_filed_first:
        flush(repo)
    agent.tool("Bash", {"stdout": ""}, command=command)
    agent.run("echo a > a.txt; git add a.txt; git commit -qm 'Add the letter a'")
    agent.stop("Done.")
    flush(repo)

    (own,) = [memory for memory in memories(repo) if memory.session == "s1"]
    assert (own.files_modified, own.facts) == (("a.txt",), ("Committed: Add the letter a",))


def test_a_file_saved_while_only_checks_ran_is_not_the_agents(repo, agent):
    agent.prompt("Does the cart still round down?")
    time.sleep(0.02)
    repo.write("mine.txt", "the user's own draft")
    agent.tool("Bash", {"stdout": "12 passed"}, command="pytest")
    agent.stop("The cart rounds each line down.")
    flush(repo)

    assert memories(repo)[0].files_modified == ()


@pytest.mark.parametrize(
    ("closing", "is_one"),
    [
        ("We decided on SQLite.", True),
        ("Decision: keep the lock.", True),
        ("The routing decision in the log is unrelated.", False),
        ("The planner chose the slow index.", False),
        ("If we go with Redis, it needs a server.", False),
    ],
)
def test_a_decision_is_something_that_was_decided(closing, is_one):
    assert wording.is_decision(closing) == is_one
