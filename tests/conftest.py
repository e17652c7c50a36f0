import gc
import os
import shutil
import sys
from pathlib import Path

import hypothesis
import pytest

from git_mem import background
from tests import in_process, replay
from tests.sandbox import IS_POSIX, Repo, copy_clone, copy_repository, empty_store, seal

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

MEMORY = "/dev/shm"
ROOM = 4 << 30


def pytest_configure():
    """Temporary files are kept in memory, if there is room and hooks may run from there."""
    if sys.platform == "linux" and os.access(MEMORY, os.W_OK):
        is_executable = not os.statvfs(MEMORY).f_flag & os.ST_NOEXEC
        if is_executable and shutil.disk_usage(MEMORY).free > ROOM:
            os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", MEMORY)


def pytest_runtest_setup(item):
    for mark in item.iter_markers("posix"):
        if not IS_POSIX:
            pytest.skip(f"needs POSIX: {mark.args[0]}")


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(autouse=True)
def sealed(tmp_path, monkeypatch):
    """Each test has its own HOME, git configuration and store, and leaves nothing behind."""
    seal(tmp_path, monkeypatch)
    home = os.environ["GIT_MEM_HOME"]
    with in_process.closing_databases():
        yield
    _wait_for_the_worker(home)


def _wait_for_the_worker(home):
    if not Path(home, "worker.lock").exists():
        return
    lock = background.worker_lock(home)
    lock.acquire()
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


@pytest.fixture
def replayed_hooks(monkeypatch, tmp_path):
    """After any plain commit, merge or switch, the hooks that git asked for run in this process."""
    monkeypatch.setattr(Repo, "run", replay.replaying(Repo.run, tmp_path / "recording-hooks"))


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    """A folder with the `shop` and the `store` that `repo` copies."""
    folder = tmp_path_factory.mktemp("template")
    with pytest.MonkeyPatch.context() as monkeypatch:
        seal(folder, monkeypatch)
        Repo.create(folder / "shop").init()
    return folder


@pytest.fixture(scope="session")
def hosted_template(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hosted")
    with pytest.MonkeyPatch.context() as monkeypatch:
        seal(folder, monkeypatch)
        _host(folder)
    return folder


@pytest.fixture
def repo(tmp_path, template, request):
    """A repository `shop` with one commit and git mem set up."""
    if _may_be_copied(tmp_path, request):
        copy_clone(template, tmp_path, "shop", "store")
    else:
        empty_store()
        Repo.create(tmp_path / "shop").init()
    return _shop(tmp_path, request)


@pytest.fixture
def hosted(tmp_path, hosted_template, request):
    """A clone `shop` with git mem set up, and `forge`, which stands for the hosting site."""
    if _may_be_copied(tmp_path, request):
        for name in ("seed", "shop.git", "forge"):
            copy_repository(hosted_template, tmp_path, name)
        copy_clone(hosted_template, tmp_path, "shop", "store")
    else:
        _host(tmp_path)
    return _shop(tmp_path, request), Repo(tmp_path / "forge")


def _host(folder):
    remote = Repo.create(folder / "seed").clone(folder / "shop.git", "--bare")
    remote.clone(folder / "forge")
    empty_store()
    remote.clone(folder / "shop").init()


def _may_be_copied(folder, request):
    return "real_processes" not in request.fixturenames and not (folder / "store").exists()


def _shop(folder, request):
    return Repo(folder / "shop", quick="real_hooks" not in request.fixturenames)
