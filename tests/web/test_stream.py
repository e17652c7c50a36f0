from contextlib import chdir, closing

import pytest

from git_mem.git import process
from git_mem.web.parameters import SCOPE, Parameters
from git_mem.web.stream import ChangePoller
from git_mem.web.viewer_session import ViewerSession
from tests.sandbox import UNHOOKED
from tests.web.serving import parse_events


def watching(folder, **scope):
    with chdir(folder):
        return closing(ChangePoller(ViewerSession.here(), Parameters(scope.items(), SCOPE, {})))


def news(watch):
    """Two looks, since a watch lets moving refs settle."""
    return list(parse_events((watch.news() + watch.news()).split("\n")))


def test_a_memory_made_by_another_process_arrives(repo, serve):
    with serve(repo.path).stream() as events:
        added = repo.add("Fresh", "-m", "Two lines\n\nevent: forged")
        assert next(events) == ("memory", added)
        assert next(events) == ("change", {})


def test_a_merge_that_was_only_fetched_is_announced(hosted, tmp_path):
    shop, forge = hosted
    shop.feature("a").git("push", "-q", "origin", "a")
    with watching(tmp_path) as watch:
        forge.git("fetch", "-q")
        forge.squash("origin/a")
        forge.git("push", "-q")
        shop.git("fetch", "-q")
        records = {data["title"]: data for name, data in news(watch) if name == "memory"}
    assert records["note-a"]["merged_into_project"] == "shop"


def test_records_outside_the_scope_are_not_sent(repo):
    with watching(repo.path) as watch:
        repo.load({"title": "Elsewhere", "project": "blog"})
        assert news(watch) == [("change", {})]


def test_an_idle_stream_starts_no_git(repo, monkeypatch):
    repo.feature("a")
    with watching(repo.path) as watch:
        news(watch)
        monkeypatch.setattr(process, "run", lambda *_, **__: pytest.fail("git was started"))
        assert news(watch) == []


def test_reading_is_not_a_change_even_during_a_squash(repo, client):
    repo.feature("a")
    repo.git("merge", "-q", "--squash", "a")
    with watching(repo.path) as watch:
        news(watch)
        for path in ("/api/observations", "/api/lines", "/api/stats", "/api/search?q=note"):
            assert client.get(path).status_code == 200
        assert news(watch) == []


@pytest.mark.parametrize("is_linked", [False, True])
def test_a_switch_that_moves_no_ref_is_a_change(repo, tmp_path, is_linked):
    repo.git("branch", "other")
    folder = tmp_path / "linked" if is_linked else repo.path
    if is_linked:
        repo.git(*UNHOOKED, "worktree", "add", "-q", str(folder))
    with watching(folder) as watch:
        news(watch)
        repo.git(*UNHOOKED, "-C", str(folder), "switch", "-q", "other")
        assert ("change", {}) in news(watch)
