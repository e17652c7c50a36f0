import time

import pytest

from tests.capture.agent import flush

pytestmark = pytest.mark.slow
COMMAND = "pytest tests/test_lru.py"
ERROR = "Exit code 1\nTimeoutError: walrus expiry thread did not finish"


def passes(agent, command=COMMAND):
    agent.tool("Bash", {"stdout": "1 passed in 0.04s"}, command=command)


@pytest.fixture
def first(agent_on):
    agent = agent_on("digest-auth")
    agent.prompt("Run the cache tests")
    agent.fail(COMMAND, ERROR)
    return agent


def end(agent, closing):
    agent.stop(closing)
    flush(agent.repo)


def test_a_failure_is_told_once_with_its_age_and_branch(first, agent_on, monkeypatch):
    passes(first)
    end(first, "Digest nonces will be kept in Redis. The expiry test is flaky: it has a timeout.")
    first.repo.add("Walrus expiry thread did not finish, so we drop it", "-t", "decision")
    second = agent_on("second")
    later = time.time() + 150
    monkeypatch.setattr(time, "time", lambda: later)
    told = second.fail(COMMAND, ERROR)
    assert "minutes ago on digest-auth)" in told
    assert "it passed when run again" in told
    assert "flaky" in told
    assert "Redis" not in told
    assert "drop it" not in told
    assert second.fail(COMMAND, ERROR) == ""


def test_it_is_told_while_the_turn_runs_and_again_once_it_is_mended(first, agent_on):
    second = agent_on("second")
    told = second.fail(COMMAND, ERROR)
    assert "on digest-auth)" in told
    assert "not been seen to pass" in told
    passes(first, "pip install walrus")
    passes(first)
    assert "passed after running `pip install walrus`" in second.fail(COMMAND, ERROR)
    end(first, "The expiry test needed the walrus package.")
    assert second.fail(COMMAND, ERROR) == ""


def test_one_that_was_left_failing_is_told_on_other_branches_only(first, agent_on):
    end(first, "The walrus expiry test is broken on this machine, whatever the branch.")
    assert "broken on this machine" in agent_on("second").fail(COMMAND, ERROR)
    first.session = "next"
    assert "digest-auth" not in first.fail(COMMAND, ERROR)


def test_another_failure_and_an_old_one_raise_nothing(first, agent_on, monkeypatch):
    end(first, "The walrus expiry test is broken.")
    second = agent_on("second")
    assert second.fail(COMMAND, "Exit code 1\nKeyError: no such narwhal in the cache") == ""
    later = time.time() + 30 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    assert second.fail(COMMAND, ERROR) == ""


def test_a_remedy_that_has_landed_is_told_only_as_a_memory(shop, first, agent_on):
    passes(first, "pip install walrus")
    passes(first)
    first.repo.commit("digest.py")
    end(first, "The expiry test needed the walrus package.")
    shop.squash("digest-auth")
    told = agent_on("second").fail(COMMAND, ERROR)
    assert told.count("pip install walrus") == 1
    assert "Other branches" not in told
