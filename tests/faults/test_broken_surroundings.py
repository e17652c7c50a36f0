"""Whatever is broken, git and the agent go on, and the user hears of it once."""

import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from tests.sandbox import pointer, sql

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("real_processes")]


@pytest.fixture
def store():
    return Path(os.environ["GIT_MEM_HOME"])


def complaints(repo, env=None):
    """What git mem says over two commits and an agent's start, all of which must succeed."""
    said = ""
    for message in ("One", "Two"):
        said += repo.run("git", "commit", "-q", "--allow-empty", "-m", message, env=env).stderr
    event = {"session_id": "s", "cwd": str(repo.path), "hook_event_name": "SessionStart"}
    repo.run("git", "mem", "hook", "claude", stdin=json.dumps(event), env=env)
    return said.splitlines()


def test_a_damaged_store_is_reported_once_and_left_alone(repo, store):
    for journal in store.glob("memory.db-*"):
        journal.unlink()
    (store / "memory.db").write_text("garbage\n")
    (said,) = complaints(repo)
    assert "memory.db is damaged" in said
    assert "memory.db is damaged" in repo.refusal("log")
    assert (store / "memory.db").read_text() == "garbage\n"


def test_a_locked_store_can_be_read_and_catches_up_afterwards(repo, store):
    repo.add("before")
    repo.feature("a")
    with closing(sqlite3.connect(store / "memory.db", isolation_level=None)) as holder:
        holder.execute("BEGIN IMMEDIATE")
        assert "locked" in repo.run("git", "merge", "-q", "a").stderr
        assert {"before", "note-a"} <= set(repo.titles())
    assert "note-a" in repo.titles()
    assert pointer("note-a")


@pytest.mark.posix("a limit on file size")
def test_a_write_that_finds_no_room_says_so_and_loses_nothing(repo):
    import resource

    repo.add("before")

    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    record = json.dumps({"title": "big", "narrative": "word " * 150_000})
    done = subprocess.run(
        ["git-mem", "import", "-"],
        cwd=repo.path,
        input=record,
        text=True,
        capture_output=True,
        preexec_fn=no_room,
    )
    assert done.returncode == 1
    assert "disk" in done.stderr
    assert repo.titles() == ["before"]
    assert sql("PRAGMA integrity_check") == [("ok",)]


@pytest.mark.full
@pytest.mark.parametrize(
    ("breakage", "cause"),
    [
        ('cat /dev/zero >"$GIT_MEM_HOME/filler" 2>&-', "disk"),
        ('mount -o remount,ro "$GIT_MEM_HOME"', "read-only"),
    ],
    ids=["full", "read-only"],
)
def test_a_full_or_read_only_disk_is_reported_once(repo, store, breakage, cause):
    repo.add("before")
    shutil.copytree(store, f"{store}.saved")
    script = f"""
        mount -t tmpfs -o size=4m tmpfs "$GIT_MEM_HOME"
        cp -a "$GIT_MEM_HOME.saved/." "$GIT_MEM_HOME"
        {breakage}
        set -e
        git commit -q --allow-empty -m One; git commit -q --allow-empty -m Two
        git mem log 2>/dev/null
    """
    done = repo.run("unshare", "--map-root-user", "--mount", "sh", "-c", script)
    (said,) = done.stderr.splitlines()
    assert cause in said
    assert "before" in done.stdout


def test_a_git_that_hangs_holds_a_hook_up_only_briefly(repo, tmp_path):
    repo.feature("a")
    repo.git("-c", "core.hooksPath=/dev/null", "merge", "-q", "a")
    hanging = tmp_path / "bin" / "git"
    hanging.parent.mkdir()
    real = shutil.which("git")
    hanging.write_text(
        f'#!/bin/sh\ncase "$*" in *for-each-ref*) exec sleep 60;; esac\nexec {real} "$@"\n'
    )
    hanging.chmod(0o755)
    env = {"PATH": f"{hanging.parent}{os.pathsep}{os.environ['PATH']}"}
    done = repo.run("git-mem", "hook", "post-merge", "0", env=env, check=False)
    assert (done.returncode, done.stderr) == (
        0,
        "git mem: git for-each-ref did not answer within 5 seconds\n",
    )
    repo.mem("log")
    assert pointer("note-a") == "shop"
