import os
import time
from pathlib import Path

import hypothesis
import pytest

from git_mem import background
from tests.sandbox import Repo, sealed_environment

# The same examples on every run, and no clock.
hypothesis.settings.register_profile(
    "repeatable",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.load_profile("repeatable")


@pytest.fixture(autouse=True)
def sealed(tmp_path, monkeypatch):
    """Every test has its own HOME, git configuration and store, and leaves no worker behind."""
    environment = sealed_environment(tmp_path)
    for name in set(os.environ) - set(environment) - {"PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)
    time.tzset()
    yield
    _wait_for_the_worker(environment["GIT_MEM_HOME"])


def _wait_for_the_worker(home):
    if not Path(home, "worker.lock").exists():
        return
    lock = background.worker_lock(home)
    while not lock.try_acquire():
        time.sleep(0.02)
    background.take_requests(home)
    lock.release()


@pytest.fixture
def real_processes(monkeypatch):
    """Every git mem command of the test is a process of its own."""

    def call(repo, *arguments, **options):
        return repo.run("git", "mem", *arguments, **options)

    monkeypatch.setattr(Repo, "call", call)


@pytest.fixture
def repo(tmp_path):
    """A repository `shop` with one commit and git mem set up."""
    return Repo.create(tmp_path / "shop").init()


@pytest.fixture
def hosted(tmp_path):
    """A clone `shop` with git mem set up, and `forge`, which stands for the hosting site."""
    seed = Repo.create(tmp_path / "seed")
    remote = seed.clone(tmp_path / "shop.git", "--bare")
    return remote.clone(tmp_path / "shop").init(), remote.clone(tmp_path / "forge")
