import gc
import os
import time
from pathlib import Path

import hypothesis
import pytest

from git_mem import background
from tests.sandbox import Repo, copy_clone, empty_store, seal

# The same examples on every run, and no clock.
hypothesis.settings.register_profile(
    "thorough",
    max_examples=100,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.register_profile(
    "quick", hypothesis.settings.get_profile("thorough"), max_examples=20
)
hypothesis.settings.load_profile("quick")

# As in the executable: the collector would otherwise scan every loaded library again and again.
gc.set_threshold(100_000)


@pytest.fixture(autouse=True)
def sealed(tmp_path, monkeypatch):
    """Every test has its own HOME, git configuration and store, and leaves no worker behind."""
    seal(tmp_path, monkeypatch)
    home = os.environ["GIT_MEM_HOME"]
    yield
    _wait_for_the_worker(home)


def _wait_for_the_worker(home):
    if not Path(home, "worker.lock").exists():
        return
    lock = background.worker_lock(home)
    while not lock.try_acquire():
        time.sleep(0.02)
    background.take_requests(home)
    lock.release()


@pytest.fixture
def real_hooks():
    """Git starts its hooks even for the `commit` and `worktree` of `repo` and `hosted`."""


@pytest.fixture
def real_processes(monkeypatch, real_hooks):
    """Every git mem command and hook of the test is a process of its own."""

    def call(repo, *arguments, **options):
        return repo.run("git", "mem", *arguments, **options)

    monkeypatch.setattr(Repo, "call", call)


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    """A folder with the `shop` and the `store` that `repo` copies."""
    folder = tmp_path_factory.mktemp("template")
    with pytest.MonkeyPatch.context() as monkeypatch:
        seal(folder, monkeypatch)
        Repo.create(folder / "shop").init()
    for sample in folder.glob("shop/.git/hooks/*.sample"):
        sample.unlink()
    return folder


@pytest.fixture
def repo(tmp_path, template, request):
    """A repository `shop` with one commit and git mem set up."""
    if "real_hooks" in request.fixturenames or (tmp_path / "store").exists():
        return _set_up(Repo.create(tmp_path / "shop"), request)
    copy_clone(template, tmp_path, "shop", "store")
    return Repo(tmp_path / "shop", quick=True)


@pytest.fixture
def hosted(tmp_path, request):
    """A clone `shop` with git mem set up, and `forge`, which stands for the hosting site."""
    seed = Repo.create(tmp_path / "seed")
    remote = seed.clone(tmp_path / "shop.git", "--bare")
    return _set_up(remote.clone(tmp_path / "shop"), request), remote.clone(tmp_path / "forge")


def _set_up(repo, request):
    empty_store()
    repo.quick = "real_hooks" not in request.fixturenames
    return repo.init()
