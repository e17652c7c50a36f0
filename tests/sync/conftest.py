import pytest

from tests.sandbox import Repo
from tests.sync.team import Hub, Mate


@pytest.fixture
def hub(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_MEM_HOME", "")  # each clone's `mem.store` decides
    return Hub(Repo.create(tmp_path / "seed").clone(tmp_path / "shop.git", "--bare").path)


@pytest.fixture
def ana(hub):
    return Mate.join(hub, "ana")


@pytest.fixture
def ben(hub):
    return Mate.join(hub, "ben")
