import os
import time
from pathlib import Path

import pytest

from git_mem import logbook
from git_mem.api import forget as forgetting
from git_mem.store import prompts
from git_mem.view import View
from tests.capture.agent import Agent, flush, memories, on_disk, titles, workspace
from tests.sandbox import Repo, sql

KEY = "ghp_" + "madeup12" * 4


def forget(repo, *chosen):
    forgetting.forget(View.open(str(repo.path)), [memory.ref for memory in chosen])


def test_secrets_never_reach_the_queue_even_where_trimming_cuts(repo, agent):
    agent.prompt(f"Use {KEY} <private>quietword " + "x " * 9000 + "quietword</private> to deploy")
    for padding in range(980, 1010, 6):
        agent.send(
            "PostToolUseFailure",
            tool_name="Bash",
            tool_input={"command": "PGPASSWORD=madeup12 make"},
            error="." * padding + f" {KEY} " + "y " * 9000,
        )
    agent.edit(new=f'token = "{KEY}"')
    agent.stop(f"Deployed the shop with {KEY}.")

    assert on_disk(repo, "to deploy")
    assert not on_disk(repo, "quietword") + on_disk(repo, "madeup") + on_disk(repo, "ghp_")


def test_nothing_of_an_ignored_or_outside_file_is_captured(repo, agent, tmp_path):
    repo.commit(".gitignore", ".env\nbuild/\n")
    secret = repo.write(".env", "COLOUR=okapi\n")
    repo.write("build/out", "")
    (repo.path / "link").symlink_to(secret)

    agent.prompt("Look around")
    agent.tool("Read", {"file": {"content": "COLOUR=okapi"}}, file_path=str(secret))
    agent.tool("Grep", {"content": ".env:COLOUR=okapi"}, pattern="COLOUR")
    for name in (".env", "link", "build/new.txt", tmp_path / "notes", ".git/config"):
        agent.edit(name, new="okapi")
    agent.tool("apply_patch", "", command="*** Add File: a.py\n+x\n*** Add File: .env\n+okapi")
    for command in ("cat .env", "grep -r COLOUR .", "echo COLOUR=okapi >> .env"):
        agent.run(command)
    agent.send(
        "PostToolUseFailure",
        tool_name="Bash",
        tool_input={"command": "cat .e*; make"},
        error="okapi",
    )
    agent.tool("Bash", {"stdout": "ok"}, command="npm run build")

    assert on_disk(repo, "npm run build")
    assert not on_disk(repo, "okapi")


def test_skipped_tools_are_not_captured_whichever_layer_names_them(repo, agent):
    repo.git("config", "--global", "mem.skipTools", "bash")
    repo.git("config", "mem.skipTools", "Web*, mcp__crm__*")

    for tool in ("Bash", "WebSearch", "mcp__crm__find", "mcp__git-mem__search"):
        agent.tool(tool, command="echo okapi", query="okapi")
    agent.tool("Grep", pattern="gazelle")

    assert on_disk(repo, "gazelle")
    assert not on_disk(repo, "okapi")


def test_our_own_context_is_not_captured_again(repo, agent):
    repo.add("An okapi note")

    agent.turn(f"{agent.context()}\nFix the zebra crash", "Fixed the zebra crash.")
    flush(repo)

    assert memories(repo)[-1].subtitle == "Fix the zebra crash"


def test_only_a_repository_that_is_set_up_is_recorded(repo, tmp_path):
    stranger = Repo.create(tmp_path / "stranger")
    stranger.git("config", "--global", "mem.store", os.environ["GIT_MEM_HOME"])
    repo.git("config", "--unset", "mem.store")

    for place in (stranger, repo):
        Agent(place).fix("okapi")
        assert Agent(place).start() == {}
        assert not on_disk(place, "okapi")


def test_the_recorded_store_is_used_when_the_variable_is_missing(repo, agent):
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("GIT_MEM_HOME")
        agent.fix("zebra")
    flush(repo)

    assert titles(repo) == ["Fixed the zebra crash"]


