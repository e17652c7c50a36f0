"""The other tests can trust a command that is called in process."""

import os
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from git_mem import cli
from tests.sandbox import Repo, pointer, sql


@pytest.mark.parametrize(
    "arguments",
    [
        ["log", "--json"],
        ["show", "99"],
        ["log", "--nonesuch"],
        ["forget", "1"],
        ["worktree", "run", "--", "sh", "-c", 'cat; echo "$WORD" >&2; exit 7'],
    ],
    ids=" ".join,
)
def test_it_answers_as_a_process_does(repo, arguments):
    repo.add("Café")
    options = {"stdin": "né\n", "env": {"WORD": "given"}, "check": False}
    assert vars(repo.call(*arguments, **options)) == vars(
        repo.run("git", "mem", *arguments, **options)
    )


def test_it_leaves_nothing_open_or_changed(repo):
    def state():
        return os.getcwd(), dict(os.environ), sys.stdin, sys.stdout, sys.stderr

    before = state()
    repo.mem("add", "A note", env={"WORD": "given"})
    assert state() == before
    # The journal goes when the last connection does.
    assert not Path(os.environ["GIT_MEM_HOME"], "memory.db-wal").exists()


def test_a_connection_of_another_thread_is_left_to_that_thread(repo, monkeypatch):
    def command(arguments):
        with ThreadPoolExecutor(1) as pool:
            pool.submit(lambda: sqlite3.connect(":memory:").close()).result()
        return 0

    monkeypatch.setattr(cli, "run", command)
    assert repo.call("search", "anything").returncode == 0


def test_a_quick_commit_stores_what_gits_own_hooks_do(repo):
    def stored(project):
        query = "SELECT title, branch, awaits, files_modified FROM observations WHERE project = ?"
        return sql(query, project)

    repo.feature("a")
    real = Repo.create(repo.path.parent / "elsewhere" / "blog").init()
    real.feature("a")
    assert (repo.quick, real.quick) == (True, False)
    assert stored("shop/a") == stored("blog/a") != []


def test_the_copied_repository_does_not_point_to_its_template(repo, template):
    store = Path(os.environ["GIT_MEM_HOME"])
    files = [file for file in (*store.rglob("*"), *repo.path.rglob(".git/**/*")) if file.is_file()]
    assert [file for file in files if os.fsencode(template) in file.read_bytes()] == []


def test_replayed_hooks_adopt_a_squash_and_say_so_as_gits_own_do(repo, request):
    def squash(branch):
        repo.feature(branch)
        said = repo.squash(branch)
        said = said.replace(branch, "BRANCH").replace(repo.git("rev-parse", "HEAD")[:7], "COMMIT")
        return said, pointer(f"note-{branch}")

    real = squash("first")
    request.getfixturevalue("replayed_hooks")
    assert squash("second") == real
    assert real == ("git mem: adopted 3 memories from BRANCH (squash COMMIT)\n", "shop")
