"""A conversation moves from worktree to worktree, while its server stays where it started."""

import sqlite3

import pytest

from git_mem.hooks import agents
from tests.capture.agent import Agent, no_worker  # noqa: F401
from tests.sandbox import sql

CRON, REDIS = "Jobs run on cron", "Jobs run on Redis"
NOTE = {"title": REDIS, "type": "decision", "supersedes": [1]}
REMEMBER = "mcp__git-mem__remember"


@pytest.fixture(autouse=True)
def decided(repo, tools):
    repo.add(CRON, "-t", "decision")
    tools.client_name = "claude-code"


def decisions(tree):
    return tree.titles("-t", "decision")


def entering(repo, name, session="s1"):
    """A conversation that begins on the trunk, and moves to a new worktree."""
    Agent(repo, session).prompt("Try it in a worktree")
    agent = Agent(repo.worktree(name), session)
    agent.tool("EnterWorktree")
    return agent


def confirm(agent, reply, **fields):
    agent.send("PostToolUse", tool_name=REMEMBER, tool_input=NOTE, tool_response=reply, **fields)


def codex(tree, name, **fields):
    event = {"session_id": "c1", "cwd": str(tree.path), "hook_event_name": name}
    agents.handle("codex", event | fields)


def test_a_note_is_filed_in_the_worktree_that_the_conversation_entered(repo, tools):
    agent = entering(repo, "a")
    assert f"in shop/a: {REDIS}" in tools("remember", **NOTE)
    assert (decisions(repo), decisions(agent.repo)) == ([CRON], [REDIS])


def test_it_stays_there_in_later_turns_until_it_leaves(repo, tools):
    agent = entering(repo, "a")
    agent.stop("Done.")
    agent.prompt("Go on")
    assert "in shop/a:" in tools("remember", title="One", project="shop")
    Agent(repo).tool("ExitWorktree", action="keep")
    assert "in shop:" in tools("remember", title="Two")


def test_reads_see_what_the_conversations_worktree_sees(repo, tools):
    agent = entering(repo, "a")
    agent.repo.add(REDIS, "-t", "decision", "--supersedes", 1)
    for reply in (tools("search", query="jobs"), tools("timeline", query="jobs")):
        assert REDIS in reply
        assert CRON not in reply
    assert CRON in tools("search", query="jobs", cwd=str(repo.path))


def test_an_announced_call_is_placed_among_subagents_that_call_at_once(repo, tools):
    Agent(repo).prompt("Have two subagents try it")
    for name in "ab":
        subagent = Agent(repo.worktree(name))
        subagent.send("SubagentStart", agent_id=name)
        subagent.send("PreToolUse", agent_id=name, tool_name=REMEMBER, tool_use_id=f"call-{name}")
    Agent(repo).send("PreToolUse", tool_name=REMEMBER, tool_use_id="call-main")
    for call, project in (("call-b", "shop/b"), ("call-main", "shop"), ("call-a", "shop/a")):
        tools.meta = {"claudecode/toolUseId": call}
        assert f"in {project}:" in tools("remember", title=f"From {call}")


@pytest.mark.parametrize("caller", ["a", "b", "trunk"])
def test_a_note_of_one_of_several_conversations_is_seen_nowhere_until_its_hook(repo, tools, caller):
    others = {"a": entering(repo, "a"), "b": entering(repo, "b", "s2"), "trunk": Agent(repo, "s3")}
    others["trunk"].prompt("Carry on here")
    reply = tools("remember", **NOTE)
    assert [decisions(each.repo) for each in others.values()] == [[CRON]] * 3
    assert sql("SELECT superseded_by FROM observations WHERE id = 1") == [(None,)]

    confirm(others[caller], reply)
    for name, each in others.items():
        assert decisions(each.repo) == [REDIS if caller in (name, "trunk") else CRON]
    assert "not placed" not in repo.mem("status")


def test_two_conversations_that_remember_the_same_each_get_their_own(repo, tools):
    first, second = entering(repo, "a"), entering(repo, "b", "s2")
    replies = [tools("remember", **NOTE), tools("remember", **NOTE)]
    confirm(second, replies[1])
    confirm(first, replies[0])
    rows = sql("SELECT project FROM observations WHERE title = ? ORDER BY id", REDIS)
    assert rows == [("shop/a",), ("shop/b",)]


def test_a_held_note_keeps_its_file_and_lands_with_its_branch(repo, tools):
    Agent(repo).prompt("Have a subagent try it")
    tree = repo.worktree("a")
    Agent(tree).send("SubagentStart", agent_id="x")
    head = tree.commit("redis.py")
    given = NOTE | {"files": [str(tree.path / "redis.py")]}
    tools("remember", **given)
    # As from a client whose hook is not given the reply.
    Agent(tree).send("PostToolUse", agent_id="x", tool_name=REMEMBER, tool_input=given)
    assert decisions(repo) == [CRON]
    repo.squash("a")
    (note,) = repo.json("log", "-t", "decision")
    assert (note["title"], note["files_modified"], note["commit"]) == (REDIS, ["redis.py"], head)


