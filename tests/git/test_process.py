"""Every git command gets the same environment and errors, whichever way it is started."""

import os
import subprocess
import sys
import time

import psutil
import pytest

from git_mem.errors import NotSetUpError
from git_mem.git import blame, history, process, siblings, spawn, worktrees
from git_mem.git.object_cache import ObjectCache
from git_mem.git.repository import Repository
from git_mem.git.transport import Remote
from tests.sandbox import Repo
from tests.waiting import wait_until


@pytest.fixture
def shop(tmp_path):
    return Repo.create(tmp_path / "shop")


def opened(repo):
    return Repository.discover(str(repo.path))


def as_in_another_repositorys_hook(monkeypatch, tmp_path):
    for name in process.REPOSITORY_VARIABLES:
        monkeypatch.setenv(name, str(tmp_path / "elsewhere"))


@pytest.mark.parametrize(
    "options", [{}, {"remote": True}, {"remote": True, "attended": True}], ids=str
)
def test_a_hooks_repository_variables_never_reach_git(monkeypatch, tmp_path, options):
    as_in_another_repositorys_hook(monkeypatch, tmp_path)
    before = dict(os.environ)
    arguments = ["-c", "alias.variables=!env", "variables"]
    seen = process.run(str(tmp_path), arguments, env={"GIT_INDEX_FILE": "ours"}, **options).stdout
    assert b"elsewhere" not in seen
    assert b"GIT_INDEX_FILE=ours\n" in seen
    assert (b"GIT_TERMINAL_PROMPT=0" in seen) == (options == {"remote": True})
    assert os.environ == before


def test_blame_fetch_and_push_work_inside_another_repositorys_hook(shop, monkeypatch, tmp_path):
    head = shop.git("rev-parse", "HEAD")
    shop.git("update-ref", "refs/pull/7/head", head)
    repo = opened(shop.clone(tmp_path / "a $HOME clone"))
    remote = Remote("origin", repo.settings(), ObjectCache.at(repo, str(tmp_path / "cache")))
    as_in_another_repositorys_hook(monkeypatch, tmp_path)
    assert [line.commit for line in blame.lines(repo, repo.settings(), "app.txt")[:1]] == [head]
    assert worktrees.fetch_pull_request(repo, "origin", 7) == head
    remote.push("refs/test/one", head, None)
    assert remote.refs("refs/test/*") == {"refs/test/one": head}


def test_blame_does_not_import_gitpython(shop):
    script = """import sys
from git_mem.git import blame, repository
repo = repository.Repository.discover()
assert blame.lines(repo, repo.settings(), "app.txt")
assert not {"git", "subprocess"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", script], cwd=shop.path, check=True)


def test_a_silent_remote_command_is_killed_with_all_that_it_started(tmp_path):
    arguments = ["-c", "alias.hang=!sleep 600 & echo $! > pid; wait", "hang"]
    with pytest.raises(process.GitTimeoutError):
        process.run(str(tmp_path), arguments, timeout=1, remote=True)
    pid = int((tmp_path / "pid").read_text())
    for _ in range(500):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return
        except psutil.NoSuchProcess:
            return
        time.sleep(0.02)
    pytest.fail("git's child is still running")


@pytest.mark.parametrize(
    "revisions",
    ["nowhere", "nowhere..HEAD", "1" * 40, "1" * 40 + "..HEAD", "1" * 40 + "...HEAD"],
)
def test_a_bad_revision_has_an_error_of_its_own(shop, revisions):
    with pytest.raises(process.BadRevisionError):
        history.in_range(opened(shop), [revisions])


def test_a_folder_outside_any_repository_is_told_apart(tmp_path):
    with pytest.raises(process.NotARepositoryError):
        process.run(str(tmp_path), ["status"])
    for folder in (tmp_path, tmp_path / "missing"):
        with pytest.raises(NotSetUpError, match="is not in a git repository"):
            Repository.discover(str(folder))


def test_gits_lock_on_its_settings_is_waited_for_but_not_for_ever(shop, monkeypatch):
    repo = opened(shop)

    def change():
        repo.configure("mem.test", "yes")

    lock = shop.write(".git/config.lock", "")
    with monkeypatch.context() as patch:
        patch.setattr(time, "sleep", lambda seconds: None)
        with pytest.raises(process.GitLockedError):
            change()
        patch.setattr(time, "sleep", lambda seconds: lock.unlink())
        change()
    assert shop.git("config", "mem.test") == "yes"


def test_status_lists_both_names_of_a_rename_and_odd_names_whole(shop):
    shop.git("mv", "app.txt", "moved.txt")
    shop.write("new/a\nb -> c", "")
    repo = opened(shop)
    assert repo.status("--untracked-files=all") == ["app.txt", "moved.txt", "new/a\nb -> c"]
    assert not repo.is_clean()


def test_the_main_worktree_is_found_from_anywhere_in_the_repository(shop, tmp_path):
    linked = shop.worktree("linked")
    for place in (shop, linked, Repo(shop.path / ".git")):
        assert opened(place).main_worktree() == opened(shop)
    assert siblings.of(opened(linked)) == [opened(linked), opened(shop)]

    bare = shop.clone(tmp_path / "bare" / ".git", "--bare")
    linked = bare.worktree("of-bare")
    for place in (bare, linked):
        assert opened(place).main_worktree() == opened(bare)
    assert siblings.of(opened(linked)) == [opened(linked)]


@pytest.mark.posix("a named pipe")
@pytest.mark.parametrize("failure", [spawn.UnfinishedError, KeyboardInterrupt])
@pytest.mark.parametrize(
    ("lock", "arguments"),
    [
        ("index.lock", ["update-index", "--index-info"]),
        ("config.lock", ["config", "--file", ".git/slow/config", "mem.test", "yes"]),
        ("new.lock", ["update-ref", "--stdin"]),
    ],
)
def test_git_that_is_ended_leaves_no_lock(shop, monkeypatch, failure, lock, arguments):
    def locks():
        return list((shop.path / ".git").rglob(lock))

    def give_up_once_locked(writer, data, pipes, deadline):
        os.write(writer, data)
        wait_until(locks)
        time.sleep(0.02)  # git notes a lock for removal just after it has taken it
        raise failure

    # Git holds config.lock while it waits to read this file.
    (shop.path / ".git/slow").mkdir()
    os.mkfifo(shop.path / ".git/slow/config")
    stdin = b"start\ncreate refs/heads/new HEAD\nprepare\n" if lock == "new.lock" else b""
    monkeypatch.setattr(spawn, "_exchange", give_up_once_locked)
    with pytest.raises((process.GitTimeoutError, KeyboardInterrupt)):
        process.run(str(shop.path), arguments, stdin=stdin)
    wait_until(lambda: not locks())


def test_a_remote_command_that_is_ended_leaves_no_lock(shop):
    waiting = "!sleep 600 | git update-index --index-info"
    with pytest.raises(process.GitTimeoutError):
        process.run(str(shop.path), ["-c", f"alias.hang={waiting}", "hang"], timeout=1, remote=True)
    wait_until(lambda: not (shop.path / ".git/index.lock").exists())
