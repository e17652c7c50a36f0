"""A command passed, failed, or came out in a way that is not known."""

import pytest

from git_mem import clients
from git_mem.capture.in_hook import intake
from git_mem.capture.in_hook.outcomes import FAILED, NOT_KNOWN, PASSED, UNFINISHED
from tests.capture import talk
from tests.capture.agent import Agent, flush, memories
from tests.capture.talk import call, notice, result, said, user

LEFT = {"stdout": "ok  \tshop/a\t0.1s", "backgroundTaskId": "b1", "timedOutAfterMs": 1000}
ERROR = "Exit code 2\nImportError: libpelican.so is missing from the wheel"


def outcome(client, command, **fields):
    event = {"hook_event_name": "PostToolUse", "tool_name": "Bash", **fields}
    event["tool_input"] = {"command": command}
    return intake.step_of(clients.named(client).translate(event)).outcome


def copilot(text):
    return {"tool_result": {"text_result_for_llm": text}}


def gemini(text):
    return {"tool_response": {"llmContent": f"<untrusted_context>\n{text}\n</untrusted_context>"}}


@pytest.mark.parametrize(
    ("client", "fields", "expected"),
    [
        ("claude", {"tool_response": {"stdout": "", "interrupted": False}}, PASSED),
        ("claude", {"tool_response": LEFT}, UNFINISHED),
        ("claude", {"tool_response": {"stdout": "", "interrupted": True}}, UNFINISHED),
        ("claude", {"tool_response": {"stdout": "", "parkedAs": "p1"}}, NOT_KNOWN),
        ("claude", {"tool_response": {"stdout": "3 passed", "aNewHint": "x"}}, PASSED),
        ("claude", {"tool_response": {"stdout": "3 passed", "exit_code": 2}}, FAILED),
        ("claude", {"tool_response": {"stdout": "3 passed", "status": "running"}}, UNFINISHED),
        ("claude", {"tool_response": {"stdout": "3 passed", "signal": "SIGKILL"}}, UNFINISHED),
        ("claude", {"tool_response": {"stdout": "Command timed out after 2m"}}, UNFINISHED),
        ("claude", {"tool_response": {"stdout": "ok\nprocess 7 terminated"}}, PASSED),
        ("codex", {"tool_response": "!!! KeyboardInterrupt !!!\n3 passed in 1s"}, NOT_KNOWN),
        ("claude", {}, NOT_KNOWN),
        ("codex", {"tool_response": "app.txt is not formatted"}, NOT_KNOWN),
        ("codex", {"tool_response": "12 passed in 1s"}, PASSED),
        ("codex", {"tool_response": "PASS a.test.js\nKilled"}, NOT_KNOWN),
        ("codex", {"tool_response": "Process running with session ID 7\nok  \ta"}, UNFINISHED),
        ("gemini", gemini("Output: (empty)\nProcess Group PGID: 7"), PASSED),
        ("gemini", gemini("Output: ok  \ta\nSignal: 9"), UNFINISHED),
        ("gemini", gemini("Command moved to background (PID: 7)."), UNFINISHED),
        ("gemini", gemini("Command was automatically cancelled. Output:\nok  \ta"), UNFINISHED),
        ("opencode", {"output": "", "exit": 0}, PASSED),
        ("opencode", {"output": "ok  \ta", "exit": None}, UNFINISHED),
        ("copilot", copilot("<shellId: 0 completed with exit code 0>"), PASSED),
        ("copilot", copilot("ok  \ta\n<command with shellId: 0 is still running>"), UNFINISHED),
        ("copilot", {"tool_response": "Command is running in terminal with ID=7"}, UNFINISHED),
        ("copilot", {"tool_response": "no\nCommand exited with code 1"}, FAILED),
        ("cursor", {"tool_output": '{"output": "", "exitCode": 0}'}, PASSED),
        ("cursor", {"tool_output": '{"output": "started"}'}, NOT_KNOWN),
    ],
)
def test_a_pass_needs_a_status_or_a_summary(client, fields, expected):
    assert outcome(client, "make test", **fields) == expected


@pytest.mark.parametrize(
    ("command", "output", "expected"),
    [
        ("cd app; make test 2>&1", "", PASSED),
        ("cd app\nmake test", "", PASSED),
        ("set -o pipefail; make test | tail", "", PASSED),
        ("make test && git status | head", "", PASSED),
        ("make test | tail", "12 passed", PASSED),
        ("go build ./... 2>&1 | head", "", PASSED),
        ('make test; echo "exit $?"', "exit 0", PASSED),
        ('make test; echo "exit $?"', "exit 2", FAILED),
        ("make test | tail", "something", NOT_KNOWN),
        ("make test | tail", "0 passed", NOT_KNOWN),
        ("make test || true", "", NOT_KNOWN),
        ("pnpm test 2>/dev/null || npm test", "Tests: 4 passed, 4 total", NOT_KNOWN),
        ("[ -f done ] || make test", "", NOT_KNOWN),
        ("cd api || exit 1; make test", "4 passed in 1s", PASSED),
        ("bash -c 'make test || true'", "", NOT_KNOWN),
        ("bash -lc 'cd app; make test'", "", PASSED),
        ("sh -c 'make test &'", "", NOT_KNOWN),
        ("! make test", "", NOT_KNOWN),
        ("setsid -f make test", "", NOT_KNOWN),
        ("docker run -d shop make test", "", NOT_KNOWN),
        ("docker run shop make test", "", PASSED),
        ("make -n test", "", NOT_KNOWN),
        ("pytest --collect-only", "", NOT_KNOWN),
        ("pytest -n 2", "", PASSED),
        ("make test &", "", NOT_KNOWN),
        ("make test; echo OK", "OK", NOT_KNOWN),
        ("make lint | tail; make test | tail", "12 passed", NOT_KNOWN),
        ("go test ./... | head -1", "ok  \ta", NOT_KNOWN),
        ("go test ./... | grep ok", "ok  \ta", NOT_KNOWN),
    ],
)
def test_a_status_counts_only_if_it_is_the_checks_own(command, output, expected):
    assert outcome("claude", command, tool_response={"stdout": output}) == expected


