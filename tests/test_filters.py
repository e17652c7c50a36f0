"""Each filter chooses the same memories through every front end."""

import threading

import pytest
from starlette.testclient import TestClient

from git_mem import Memories
from git_mem.api.filters import FLAG, OFFERED, FilterArguments
from git_mem.web import app
from git_mem.web.viewer_session import ViewerSession
from tests.mcp.conftest import Tools
from tests.web.serving import ORIGIN, TOKEN

# A value that matches WANTED, and what a memory would have to say to fail that filter alone.
EXAMPLES = {
    "types": ("decision", {"type": "bugfix"}),
    "concepts": ("gotcha", {"concepts": ["pattern"]}),
    "files": ("src", {"files_modified": ["docs/a.md"]}),
    "sources": ("codex", {"source": "claude"}),
    "authors": ("ana", {"author": "Ben Ito"}),
    "commits": (False, {"source": "git"}),
    "since": ("2025-06-01", {"created_at": "2025-05-31T12:00:00Z"}),
    "until": ("2025-06-01", {"created_at": "2025-06-02T12:00:00Z"}),
}
WANTED = {
    "title": "Wanted",
    "type": "decision",
    "concepts": ["gotcha"],
    "files_modified": ["src/a.py"],
    "source": "codex",
    "author": "Ana Lima",
    "created_at": "2025-06-01T12:00:00Z",
}
IN_MCP = {"since": "dateStart", "until": "dateEnd"}


def titles(records):
    return [record["title"] for record in records]


def in_corpus_after_rebuilding(repo, name):
    repo.mem("corpus", "rebuild", name)
    return titles(repo.json("corpus", "export", name))


@pytest.mark.parametrize("offered", OFFERED, ids=lambda offered: offered.field)
def test_a_filter_works_through_every_front_end(repo, monkeypatch, offered):
    value, difference = EXAMPLES[offered.field]
    repo.load(WANTED, WANTED | difference | {"title": "Other"})
    assert sorted(repo.titles()) == ["Other", "Wanted"]
    monkeypatch.chdir(repo.path)
    is_flag = offered.takes == FLAG

    options = ["--" + offered.option.replace("_", "-"), *([] if is_flag else [value])]
    assert repo.titles(*options) == ["Wanted"]
    assert titles(repo.json("search", "wanted other", "--mode=keyword", *options)) == ["Wanted"]
    doomed = repo.mem("forget", "--dry-run", *options)
    assert "Wanted" in doomed and "Other" not in doomed
    repo.mem("corpus", "build", "typed", *options)
    assert in_corpus_after_rebuilding(repo, "typed") == ["Wanted"]

    assert [memory.title for memory in Memories().find(**{offered.field: value})] == ["Wanted"]

    served = app.create(ViewerSession.here(), TOKEN, threading.Event())
    client = TestClient(served, base_url=ORIGIN, headers={"Authorization": f"Bearer {TOKEN}"})
    answer = client.get("/api/observations", params={offered.option: "" if is_flag else value})
    assert titles(answer.json()["items"]) == ["Wanted"]

    tools, name = Tools(), IN_MCP.get(offered.field, offered.field)
    index = tools("search", **{"obs_type" if name == "types" else name: value})
    assert "Wanted" in index and "Other" not in index
    tools("build_corpus", name="asked", **{name: value})
    assert in_corpus_after_rebuilding(repo, "asked") == ["Wanted"]


@pytest.mark.parametrize(
    ("scope", "expected"),
    [
        ([], ["Trunk"]),
        (["--all"], ["Trunk", "note-side"]),
        (["--project", "shop/side"], ["note-side"]),
        (["--all-projects"], ["Personal", "Trunk", "note-side"]),
        (["--global"], ["Personal"]),
    ],
)
def test_a_rebuilt_corpus_keeps_its_scope(repo, scope, expected):
    repo.add("Trunk")
    repo.feature("side")
    if "Personal" in expected:
        repo.add("Personal", "--global")
    repo.mem("corpus", "build", "notes", "--no-commits", *scope)
    assert sorted(titles(repo.json("corpus", "export", "notes"))) == expected
    assert sorted(in_corpus_after_rebuilding(repo, "notes")) == expected


def test_the_library_declares_each_filter_and_refuses_any_other(repo):
    assert FilterArguments.__optional_keys__ == {offered.field for offered in OFFERED}
    with pytest.raises(TypeError, match="'author'"):
        Memories(repo.path).find(author="Ana")


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("views.py", ["Deep", "Shallow"]),
        ("Web/Views.py", ["Deep"]),
        ("web", ["Deep"]),
        ("v*s.py", ["Deep", "Shallow"]),
        ("iews.py", []),
        ("api", ["At the root"]),
        ("app.txt", []),
    ],
)
def test_a_path_that_names_nothing_from_the_root_is_sought_in_every_folder(repo, typed, found):
    paths = {
        "Deep": "shop/web/views.py",
        "Shallow": "blog/views.py",
        "At the root": "api/a.py",
        "Another": "shop/api/app.txt",
    }
    repo.load(*({"title": title, "files_read": [path]} for title, path in paths.items()))
    assert sorted(each["title"] for each in repo.json("log", "--file", typed)) == found


def test_forget_never_guesses_at_a_file(repo):
    repo.load({"title": "Deep", "files_read": ["shop/web/views.py"]})
    assert repo.json("forget", "--yes", "--file", "views.py") == []
