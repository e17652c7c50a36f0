"""A command is killed outright at a chosen write. The store stays sound, and a rerun finishes."""

import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from git_mem.exchange.claude_mem import importer
from git_mem.view import View
from tests.exchange.claude_mem_databases import create, observation
from tests.sandbox import sql

pytestmark = [pytest.mark.slow, pytest.mark.posix("signals")]

KILLER = """
import os, signal, sqlite3, sys
from git_mem import cli

opening, left = sys.argv[1], int(sys.argv[2])

def watch(statement):
    global left
    left -= statement.startswith(opening)
    if not left:
        os.kill(os.getpid(), signal.SIGKILL)

def connect(*arguments, connect=sqlite3.connect, **options):
    connection = connect(*arguments, **options)
    connection.execute("PRAGMA cache_size = 1")  # unfinished work reaches the disk
    connection.set_trace_callback(watch)
    return connection

sqlite3.connect = connect
sys.exit(cli.run(sys.argv[3:]))
"""


def dump():
    with closing(sqlite3.connect(Path(os.environ["GIT_MEM_HOME"], "memory.db"))) as db:
        return list(db.iterdump())


def killed_at(opening, nth, *command):
    """Then runs it again. Returns whether the run that was killed changed nothing."""
    before = dump()
    done = subprocess.run([sys.executable, "-c", KILLER, opening, str(nth), *map(str, command)])
    assert done.returncode == -signal.SIGKILL
    assert sql("PRAGMA integrity_check") == [("ok",)]
    is_unchanged = dump() == before
    subprocess.run(["git-mem", *command], check=True)
    return is_unchanged


@pytest.fixture
def old(tmp_path):
    View.open(all_projects=True)
    rows = [observation(n, project=("A-B", "_a_b", "a_b/x")[n % 3]) for n in range(1, 61)]
    return create(tmp_path / "old.db", observations=rows)


@pytest.mark.parametrize(
    "moment", [("INSERT INTO observations", 40), ("INSERT INTO prompts", 1), ("COMMIT", 1)]
)
def test_a_killed_import_is_finished_by_the_next_with_nothing_doubled(old, moment):
    killed_at(*moment, "import", "--from", "claude-mem", old)
    assert sql("SELECT count(*) FROM observations") == [(60,)]
    with closing(sqlite3.connect(old)) as source:
        given = source.execute("SELECT count(*) FROM user_prompts").fetchall()
    assert sql("SELECT count(*) FROM prompts") == given


@pytest.mark.parametrize("moment", [("UPDATE projects", 2), ("COMMIT", 1)])
def test_a_killed_migration_or_undo_changes_nothing_and_can_be_run_again(old, moment):
    importer.load(View.open(all_projects=True).store, None, str(old), keep_names=True)
    assert killed_at(*moment, "migrate-names", "--yes")
    assert sql("SELECT name FROM projects WHERE alias_of IS NULL") == [("a_b",), ("shop",)]
    assert killed_at(*moment, "migrate-names", "--yes", "--undo")
    assert sql("SELECT count(*) FROM projects WHERE alias_of IS NULL") == [(4,)]
