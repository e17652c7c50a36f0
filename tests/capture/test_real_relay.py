"""Five real clients take turns in one repository, and each learns from the one before."""

import re

import pytest

from tests.capture.old_gotcha import GOTCHA, with_an_old_gotcha
from tests.capture.real_client import call, converse
from tests.llm.isolation import ROOT, client_path
from tests.sandbox import Repo

pytestmark = pytest.mark.full

BRIEFING = "Project memory from git mem"


def lesson(animal):
    return f"Fixed the {animal} crash"


def learned(repo, client):
    repo.mem("flush")
    return [m for m in repo.json("log") if m["source"] == client and m["type"] != "summary"]


def test_what_one_client_learns_reaches_the_next(tmp_path):
    clients = ("claude", "codex", "gemini", "copilot", "opencode")
    repo = with_an_old_gotcha(tmp_path, "migrate.py", *clients)
    repo.commit("Makefile", "check:\n\t@echo 'ImportError: libpelican.so is missing'; false\n")
    file = str(repo.path / "migrate.py")
    scripts = {
        # Copilot CLI runs Claude Code's hooks as well as its own.
        ("copilot", "zebra"): [
            call("view", path=file),
            call("edit", path=file, old_str="= 1", new_str="= 2"),
            call("bash", command="make check", description="Check"),
            call("git-mem-search", query="orders table"),
        ],
        ("opencode", "otter"): [
            call("read", filePath=file),
            call("edit", filePath=file, oldString="= 2", newString="= 3"),
            call("bash", command="make check", description="Check"),
            call("git-mem_search", query="orders table"),
        ],
        ("codex", "walrus"): [call("exec_command", cmd="echo 4 > walrus.txt")],
        ("gemini", "heron"): [call("write_file", file_path="heron.txt", content="5")],
        ("claude", "lynx"): [call("Write", file_path=str(repo.path / "lynx.txt"), content="6")],
    }
    before = ""
    for (client, animal), work in scripts.items():
        requests = converse(repo, "Carry on", work, f"{lesson(animal)}.", client=client)

        assert before in requests[0], client
        assert requests[-1].count(BRIEFING) == 1 + (len(work) > 1), client  # a search has it too
        assert "git_mem" in requests.tools.replace("-", "_"), client
        (memory,) = learned(repo, client)
        assert memory["title"] == lesson(animal)
        if len(work) > 1:
            assert (requests[0].count(GOTCHA), requests[-2].count(GOTCHA)) == (0, 1), client
            assert requests[-1].count("Migrations lock") > requests[-2].count("Migrations lock")
            assert memory["files_modified"] == ["migrate.py"]
            assert "libpelican" in str(memory["facts"])
        before = lesson(animal)
    assert [f["status"] for f in repo.json("doctor") if f["check"] == "agents"] == ["ok"]


def test_the_plugin_works_alone_and_doubles_nothing_beside_init(tmp_path):
    repo = Repo.create(tmp_path / "shop").init()
    repo.add("Money is kept in integer cents")
    for arguments in (
        ("validate", ROOT),
        ("marketplace", "add", ROOT),
        ("install", "git-mem@git-mem"),
    ):
        repo.run(client_path("claude"), "plugin", *arguments)

    def turn(animal):
        write = call("Write", file_path=str(repo.path / f"{animal}.txt"), content="1")
        requests = converse(repo, "Carry on", [write], f"{lesson(animal)}.")
        assert requests[0].count(BRIEFING) == requests[0].count("integer cents") == 1
        searches = set(re.findall(r"mcp__[\w-]+__search", requests[-1] + requests.tools))
        return requests[0], searches

    opening, searches = turn("zebra")
    assert "git-mem:memory" in opening
    assert searches == {"mcp__plugin_git-mem_git-mem__search"}

    repo.init("--agent", "claude")
    opening, searches = turn("otter")
    assert lesson("zebra") in opening
    assert searches == {"mcp__git-mem__search"}
    assert [m["title"] for m in learned(repo, "claude")] == [lesson("otter"), lesson("zebra")]
