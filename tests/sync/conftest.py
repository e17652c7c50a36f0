import gc
import shutil

import pytest

from tests.sandbox import Repo, copy_clone, seal
from tests.sync.team import Hub, Mate


@pytest.fixture(scope="session")
def team_template(tmp_path_factory):
    folder = tmp_path_factory.mktemp("team")
    with pytest.MonkeyPatch.context() as monkeypatch:
        seal(folder, monkeypatch)
        monkeypatch.setenv("GIT_MEM_HOME", "")
        hub = Hub(Repo.create(folder / "seed").clone(folder / "shop.git", "--bare").path)
        for name in ("ana", "ben"):
            Mate.join(hub, name)
    gc.collect()  # closes their stores
    return folder


@pytest.fixture
def hub(tmp_path, monkeypatch, team_template):
    monkeypatch.setenv("GIT_MEM_HOME", "")  # each clone's `mem.store` decides
    return Hub(shutil.copytree(team_template / "shop.git", tmp_path / "shop.git"))


@pytest.fixture
def ana(hub, tmp_path, team_template):
    copy_clone(team_template, tmp_path, "ana", "ana.store")
    return Mate(tmp_path / "ana")


@pytest.fixture
def ben(hub, tmp_path, team_template):
    copy_clone(team_template, tmp_path, "ben", "ben.store")
    return Mate(tmp_path / "ben")
