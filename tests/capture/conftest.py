import pytest

from tests.capture.agent import Agent, enrolled, no_worker  # noqa: F401


@pytest.fixture
def repo(tmp_path):
    return enrolled(tmp_path / "shop")


@pytest.fixture
def agent(repo):
    return Agent(repo)
