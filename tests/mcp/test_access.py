"""Clients start the server with few of the shell's variables."""

import psutil
import pytest

NOTE = "Prices are in cents"


@pytest.fixture
def moved_store(repo, monkeypatch):
    repo.add(NOTE)
    monkeypatch.delenv("GIT_MEM_HOME")


def test_a_moved_store_is_found_through_the_repository(moved_store, tools):
    assert NOTE in tools("search", query="prices")
    assert NOTE in tools("get_observations", ids=[1])


def test_outside_a_repository_ids_are_read_from_the_store_that_gave_them(
    moved_store, repo, started_in
):
    tools = started_in(repo.path.parent)
    assert NOTE in tools("search", query="prices", cwd=str(repo.path))
    assert NOTE in tools("get_observations", ids=[1])


def test_the_store_is_closed_after_a_refusal_and_after_a_rebuild(repo, tools, tmp_path):
    repo.add(NOTE)
    tools("build_corpus", name="all")
    tools("rebuild_corpus", name="all")
    tools.refusal("search", query="prices", project="nowhere")
    assert not [file for file in psutil.Process().open_files() if str(tmp_path) in file.path]
