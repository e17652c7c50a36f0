"""Many processes at once, and `kill -9` at any moment, lose and double nothing."""

import json
import os
import random
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from git_mem import background
from tests.sandbox import sql
from tests.sizes import small_and_full
from tests.waiting import wait_until

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("real_hooks"), pytest.mark.posix("signals")]


def assert_sound(repo):
    """The store is whole, and no lock is stuck."""
    assert sql("PRAGMA integrity_check") == [("ok",)]
    repo.mem("flush")
    repo.add("Still writable")


def titles(like):
    return sorted(
        title for (title,) in sql("SELECT title FROM observations WHERE title LIKE ?", like)
    )


def killed(repo, command, after, stdin=""):
    """Runs git mem, and kills it if it lasts `after` seconds. True if it had finished well."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        ["git-mem", *command], cwd=repo.path, stdin=subprocess.PIPE, text=True, **quiet
    ) as run:
        try:
            run.communicate(stdin, timeout=after)
        except subprocess.TimeoutExpired:
            run.kill()
    return run.returncode == 0


@contextmanager
def no_worker():
    """Leaves queued work to the process that is about to be killed."""
    lock = background.worker_lock(os.environ["GIT_MEM_HOME"])
    wait_until(lock.try_acquire)
    yield
    lock.release()


def duration(repo, *command, stdin=""):
    """How long a command takes here, so that kills can be spread over the whole of it."""
    started = time.monotonic()
    repo.run("git-mem", *command, stdin=stdin)
    return time.monotonic() - started


@small_and_full("rounds", 1, 3)
def test_sixteen_writers_hooks_in_four_worktrees_and_a_searcher(repo, real_processes, rounds):
    trees = [repo.worktree(f"tree{number}") for number in range(4)]

    def write(writer):
        for number in range(rounds):
            [repo, *trees][writer % 5].add(f"note {writer} {number}")

    def commit(tree):
        for number in range(rounds + 1):
            tree.commit("work.txt" + tree.path.name, message=f"work {tree.path.name} {number}")

    def search(_):
        for _ in range(2 * rounds):
            repo.json("search", "note", "--all")

    jobs = [*((write, n) for n in range(16)), *((commit, tree) for tree in trees), (search, None)]
    with ThreadPoolExecutor(len(jobs)) as pool:
        list(pool.map(lambda job: job[0](job[1]), jobs))
    for tree in trees:
        tree.commit("work.txt" + tree.path.name)
        repo.squash(tree.path.name)
    notes = sorted(f"note {writer} {number}" for writer in range(16) for number in range(rounds))
    assert sorted(title for title in repo.titles() if title.startswith("note")) == notes
    assert len(titles("work %")) == len(set(titles("work %"))) == 4 * (rounds + 1)
    assert sql("SELECT count(*) FROM lines") == [(4,)]
    assert_sound(repo)


@small_and_full("kills", 5, 16)
def test_every_acknowledged_memory_is_there_exactly_once(repo, kills):
    tree, moments = repo.worktree("a"), random.Random(1)
    span = duration(tree, "add", "first")
    acknowledged = [
        n
        for n in range(kills)
        if killed(tree, ["add", f"note {n}"], moments.uniform(0.5, 1.3) * span)
    ]
    stored = titles("note %")
    assert len(stored) == len(set(stored))
    assert {f"note {n}" for n in acknowledged} <= set(stored)
    assert_sound(repo)


@small_and_full("rounds", 2, 6)
def test_a_killed_adoption_is_all_or_nothing_and_is_finished_later(repo, rounds):
    unhooked, moments = ("-c", "core.hooksPath=/dev/null"), random.Random(2)
    tree = repo.feature("a")
    tree.load(*({"title": f"bulk {n}"} for n in range(500)))
    repo.git(*unhooked, "merge", "-q", "a")
    span = duration(repo, "hook", "post-merge", "0")
    for _ in range(rounds):
        for target in ("a~2", "a"):
            repo.git("reset", "-q", "--hard", target)
            killed(repo, ["hook", "post-merge", "0"], moments.uniform(0.5, 1.1) * span)
            assert sql("SELECT count(adoption_id) FROM observations") in ([(0,)], [(503,)])
    assert len(repo.titles()) == 503
    assert_sound(repo)


@small_and_full("turns", 2, 8)
def test_killed_capture_and_compression_lose_and_double_no_turn(repo, turns):
    moments = random.Random(3)

    def event(number, name, **fields):
        return json.dumps(
            {"session_id": f"s{number}", "cwd": str(repo.path), "hook_event_name": name, **fields}
        )

    def edit(number, name):
        return event(
            number, "PostToolUse", tool_name="Edit", tool_input={"file_path": str(repo.path / name)}
        )

    hook = ["hook", "claude"]
    # In a conversation of its own, or the first turn would be added to its memory.
    span = duration(repo, *hook, stdin=edit("-timed", "app.txt"))
    flush_span = duration(repo, "flush")
    for number in range(turns):
        repo.run(
            "git-mem", *hook, stdin=event(number, "UserPromptSubmit", prompt=f"Fix crash{number}")
        )
        killed(repo, hook, moments.uniform(0.5, 1.1) * span, edit(number, "README"))
        repo.run("git-mem", *hook, stdin=edit(number, "app.txt"))
        with no_worker():
            repo.run(
                "git-mem",
                *hook,
                stdin=event(number, "Stop", last_assistant_message=f"Fixed crash{number}."),
            )
        killed(repo, ["flush"], moments.uniform(0.7, 1.5) * flush_span)
    assert_sound(repo)
    assert [len(titles(f"%crash{number}%")) for number in range(turns)] == [1] * turns


@small_and_full("kills", 1, 4)
def test_a_killed_indexer_leaves_every_memory_to_be_embedded_once(repo, kills):
    reports = 225 * kills
    moments = random.Random(4)
    repo.load(*({"title": f"Report number {n} is slow"} for n in range(reports)))
    repo.add("Login fails when the auth token expires")
    repo.git("config", "mem.semantic", "true")
    span = duration(repo, "index")
    for _ in range(kills):
        killed(repo, ["index", "--rebuild"], moments.uniform(0.3, 1.0) * span)
    repo.mem("index")
    found = repo.json("search", "users cannot sign in", "--mode", "semantic", "-n", 1000)
    assert found[0]["title"].startswith("Login fails")
    assert len({memory["id"] for memory in found}) == len(found)
    assert repo.json("status")["index"]["embedded"] == reports + 1
    assert_sound(repo)
