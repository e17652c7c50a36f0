import os

import pytest

from git_mem import config
from git_mem.git import hook_config
from tests.setup.hooks.rig import AWKWARD, TOOLS, Shop, spy


@pytest.fixture
def python(tmp_path, monkeypatch):
    path = spy(tmp_path / f"{AWKWARD} env" / "python")
    monkeypatch.setattr(config, "interpreter", lambda: str(path))
    return path


@pytest.fixture
def shop(tmp_path, python):
    return Shop.create(tmp_path / AWKWARD / "shop")


@pytest.fixture
def hook_files(monkeypatch):
    """Install as for a git before 2.54, whichever git this machine has."""
    monkeypatch.setattr(hook_config, "reads_config", lambda *arguments: False)


@pytest.fixture
def new_git(monkeypatch):
    """Puts git 2.54 or later first on PATH. Returns an environment with the system's git."""
    assert (TOOLS / "git/bin/git").exists(), "run `make test-all`"
    system = {"PATH": os.environ["PATH"]}
    monkeypatch.setenv("PATH", f"{TOOLS / 'git/bin'}{os.pathsep}{system['PATH']}")
    return system


@pytest.fixture(params=["hook_files", pytest.param("new_git", marks=pytest.mark.full)])
def any_git(request):
    request.getfixturevalue(request.param)