def ended(status):
    summary = f'Background command "make test" ended with exit code {status}'
    told = f"<task-id>b1</task-id>\n<summary>{summary}</summary>"
    return f"<task-notification>\n{told}\n</task-notification>"


def fail(agent):
    given = {"tool_name": "Bash", "tool_input": {"command": "make test"}}
    return str(agent.send("PostToolUseFailure", error=ERROR, **given))


def facts(repo):
    return [fact for memory in memories(repo) for fact in memory.facts if "make test" in fact]


@pytest.mark.parametrize("in_a_later_turn", [False, True])
@pytest.mark.parametrize(
    ("status", "ending"), [(None, "is not known."), (0, "then passed."), (2, "failed.")]
)
def test_a_remedy_waits_for_the_outcome(repo, agent, in_a_later_turn, status, ending):
    agent.prompt("Get the tests of the cart to run")
    fail(agent)
    agent.tool("Bash", {"stdout": ""}, command="rm -rf .venv")
    agent.tool("Bash", LEFT, command="make test")
    agent.edit("later.txt")
    if in_a_later_turn:
        agent.stop("The tests are running.")
        flush(repo)
    if status is not None:
        agent.prompt(ended(status))
    agent.stop("That is all.")
    flush(repo)

    (fact,) = facts(repo)
    assert fact.endswith(ending)
    told = fail(Agent(repo, "s2"))
    assert ("passed after running `rm -rf .venv`." in told) == (".venv" in told) == (status == 0)


@pytest.mark.parametrize(("status", "fact"), [(0, "passed"), (2, "failed")])
def test_a_later_outcome_is_imported(repo, status, fact):
    left = result("b", "Command running in background with ID: b1.") | {"toolUseResult": LEFT}
    started = [user("Spell it"), *talk.edit(repo), call("b", "Bash", command="make test"), left]
    talk.load(repo, [*started, said("Started."), user(ended(status)), said("It has ended.")])

    assert facts(repo) == [f"`make test` {fact}."]


@pytest.mark.parametrize(("status", "fact"), [(0, "passed"), (2, "failed")])
def test_codexs_exit_status_is_taken_from_its_rollout(repo, status, fact):
    item = {"type": "CommandExecution", "id": "c1", "command": "make test", "exit_code": status}
    path = talk.save(repo, [notice("item_completed", item=item)], client="codex")
    agent = Agent(repo, client="codex")
    agent.prompt("Spell it", transcript_path=str(path))
    agent.edit()
    given = {"tool_name": "Bash", "tool_input": {"command": "make test"}, "tool_use_id": "c1"}
    agent.send("PostToolUse", tool_response="", **given)
    agent.stop("Done.")
    flush(repo)

    assert facts(repo) == [f"`make test` {fact}."]


def test_a_later_look_at_copilots_shell_gives_the_outcome(repo):
    agent = Agent(repo, client="copilot")
    agent.prompt("Spell it")
    agent.edit()
    for tool, given, note in (
        ("Bash", {"command": "make test"}, "<command with shellId: 4 is still running>"),
        ("read_bash", {"shellId": "4"}, "<shellId: 4 completed with exit code 0>"),
    ):
        agent.send("PostToolUse", tool_name=tool, tool_input=given, **copilot(note))
    agent.stop("Done.")
    flush(repo)

    assert facts(repo) == ["`make test` passed."]


@pytest.mark.parametrize(
    "command",
    ["git rebase -q theirs", "git merge -q --no-edit theirs", "git pull -q --rebase . theirs"],
)
def test_commits_that_a_turn_brings_in_are_not_its_own(repo, agent, command):
    repo.git("branch", "theirs")
    agent.prompt("Add the letter a, and catch up")
    other = repo.path.parent / "other"
    repo.git("worktree", "add", "-q", other, "theirs")
    repo.run(
        "sh", "-c", f"cd {other}; echo b > b.txt; git add .; git commit -qm 'Add the letter b'"
    )
    repo.write("message", "Add the letter a")
    agent.run("echo a > a.txt; git add a.txt; git commit -qF message; rm message")
    agent.run(command)
    agent.stop("Done.")
    flush(repo)

    (memory,) = memories(repo)
    assert (memory.files_modified, memory.facts) == (("a.txt",), ("Committed: Add the letter a",))
