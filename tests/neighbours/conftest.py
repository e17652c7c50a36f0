import os
from pathlib import Path

import pytest

from tests.capture.agent import no_worker  # noqa: F401
from tests.recall.conftest import Listener


@pytest.fixture
def shop(repo):
    repo.git("config", "mem.recallTimeout", "60000")
    yield repo
    # A hook that fails says nothing, as one that has nothing to tell does.
    log = Path(os.environ["GIT_MEM_HOME"], "git-mem.log")
    assert not log.exists() or "nothing was recalled" not in log.read_text()


@pytest.fixture
def agent_on(shop):
    """Makes a worktree on a new branch, with a conversation that has begun there."""

    def begin(branch, base=shop):
        agent = Listener(base.worktree(branch), branch)
        agent.start()
        return agent

    return begin
