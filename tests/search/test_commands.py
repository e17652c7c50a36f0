import json
import os
import sys

import pytest

from tests.terminal import on_a_terminal

LOGIN = "Login fails when the auth token expires"


def imported_by(repo, *arguments):
    report = repo.run(sys.executable, "-X", "importtime", "-m", "git_mem", *arguments).stderr
    return {line.split("|")[-1].strip().partition(".")[0] for line in report.splitlines()}


def test_results_are_an_index_that_is_coloured_and_paged_as_git_would(repo):
    repo.load({"title": "cache keys", "type": "bugfix", "created_at": "2026-03-01T12:00:00Z"})
    assert repo.mem("search", "cache", "keys") == "#1  2026-03-01  bugfix  cache keys  ~3"
    assert repo.mem("search", "--cache keys") == repo.mem("search", "--", "--cache") != ""
    shown = on_a_terminal(repo, ["mem", "search", "cache"], env={"GIT_PAGER": "sed s/^/paged:/"})
    assert shown.startswith("paged:\033[33m#1")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_stdin_gives_one_array_for_each_line(repo, encoding):
    repo.load({"title": "cache"}, {"title": "用户"})
    asked = os.fsdecode("cache\r\n\r\nwalrus\r\n用户".encode(encoding))
    answers = map(json.loads, repo.mem("search", "--stdin", stdin=asked).split("\n"))
    assert [[m["title"] for m in found] for found in answers] == [["cache"], [], [], ["用户"]]


def test_timeline_marks_its_anchor_among_the_neighbours(repo):
    names = ["ant", "bee", "cat", "dog"]
    repo.load(*({"title": t, "created_at": f"2026-03-0{n}"} for n, t in enumerate(names, 1)))
    around = repo.json("timeline", "cat", "--before", 1)
    assert [(m["title"], m["anchor"]) for m in around] == [
        ("bee", False),
        ("cat", True),
        ("dog", False),
    ]
    assert [row[:4] for row in repo.mem("timeline", "#1", "-A", 1).split("\n")] == ["> #1", "  #2"]
    assert "#99" in repo.refusal("timeline", 99)


def test_index_shows_progress_and_searches_import_only_what_they_need(repo):
    repo.load({"title": LOGIN})
    assert "mem.semantic is false" in repo.mem("index")
    repo.git("config", "mem.semantic", "true")
    shown = on_a_terminal(repo, ["mem", "index"])
    assert "Embedding" in shown
    assert "1 memory embedded with all-MiniLM-L6-v2" in shown
    assert "numpy" not in imported_by(repo, "search", "login", "--mode", "keyword")
    assert "numpy" not in imported_by(repo, "index")
    hybrid = imported_by(repo, "search", "login")
    assert {"faiss", "onnxruntime"} <= hybrid
    assert hybrid.isdisjoint({"huggingface_hub", "torch", "rich", "sqlite_utils", "git", "mcp"})
    assert os.listdir(os.environ["HOME"]) == [".gitconfig"]  # the runtime keeps no telemetry


def test_an_id_or_a_commit_id_finds_its_memory(repo):
    commit = repo.commit("a.txt", message="Add the gateway")
    repo.add("Error 1 means retry")
    for query in (commit, commit[:7].upper(), "#1"):
        assert repo.json("search", query)[0]["title"] == "Add the gateway"
    assert [hit["id"] for hit in repo.json("search", "1")] == [2, 1]
    assert repo.json("search", commit, "--no-commits") == []
    assert "Add the gateway" in repo.mem("show", commit[:8])
    assert "no memory of the commit abcdef1" in repo.refusal("show", "abcdef1")


def test_a_merges_id_finds_what_it_adopted(repo):
    repo.feature("a")
    repo.git("merge", "-q", "--no-ff", "a")
    assert "note-a" in repo.mem("search", repo.git("rev-parse", "HEAD"))


def test_notes_can_be_seen_apart_from_history(repo):
    repo.commit("a.txt", message="Cache prices")
    repo.load({"title": "Cache stock", "author": "Second Dev"})
    repo.add("Cache nothing")
    assert sorted(repo.titles("--no-commits")) == ["Cache nothing", "Cache stock"]
    assert repo.titles("--source", "git") == ["Cache prices"]
    assert [hit["title"] for hit in repo.json("search", "cache", "--author=second")] == [
        "Cache stock"
    ]


def test_no_match_says_so_and_leaves_the_output_empty(repo):
    done = repo.call("search", "zebra")
    assert (done.stdout, "no memory matches" in done.stderr) == ("", True)


def test_a_person_sees_the_matching_words_and_no_near_duplicates(repo):
    padding = "Nothing to see here. " * 20
    repo.add("Gateway", "-m", f"{padding}It drops idleSockets after 30 s. {padding}")
    repo.load(*({"title": f"Close socket {number}"} for number in range(3)))
    repo.git("config", "color.ui", "always")
    seen = repo.mem("search", "sockets", env={"GIT_PAGER_IN_USE": "1"})
    assert "It drops idle\033[1;31mSockets\033[m after 30 s" in seen
    assert seen.count("Close \033[1;31msocket") == 1 and "and 2 like it" in seen
    assert len(repo.mem("search", "sockets").splitlines()) == 4


def test_the_id_of_a_superseded_commit_finds_what_took_its_place(repo):
    commit = repo.commit("a.txt", message="Add the gateway")
    repo.add("The gateway, and why", "--supersedes", 1)
    assert [hit["title"] for hit in repo.json("search", commit)] == ["The gateway, and why"]
