import os
import time

import pytest

from git_mem.git.process import GitTimeoutError
from git_mem.git.repository import Repository
from git_mem.recall import lateness


def test_a_late_answer_is_given_and_counted(shop, agent):
    shop.git("config", "mem.recallTimeout", "0")
    assert "as nullable" in agent.read()
    assert shop.json("status")["recall"]["timed_out"] == 1
    assert "1 recall ran out of time" in shop.mem("status")


def test_an_answer_in_time_is_not_counted(shop, agent):
    assert "as nullable" in agent.read()
    assert "out of time" not in shop.mem("status")


def test_a_recall_that_git_never_answers_is_counted(shop, agent, monkeypatch):
    def hang(repo):
        raise GitTimeoutError("git for-each-ref did not answer")

    with monkeypatch.context() as patch:
        patch.setattr(Repository, "refs", hang)
        assert agent.read() == ""
    assert shop.json("status")["recall"]["timed_out"] == 1


def test_the_count_is_of_one_clone_and_one_week(tmp_path, monkeypatch):
    home = str(tmp_path)
    lateness.note(home, "ours"), lateness.note(home, "ours"), lateness.note(home, "theirs")
    assert lateness.last_week(home, ["ours"]) == 2
    later = time.time() + 8 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    lateness.note(home, "ours")
    assert lateness.last_week(home, ["ours"]) == 1
    assert len(os.listdir(tmp_path / "conversations" / "late")) == 1


@pytest.mark.parametrize(
    ("seconds", "elapsed", "worked", "allowed"),
    [(0.5, 2, 2, 0.5), (0.5, 8, 2, 2), (0.5, 200, 2, 3), (20, 8, 2, 20), (0.5, 1, 0, 0.5)],
)
def test_a_process_that_shares_its_core_is_allowed_longer(seconds, elapsed, worked, allowed):
    assert lateness.stretched(seconds, elapsed, worked) == allowed
