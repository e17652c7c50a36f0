import json
import os
import pty
import subprocess
import sys
from contextlib import suppress

import pytest

LOGIN = "Login fails when the auth token expires"


def imported_by(repo, *arguments):
    report = repo.run(sys.executable, "-X", "importtime", "-m", "git_mem", *arguments).stderr
    return {line.split("|")[-1].strip().partition(".")[0] for line in report.splitlines()}


def on_a_terminal(repo, *arguments, **env):
    ours, theirs = pty.openpty()
    child = subprocess.Popen(
        ["git", "mem", *arguments],
        cwd=repo.path,
        env=os.environ | {"TERM": "xterm"} | env,
        stdout=theirs,
        stderr=theirs,
    )
    os.close(theirs)
    shown = b""
    with suppress(OSError), open(ours, "rb", buffering=0) as screen:
        while data := screen.read(4096):
            shown += data
    assert child.wait() == 0
    return shown.decode()


def test_results_are_an_index_that_is_coloured_and_paged_as_git_would(repo):
    repo.load({"title": "cache keys", "type": "bugfix", "created_at": "2026-03-01T12:00:00Z"})
    assert repo.mem("search", "cache", "keys") == "#1  2026-03-01  bugfix  cache keys  ~3"
    assert repo.mem("search", "--cache keys") == repo.mem("search", "--", "--cache") != ""
    shown = on_a_terminal(repo, "search", "cache", GIT_PAGER="sed s/^/paged:/")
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
    shown = on_a_terminal(repo, "index")
    assert "Embedding" in shown
    assert "1 memory embedded with all-MiniLM-L6-v2" in shown
    assert "numpy" not in imported_by(repo, "search", "login", "--mode", "keyword")
    assert "numpy" not in imported_by(repo, "index")
    hybrid = imported_by(repo, "search", "login")
    assert {"faiss", "onnxruntime"} <= hybrid
    assert hybrid.isdisjoint({"huggingface_hub", "torch", "rich", "sqlite_utils", "git", "mcp"})
    assert os.listdir(os.environ["HOME"]) == [".gitconfig"]  # the runtime keeps no telemetry
