"""Any one of these modules would cost a hook a tenth of its time budget, or more."""

import json
import sys

import pytest

SLOW = {"click", "dataclasses", "inspect", "pathlib", "subprocess", "tempfile", "typing"}
HOOK = """
import sys
from git_mem import background, hooks
background.resume = lambda home: None  # starting a worker does take subprocess
before = set(sys.modules)
hooks.run(sys.argv[1], sys.argv[2:])
print("\\n", *sys.modules.keys() - before)
"""


def loaded(repo, *arguments, stdin=""):
    printed = repo.run(sys.executable, "-c", HOOK, *arguments, stdin=stdin).stdout
    return set(printed.splitlines()[-1].split())


def loaded_at(repo, session, name, **fields):
    event = {"session_id": session, "cwd": str(repo.path), "hook_event_name": name, **fields}
    return loaded(repo, "claude", stdin=json.dumps(event))


@pytest.mark.parametrize("mode", ["local", "on"])
def test_a_merge_that_rewrites_a_block_loads_no_slow_module(repo, mode):
    repo.commit("src/cart.py")
    repo.init(f"--folders={mode}")
    repo.feature("a").add("Round once", "-f", "src/cart.py")
    repo.git("-c", "core.hooksPath=/dev/null", "merge", "-q", "a")

    modules = loaded(repo, "post-merge", "0")

    assert any("Round once" in file.read_text() for file in repo.path.glob("src/CLAUDE*.md"))
    assert not modules & SLOW


def test_an_agents_events_load_no_slow_module(repo):
    repo.add("The limit is the gateway's", "-f", "app.txt")
    edit = {"file_path": str(repo.path / "app.txt"), "old_string": "1", "new_string": "2"}

    modules = loaded_at(repo, "first", "UserPromptSubmit", prompt="Raise the gateway's limit")
    modules |= loaded_at(repo, "first", "PostToolUse", tool_name="Edit", tool_input=edit)
    beside_a_running_turn = loaded_at(repo, "second", "SessionStart", source="startup")
    modules |= loaded_at(repo, "second", "UserPromptSubmit", prompt="Continue where we left off")

    assert "git_mem.handover.standing" in modules - beside_a_running_turn
    assert not (modules | beside_a_running_turn) & SLOW
