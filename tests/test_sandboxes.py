"""In an agent's sandbox the store can be read, and nothing can be written."""

import errno
import tempfile
from pathlib import Path

import pytest

from git_mem import logbook
from git_mem.store import database
from tests.llm.isolation import client_path, on_loopback_only
from tests.sandbox import Repo, seal


@pytest.fixture
def read_only_store(repo, monkeypatch):
    connect = database._connection
    monkeypatch.setattr(
        database, "_connection", lambda path, timeout: connect(f"file:{path}?mode=ro", timeout)
    )


@pytest.mark.parametrize("variable", ["CODEX_SANDBOX", "SANDBOX_RUNTIME"])
def test_a_refused_write_names_the_sandbox_and_the_way_round(repo, read_only_store, variable):
    said = repo.refusal("add", "A note", env={variable: "1"})
    assert "sandbox refused a write" in said and "`remember`" in said
    assert "permissions" not in said


def test_a_sandbox_that_does_not_announce_itself_is_suspected(repo, read_only_store):
    said = repo.refusal("add", "A note")
    assert "permissions" in said and "sandbox may be" in said


def test_other_failures_in_a_sandbox_are_not_blamed_on_it(repo, monkeypatch):
    monkeypatch.setenv("CODEX_SANDBOX", "seatbelt")
    assert "sandbox" not in repo.refusal("show", 99)
    assert "sandbox" not in logbook.explain("", OSError(errno.ENOSPC, "No space left"))


@pytest.mark.full
@on_loopback_only
def test_in_the_real_sandbox_of_codex_reading_works_and_writing_says_why_not(monkeypatch):
    script = "git mem search prices; git mem add Another; git mem flush; git mem uninstall"
    # The sandbox hides /dev/shm, where tests usually keep their files.
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        seal(Path(folder), monkeypatch)
        repo = Repo.create(Path(folder, "shop")).init()
        repo.add("Prices are in cents")
        done = repo.run(client_path("codex"), "sandbox", "--", "sh", "-c", script, check=False)
    assert "Prices are in cents" in done.stdout
    assert done.stderr.count("Codex's sandbox refused a write") == 3, done.stderr
