"""What a client loads from its own instruction files, git mem does not tell it again."""

import json
import os
import time
from itertools import count
from pathlib import Path

import pytest

from git_mem import clients
from git_mem.hooks import agents
from git_mem.instructions.loading import LoadedFiles
from tests.capture.agent import Agent, memories, no_worker  # noqa: F401
from tests.capture.real_client import converse
from tests.sandbox import Repo

RULE = "Walrus prices are stored in cents"
TASK = "How are walrus prices stored?"
_sessions = count()


def told(repo, client, event="SessionStart", folder=".", **fields):
    sent = {"session_id": f"s{next(_sessions)}", "cwd": str(repo.path / folder)}
    return RULE in json.dumps(agents.handle(client, sent | {"hook_event_name": event} | fields))


@pytest.fixture(autouse=True)
def patient(repo):
    repo.git("config", "mem.recallTimeout", "20000")


@pytest.mark.parametrize("options", [["--pin"], ["-t", "decision"]])
def test_a_promoted_rule_is_told_only_to_a_client_that_does_not_load_its_file(repo, options):
    repo.write("CLAUDE.md", "Be brief.\n")
    repo.write("AGENTS.md", "# Shop\n")
    repo.mem("promote", repo.add(RULE, "-m", "Floats lost @money <sometimes>", *options)["id"])
    assert told(repo, "claude") and told(repo, "claude", "UserPromptSubmit", prompt=TASK)
    assert not told(repo, "codex") and not told(repo, "codex", "UserPromptSubmit", prompt=TASK)
    assert told(repo, "codex", "SubagentStart", agent_id="a1")
    assert RULE in repo.mem("context")


def test_a_conversation_that_began_before_the_file_changed_is_still_told(repo):
    agent = Agent(repo)
    agent.start()
    repo.mem("promote", repo.add(RULE)["id"], "--file", "CLAUDE.md")
    assert RULE in json.dumps(agent.prompt(TASK))
    assert not told(repo, "claude")


@pytest.mark.posix("a named pipe")
def test_imports_and_links_are_followed_once_and_only_where_the_client_follows_them(repo):
    repo.add(RULE, "--pin")
    repo.write("docs/money.md", f"{RULE}. See @../AGENTS.md\n")
    repo.write("AGENTS.md", "Read @docs/money.md first.\n")
    (repo.path / "CLAUDE.md").symlink_to("AGENTS.md")
    assert not told(repo, "claude") and told(repo, "codex")
    repo.write("../outside.md", RULE)
    os.mkfifo(repo.path / "pipe")
    repo.write("AGENTS.md", "`@docs/money.md` @../outside.md @pipe @docs @missing")
    assert told(repo, "claude")


def test_a_folders_file_counts_only_for_an_agent_that_starts_there(repo):
    repo.add(RULE, "--pin")
    repo.write("api/AGENTS.md", RULE)
    assert told(repo, "codex") and not told(repo, "codex", folder="api")


def test_what_codex_cuts_off_is_still_told(repo):
    repo.add(RULE, "--pin")
    repo.write("AGENTS.md", "Be brief.\n\n" * 3000 + RULE)
    assert told(repo, "codex")


def test_only_a_claude_code_known_to_read_agents_md_is_spared(repo, monkeypatch):
    repo.add(RULE, "--pin")
    repo.write("AGENTS.md", RULE)
    assert told(repo, "claude")
    monkeypatch.setenv("AI_AGENT", "claude-code_2-1-358_harness")
    assert not told(repo, "claude")
    repo.write("../CLAUDE.md", "Be brief.")
    assert told(repo, "claude")


USERS = (
    *(".claude/CLAUDE.md", ".claude/rules/a.md", ".codex/AGENTS.md", ".gemini/GEMINI.md"),
    *(".copilot/copilot-instructions.md", ".config/opencode/AGENTS.md"),
)
PROJECTS = (
    *("AGENTS.md", "AGENTS.override.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md"),
    *(".claude/CLAUDE.md", ".claude/rules/a/b.md", ".github/copilot-instructions.md"),
)


@pytest.mark.full
@pytest.mark.parametrize("client", ["claude", "codex", "gemini", "copilot", "opencode"])
def test_the_real_client_loads_all_that_is_left_out_for_it(repo, client):
    home = Repo(Path.home())
    home.write(".gemini/settings.json", "{}")
    rules = []
    for place, name in [*((home, n) for n in USERS), *((repo, n) for n in PROJECTS)]:
        own, imported = f"Rule{len(rules)} holds", f"Rule{len(rules) + 1} holds"
        rules += [own, imported]
        place.write(name, f"{own}.\n\nSee @more{len(rules)}.txt too.\n")
        place.write(Path(name).with_name(f"more{len(rules)}.txt"), imported)
    repo.write(".claude/rules/some.md", "---\npaths:\n  - src/**\n---\n\nRule99 holds.\n")
    repo.load(*({"title": title} for title in [*rules, "Rule99 holds"]))
    loaded = LoadedFiles(clients.named(client), str(repo.path), time.time())
    left_out = [memory.title for memory in memories(repo) if loaded.hold(memory)]
    request = converse(repo, "Hello", client=client).first
    assert len(left_out) >= 2 and [rule for rule in left_out if rule not in request] == []


@pytest.mark.full
def test_the_real_claude_code_hears_a_rule_of_agents_md_once(repo):
    repo.init("--agent=claude")
    repo.mem("promote", repo.add(RULE, "--pin")["id"])
    request = converse(repo, TASK)[0]
    assert "Project memory from git mem" in request and request.count(RULE) == 1
