"""The agents' hook as the process that clients start, with the real worker behind it."""

import json
import os
import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from git_mem.hooks import agents
from tests.capture.agent import Agent, recorded, titles
from tests.llm.mock import MockModel
from tests.sandbox import sql

pytestmark = pytest.mark.usefixtures("real_hooks")


def hook(repo, stdin, *options):
    command = (sys.executable, *options, "-m", "git_mem", "hook", "claude", "--new-flag")
    return repo.run(*command, stdin=stdin)


def workers():
    """The processes that have this test's store for their folder."""
    home, found = os.path.realpath(os.environ["GIT_MEM_HOME"]), []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.cwd() == home:
                found.append(process)
    return found


def wait_until_no_worker_is_left():
    deadline = time.monotonic() + 120
    while workers():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def conversation(repo, number):
    return recorded("hooks/bugfix", repo).replace("d184bc52", f"{number:08}").splitlines()


@pytest.mark.parametrize("stdin", ["", "\udcff\0", "[]", "[" * 100_000], ids=len)
def test_input_that_is_no_event_is_passed_over_in_silence(repo, stdin):
    done = hook(repo, stdin)

    assert (done.stdout, done.stderr) == ("", "")


def test_fields_of_the_wrong_shape_are_no_failure(repo):
    fields = ("session_id", "prompt", "tool_input", "tool_response", "last_assistant_message")
    for junk in (None, 7, ["a", {"text": 1}], {"command": [1], "file_path": "a\0b"}, "\ud800"):
        for name in ("UserPromptSubmit", "PostToolUse", "SubagentStop"):
            for tool in ("Bash", "Edit", "apply_patch", junk):
                assert Agent(repo).send(name, tool_name=tool, **dict.fromkeys(fields, junk)) == {}


def test_an_oversized_event_is_trimmed(repo):
    Agent(repo).prompt("start " + "word\n" * 1_000_000 + "end")

    (event,) = Path(os.environ["GIT_MEM_HOME"]).glob("spool/*/*")
    words = json.loads(event.read_text())["text"].split()
    assert (words[0], words[-1], len(words) < 1000) == ("start", "end", True)


def test_a_tool_event_that_recall_passes_over_imports_nothing_heavy(repo):
    repo.git("config", "mem.recall", "prompt,read")
    event = next(line for line in conversation(repo, 1) if '"oldString"' in line)

    def imported(done):
        return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}

    bare = imported(repo.run(sys.executable, "-X", "importtime", "-c", "import runpy"))
    loaded = imported(hook(repo, event, "-X", "importtime")) - bare

    assert not loaded & {"dataclasses", "pathlib", "typing", "sqlite3", "subprocess", "click"}
    assert len(list(Path(os.environ["GIT_MEM_HOME"]).glob("spool/*/*.step"))) == 1


def test_a_damaged_store_lets_the_agent_start_and_tells_the_user(repo):
    Path(os.environ["GIT_MEM_HOME"], "memory.db").write_bytes(b"not a database" * 100)

    reply = json.loads(hook(repo, conversation(repo, 1)[0]).stdout)

    assert list(reply) == ["systemMessage"]
    assert "damaged" in reply["systemMessage"]


def test_a_turns_memory_reaches_its_folders_block_when_it_ends(repo):
    repo.commit("src/cart.py")
    repo.git("config", "mem.folders", "local")
    agent, mark = Agent(repo), repo.path / ".git/git-mem-turns/s1"

    agent.prompt("Fix the zebra crash")
    agent.edit("src/cart.py")
    assert mark.read_text() == "src/cart.py\n"
    agent.stop("Fixed the zebra crash.")

    assert not mark.exists()
    assert "Fixed the zebra crash" in (repo.path / "src/CLAUDE.local.md").read_text()


def test_the_worker_files_a_turn_by_itself_and_exits(repo):
    Agent(repo).fix("zebra")

    wait_until_no_worker_is_left()

    assert sql("SELECT title FROM observations") == [("Fixed the zebra crash",)]


@pytest.mark.full
def test_500_events_leave_every_turn_no_process_and_no_model_call(repo):
    conversations = [conversation(repo, number) for number in range(18)]
    assert sum(map(len, conversations)) >= 500

    with MockModel() as model, ThreadPoolExecutor(4) as pool:
        model.write_env()
        list(pool.map(lambda events: [hook(repo, event) for event in events], conversations))
        wait_until_no_worker_is_left()

    assert model.requests == []
    assert sql("SELECT count(*), count(DISTINCT session) FROM observations") == [(18, 18)]
    assert not list(Path(os.environ["GIT_MEM_HOME"]).glob("spool/*/*"))


@pytest.mark.full
def test_killing_the_worker_at_random_neither_loses_nor_doubles_a_turn(repo):
    for number in range(40):
        for event in conversation(repo, number)[1:]:
            agents.handle("claude", json.loads(event))
        time.sleep(random.uniform(0, 0.3))
        for process in psutil.Process().children():  # the workers that this test started
            process.kill()

    repo.mem("flush")

    assert len(titles(repo)) == len(titles(repo, "summary")) == 40
    assert sql("PRAGMA integrity_check") == [("ok",)]