def test_raw_events_are_dropped_a_week_after_they_are_processed(repo, agent):
    agent.tool("Grep", pattern="gazelle")
    agent.stop("")
    flush(repo)
    (kept,) = Path(os.environ["GIT_MEM_HOME"], "events").iterdir()

    for days, remains in ((6, True), (8, False)):
        os.utime(kept, (0, time.time() - days * 86_400))
        flush(repo)
        assert bool(on_disk(repo, "gazelle")) == remains


def test_forgetting_erases_a_turn_from_events_prompts_the_summary_and_the_log(repo, agent):
    agent.fix("okapi")
    agent.fix("zebra")
    flush(repo)
    here = workspace(repo)
    for text in ("Fix the okapi crash, please", "Something else"):
        assert prompts.add_if_new(
            here.store, here.project.id, session="x", text=text, created_at=""
        )
    here.store.close()
    logbook.write(here.store.home, "trouble with Fixed the okapi crash")
    Agent(repo, "other").prompt("Earlier you said: Fixed the okapi crash")

    forget(repo, memories(repo)[0])

    assert not on_disk(repo, "okapi")
    assert [summary.completed for summary in memories(repo, "summary")] == ["Fixed the zebra crash"]
    assert sql("SELECT text FROM prompts") == [("[forgotten], please",), ("Something else",)]


def test_forgetting_a_conversations_only_observation_takes_its_summary_for_good(repo, agent):
    agent.fix("okapi")
    flush(repo)

    forget(repo, *memories(repo))
    assert not on_disk(repo, "okapi")

    agent.fix("okapi")
    flush(repo)
    assert titles(repo) == titles(repo, "summary") == []


def test_a_forgotten_summary_does_not_come_back_with_the_next_turn(repo, agent):
    agent.fix("okapi")
    flush(repo)
    forget(repo, *memories(repo, "summary"))

    agent.fix("zebra")
    flush(repo)

    (summary,) = memories(repo, "summary")
    assert "okapi" not in summary.title + summary.body


def test_an_imported_prompt_is_redacted_and_stored_once(repo):
    here = workspace(repo)

    added = [
        prompts.add_if_new(here.store, here.project.id, session="s", text=text, created_at="t")
        for text in (f"Use {KEY}", f"Use {KEY}", "<private>all of it</private>")
    ]

    assert added == [True, False, False]
    assert sql("SELECT text FROM prompts") == [("Use [redacted]",)]


def test_an_enormous_prompt_keeps_its_start_and_nothing_private(repo, agent):
    filler = "a line of a log\n" * 50_000
    agent.turn(f"Fix the zebra crash\n{filler}<private>\n{filler}quietword", "Done.")
    flush(repo)

    assert titles(repo) == ["Fix the zebra crash"]
    assert not on_disk(repo, "quietword")


def test_activating_an_ignored_virtual_environment_does_not_hide_a_check(repo, agent):
    (repo.path / ".gitignore").write_text(".venv\n")
    (repo.path / ".venv/bin").mkdir(parents=True)
    (repo.path / ".venv/bin/activate").touch()
    agent.prompt("Fix the zebra crash")
    agent.edit()
    agent.tool("Bash", {"stdout": "1 passed"}, command="source .venv/bin/activate && pytest")
    agent.stop("Done.")
    flush(repo)

    assert "`source .venv/bin/activate && pytest` passed." in memories(repo)[0].facts


@pytest.mark.parametrize("command", ["python load.py keys/*", "python -c \"eval(open('.env'))\""])
def test_an_ignored_file_is_recognised_in_a_glob_and_in_a_script(repo, agent, command):
    (repo.path / ".gitignore").write_text(".env\nkeys/\n")

    agent.send(
        "PostToolUseFailure", tool_name="Bash", tool_input={"command": command}, error="quietword"
    )

    assert not on_disk(repo, "quietword")
