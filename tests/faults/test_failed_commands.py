"""A command that reports failure has changed nothing, and a stored change is no failure."""

import pytest

from git_mem.errors import StoreError
from git_mem.store import maintenance
from tests.capture.agent import Agent, no_worker  # noqa: F401 - a fixture
from tests.sandbox import sql


@pytest.mark.parametrize(
    "command", [("add", "More"), ("import", "-"), ("archive", 1), ("forget", "--yes", 1)]
)
def test_trouble_after_a_change_is_stored_is_a_warning(repo, command):
    repo.add("First")
    repo.git("config", "mem.semantic", "maybe")
    assert "mem.semantic" in repo.call(*command, stdin='{"title": "More"}').stderr
    assert repo.titles() != ["First"]


@pytest.mark.parametrize("setting", ["mem.eventDays", "mem.semantic"])
def test_a_flush_that_fails_on_a_setting_has_filed_nothing(repo, setting):
    Agent(repo).fix("zebra")
    repo.git("config", setting, "maybe")
    assert setting in repo.refusal("flush")
    assert sql("SELECT * FROM observations") == []


def test_a_gc_that_cannot_compact_has_archived_nothing(repo, monkeypatch):
    def no_room(store):
        raise StoreError("the disk is full")

    repo.load({"title": "Twice", "key": "1"}, {"title": "Twice", "key": "2"})
    monkeypatch.setattr(maintenance, "compact", no_room)
    assert "full" in repo.refusal("gc", "--yes")
    assert len(repo.titles()) == 2