def test_a_note_that_no_hook_claims_is_kept_for_the_user_to_place(repo, tools):
    entering(repo, "a"), entering(repo, "b", "s2")
    tools("remember", **NOTE)
    assert "not placed" in repo.mem("status")
    assert REDIS not in tools("search", query="jobs")
    repo.mem("adopt", "--branch", "not placed")
    assert decisions(repo) == [REDIS]


def test_a_reader_that_cannot_be_placed_is_told_whose_view_it_has(repo, tools):
    entering(repo, "a").repo.add(REDIS)
    entering(repo, "b", "s2")
    reply = tools("search", query="jobs")
    assert REDIS not in reply
    assert f"this is what {repo.path} sees" in reply


def test_the_conversation_that_the_client_names_is_told_from_its_neighbours(
    repo, tools, monkeypatch
):
    entering(repo, "a"), entering(repo, "b", "s2")
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "s2")
    assert "in shop/b:" in tools("remember", **NOTE)


def test_a_conversation_that_was_cleared_in_a_worktree_is_still_followed(repo, tools, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "s1")
    agent = entering(repo, "a")
    agent.send("SessionEnd", reason="clear")
    cleared = Agent(agent.repo, "s2")
    cleared.send("SessionStart", source="clear")
    cleared.prompt("Go on")
    assert "in shop/a:" in tools("remember", **NOTE)


def test_no_note_goes_to_a_neighbour_that_cannot_have_called(repo, tools):
    Agent(repo.worktree("own-server"), "s2").prompt("Work here")
    entering(repo, "idle", "s3").stop("Done.")
    entering(repo, "ended", "s4").send("SessionEnd")
    assert "in shop:" in tools("remember", title="One")
    entering(repo, "busy", "s5")
    tools.client_name = "claude-ai"
    assert "in shop:" in tools("remember", title="Two")


def test_a_guess_is_corrected_by_the_hook_and_a_named_folder_is_not(repo, tools):
    neighbour = entering(repo, "a")
    confirm(Agent(repo, "unheard"), tools("remember", **NOTE))
    assert decisions(repo) == [REDIS]
    confirm(neighbour, tools("remember", title="Meant for the trunk", cwd=str(repo.path)))
    assert "Meant for the trunk" in repo.titles()


def test_a_turn_that_changes_a_worktree_from_the_main_one_remembers_there(repo, tools):
    tree = repo.worktree("a")
    tools.client_name, tools.meta = "codex-mcp-client", {"sessionId": "c1"}
    codex(repo, "UserPromptSubmit", prompt="Try it in ../a")
    codex(tree, "PostToolUse", tool_name="Bash", tool_input={"command": "cat app.txt"})
    assert "in shop:" in tools("remember", title="It only looked")
    codex(tree, "PostToolUse", tool_name="Bash", tool_input={"command": "git commit -am Try"})
    assert "in shop/a:" in tools("remember", title="It worked there")
    codex(repo, "Stop")
    codex(repo, "UserPromptSubmit", prompt="Now something else")
    assert "in shop:" in tools("remember", title="Another turn")


def test_an_agent_with_a_worktree_stays_there_whatever_it_edits(repo, tools):
    agent = entering(repo, "a")
    for tree in (repo, repo.worktree("b")):
        agent.edit(tree.path / "app.txt")
        assert "in shop/a:" in tools("remember", title=f"After {tree.path.name}")


def test_a_note_is_moved_only_once(repo, tools):
    first, second = entering(repo, "a"), entering(repo, "b", "s2")
    reply = tools("remember", **NOTE)
    confirm(first, reply)
    confirm(second, reply)
    assert (decisions(first.repo), decisions(second.repo)) == ([REDIS], [CRON])
    with pytest.raises(sqlite3.IntegrityError):
        sql("UPDATE observations SET project = 'shop' WHERE id = 2")


def test_a_held_note_is_not_synced(repo, tools, tmp_path):
    repo.git("clone", "-q", "--bare", repo.path, tmp_path / "remote.git")
    repo.git("remote", "add", "origin", tmp_path / "remote.git")
    entering(repo, "a"), entering(repo, "b", "s2")
    tools("remember", **NOTE)
    repo.mem("sync", "--yes")
    sent = repo.git("-C", tmp_path / "remote.git", "log", "--all", "-p", "--text")
    assert CRON in sent
    assert REDIS not in sent
