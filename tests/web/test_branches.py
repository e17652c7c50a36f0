import pytest

from tests.sandbox import pointer
from tests.web.serving import titles

pytestmark = pytest.mark.usefixtures("replayed_hooks")


def lines(client, query=""):
    return client.get(f"/api/lines?{query}").json()["items"]


def test_lines_and_their_memories_stand_as_status_says(repo, client, client_in, tmp_path):
    trees = {name: repo.feature(name) for name in ("open", "squashed", "dropped")}
    repo.squash("squashed")
    repo.git("worktree", "remove", trees["dropped"].path)
    repo.git("branch", "-D", "dropped")
    listed = lines(client)
    assert [line["state"] for line in listed] == ["abandoned", "landed", "open"]
    for line, status in zip(listed, repo.json("status")["lines"], strict=True):
        assert line.items() >= (status | {"project": "shop", "trunk": "main"}).items()
    assert [line["dead_end"] for line in listed] == [True, False, False]

    listing = client.get("/api/observations?all&no_commits&standings").json()["items"]
    assert [memory["standing"] for memory in listing] == [
        {"line": listed[0], "undone": False},
        None,
        {"line": listed[2], "undone": False},
    ]
    for reader in (client, client_in(tmp_path)):
        assert titles(reader.get("/api/observations?dead_ends&no_commits")) == ["note-dropped"]
    client.post(f"/api/lines/{listed[0]['id']}/adopt")
    assert titles(client.get("/api/observations?dead_ends")) == []


def test_a_landing_has_the_time_of_its_merge_unless_that_made_no_commit(repo, client):
    repo.feature("forwarded")
    repo.git("merge", "-q", "forwarded")
    repo.feature("merged")
    repo.git("merge", "-q", "--no-ff", "merged", env={"GIT_COMMITTER_DATE": "2021-06-01T12:00Z"})
    assert [line["landed_at"] for line in lines(client)] == ["2021-06-01T12:00:00Z", None]


def test_a_ruling_applies_to_the_very_line_though_its_name_was_reused(repo, client):
    repo.git("worktree", "remove", repo.feature("fix").path)
    repo.git("branch", "-D", "fix")
    again = repo.worktree("fix")
    again.commit("other.txt")
    newer = again.add("second life")
    second, first = lines(client)
    assert lines(client, f"memory={newer['id']}") == [second]
    assert "second life" not in titles(client.get(f"/api/observations?line={first['id']}"))

    report = client.post(f"/api/lines/{first['id']}/adopt").json()
    assert report["adopted_observations"] == first["memories"]
    assert (pointer("note-fix"), pointer("second life")) == ("shop", None)

    client.post(f"/api/lines/{second['id']}/adopt")
    client.post(f"/api/lines/{first['id']}/undo")
    assert (pointer("note-fix"), pointer("second life")) == (None, "shop")


def test_an_undo_outranks_the_merge(repo, client):
    repo.feature("a")
    repo.git("merge", "-q", "a")
    (line,) = lines(client)
    assert client.post(f"/api/lines/{line['id']}/undo").json()["withdrawn_observations"]
    repo.commit("later.txt")
    assert "note-a" not in repo.titles()


def test_a_project_without_a_repository_can_be_ruled_on(repo, client):
    repo.load({"title": "Drafts are private", "project": "blog/drafts"})
    (line,) = lines(client, "project=blog")
    assert (line["branch"], line["trunk"]) == ("drafts", None)
    client.post(f"/api/lines/{line['id']}/adopt")
    assert pointer("Drafts are private") == "blog"


def test_a_memory_of_the_trunk_has_no_line(repo, client):
    repo.feature("a")
    assert lines(client, f"memory={repo.add('On main')['id']}") == []


def test_a_fetched_merge_is_adopted_for_a_reader_elsewhere(hosted, client_in, tmp_path):
    shop, forge = hosted
    client = client_in(tmp_path)
    shop.feature("a").git("push", "-q", "origin", "a")
    assert "note-a" not in titles(client.get("/api/observations?project=shop"))
    forge.git("pull", "-q", "origin", "a")
    forge.git("push", "-q")
    shop.git("fetch", "-q")
    assert "note-a" in titles(client.get("/api/observations?project=shop"))
