"""The worker spends only what the user's lasting settings allow."""

from git_mem import background
from git_mem.config import store_home
from tests.capture.agent import Agent, memories
from tests.llm.mock import MockModel
from tests.waiting import wait_until


def test_a_provider_that_was_chosen_for_one_command_is_not_the_workers(repo, monkeypatch):
    with MockModel({"changes": []}) as mock, monkeypatch.context() as patch:
        mock.configure(repo)
        provider = repo.git("config", "mem.provider").strip()
        repo.git("config", "--unset", "mem.provider")
        with monkeypatch.context() as idle:
            idle.setattr(background, "_start", lambda home: None)
            Agent(repo, "s1").turn("Cache the cart", "The cart is cached, because it was slow.")
        patch.setenv("GIT_CONFIG_PARAMETERS", f"'mem.provider'='{provider}'")
        background.resume(store_home())
        wait_until(lambda: memories(repo))
        with background.worker_lock(store_home()):
            assert (len(memories(repo)) > 0, mock.requests) == (True, [])
