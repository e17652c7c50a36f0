"""What reaches a conversation that is already running: pins, notes for every branch, landings."""

import pytest

from git_mem import Memories
from git_mem.recall import accounts, entries
from git_mem.store.database import Store
from tests.capture.agent import flush, workspace
from tests.recall.conftest import Listener

pytestmark = pytest.mark.slow
RULE = "Never install into the walrus venv"


def step(agent, command="true"):
    return agent.tool("Bash", {"stdout": ""}, command=command)


@pytest.mark.parametrize(
    "event",
    [
        step,
        lambda agent: step(agent, "git mem log"),
        lambda agent: agent.prompt("yes"),
        lambda agent: agent.read("app.txt"),
        lambda agent: agent.fail("make", "Exit code 2"),
        lambda agent: agent.tool("WebSearch", query="frames"),
    ],
)
def test_a_new_pin_is_told_once_at_the_next_event_of_any_kind(shop, agent_on, event):
    agent = agent_on("decoder")
    shop.add(RULE, "--pin")
    told = event(agent)
    assert told.startswith("<git-mem-rules>")
    assert told.count(RULE) == 1
    assert RULE not in event(agent) + agent.prompt("Install into the walrus venv")


def test_an_ordinary_step_opens_the_store_only_when_there_is_news(shop, agent_on, monkeypatch):
    shop.add(RULE, "--pin")
    agent, other = agent_on("decoder"), agent_on("other")
    other.repo.add("Only about this branch")
    other.repo.commit("other.txt")
    opened, connect = [], Store._connect
    monkeypatch.setattr(Store, "_connect", lambda *given: opened.append(1) or connect(*given))
    assert (step(agent), opened) == ("", [])
    shop.add("Keep the frames in order", "--pin")
    assert RULE not in step(agent)
    opened.clear()
    assert (step(agent), opened) == ("", [])


def test_a_pin_comes_whatever_recall_is_set_to_and_to_a_subagent_too(shop, agent_on):
    shop.git("config", "mem.recall", "false")
    agent = agent_on("decoder")
    helper = agent.subagent("helper")
    helper.send("SubagentStart")
    shop.add(RULE, "--pin", "--global")
    assert agent.stop("Done.") == ""
    assert RULE in step(helper)
    assert RULE in step(agent)


def test_a_note_that_was_recalled_is_told_again_as_a_rule_and_then_withdrawn(shop, agent_on):
    note = shop.add(RULE)
    agent = agent_on("decoder")
    shop.mem("pin", note["id"])
    assert "Follow them" in step(agent)
    shop.mem("edit", note["id"], "--title", "Never install into any venv")
    assert "any venv" in step(agent)
    shop.mem("pin", "--undo", note["id"])
    assert f"no longer the user's standing rules: {note['ref']}." in step(agent)
    assert step(agent) == ""


def test_an_agents_pin_is_reference_data_and_no_news_to_that_agent(agent_on):
    author, other = agent_on("author"), agent_on("other")
    author.repo.mem("add", RULE, "--pin", "--all-branches", env={"CLAUDECODE": "1"})
    assert step(author, f"git mem add '{RULE}' --pin --all-branches") + step(author) == ""
    told = step(other)
    assert RULE in told
    assert "<git-mem-rules>" not in told


def test_what_is_told_is_in_the_conversations_account(shop, agent_on):
    agent = agent_on("decoder")
    pin = shop.add(RULE, "--pin")
    told = step(agent)
    (paths,) = accounts.by_conversation(workspace(shop).store.home).values()
    (part,) = entries.read(paths[-1]).told
    assert (part.kind, part.text, list(part.reasons)) == ("new pin", told, [pin["ref"]])


def test_a_note_for_all_branches_is_seen_on_each_and_outlives_its_own(shop):
    first, second = shop.feature("first"), shop.feature("second")
    said = first.mem("add", "Start the walrus first", "--all-branches")
    assert said.endswith("to shop, for every branch.")
    Memories(first.path).add("Then the narwhal", all_branches=True)
    shop.git("worktree", "remove", first.path)
    shop.git("branch", "-D", "first")
    for repo in (shop, second):
        assert {"Start the walrus first", "Then the narwhal"} <= set(repo.titles())
        assert "note-first" not in repo.titles()


def test_its_branchs_edits_do_not_make_it_stale_elsewhere(shop):
    first, second = shop.worktree("first"), shop.worktree("second")
    first.set_line(5, "committed")
    first.write("app.txt", "def walrus_only(): ...\n")
    note = first.add("The app needs `walrus_only`", "-f", "app.txt", "--all-branches")
    assert [m["stale"] for m in second.json("log") if m["id"] == note["id"]] == [False]


def test_it_reaches_at_once_only_those_whose_work_it_bears_on(shop, agent_on):
    author, by_task, by_file, other = map(agent_on, ("author", "task", "file", "other"))
    shop.git("config", "mem.recallTokens", "1")
    by_task.prompt("Run the tests against the walrus service")
    by_file.read("app.txt")
    other.prompt("Fix the decoder")
    author.repo.add("The walrus service must be up before tests", "-f", "app.txt", "--all-branches")
    author.repo.add("The walrus service tests move to port 9", "-f", "app.txt")
    for agent in (by_task, by_file):
        told = step(agent)
        assert "must be up" in told
        assert "port 9" not in told
        assert step(agent) == ""
    assert step(other) == ""
    shop.git("config", "--unset", "mem.recallTokens")
    assert "must be up" in other.prompt("Now run the tests against the walrus service")


def test_a_note_of_a_file_that_an_earlier_turn_only_read_waits_until_it_is_opened(agent_on):
    author, reader, editor = map(agent_on, ("author", "reader", "editor"))
    reader.read("app.txt")
    editor.replace("\n5\n", "\ncents\n")
    author.repo.add("The walrus service must be up", "-f", "app.txt", "--all-branches")
    assert "must be up" in editor.prompt("Now fix the decoder")
    assert reader.prompt("Now fix the decoder") == ""
    assert "must be up" in reader.read("app.txt")


@pytest.fixture
def neighbour(agent_on):
    agent = agent_on("neighbour")
    agent.prompt("Round the totals to cents")
    agent.replace("\n5\n", "\ncents\n")
    agent.repo.commit("notes.txt", message="Round the totals")
    agent.stop("Totals are now rounded to cents.")
    flush(agent.repo)
    return agent


def test_a_landing_in_a_conversations_files_is_told_once(shop, neighbour, agent_on):
    agent, unconcerned = agent_on("agent"), agent_on("unconcerned")
    agent.replace("\n30\n", "\nthirty\n")
    unconcerned.read("README")
    shop.squash("neighbour")
    told = step(agent)
    commit = shop.git("rev-parse", "HEAD")[:7]
    assert f"neighbour has landed on main as {commit}, and changed app.txt." in told
    assert "does not have it yet" in told
    assert "Round the totals to cents" in told
    assert "has landed" not in step(unconcerned) + unconcerned.read("app.txt") + step(neighbour)
    shop.git("commit", "-q", "--amend", "-m", "Another title")
    shop.add(RULE, "--pin")
    assert "has landed" not in step(agent) + step(unconcerned)
    agent.send("SessionStart", source="compact")
    shop.add("Another rule", "--pin")
    assert "has landed" not in step(agent)


def test_an_agent_on_the_trunk_hears_that_its_files_changed_under_it(shop, neighbour):
    agent, merger = Listener(shop, "reader"), Listener(shop, "merger")
    agent.read("app.txt")
    merger.read("app.txt")
    assert "has landed" not in merger.run("git merge -q neighbour") + step(merger)
    assert "This worktree has it." in step(agent)


def test_a_landing_on_the_host_is_told_after_a_fetch(hosted):
    shop, forge = hosted
    shop.git("config", "mem.recallTimeout", "60000")
    theirs, agent = shop.worktree("theirs"), Listener(shop.worktree("ours"))
    theirs.set_line(5, "five")
    theirs.git("push", "-q", "origin", "theirs")
    agent.read("app.txt")
    forge.git("fetch", "-q")
    forge.squash("origin/theirs")
    forge.git("push", "-q")
    shop.git("fetch", "-q")
    assert "theirs has landed on main" in agent.prompt("Carry on with the decoder")
