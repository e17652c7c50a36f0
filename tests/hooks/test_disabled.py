"""GIT_MEM_DISABLED keeps one run of an agent out of capture and recall."""

import asyncio

import pytest
from mcp import Client

from git_mem.hooks import agents
from git_mem.mcp import server
from git_mem.mcp.access import Access
from tests.capture.agent import Agent, no_worker  # noqa: F401 - a fixture


def start(repo):
    event = {"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(repo.path)}
    return agents.handle("claude", event)


@pytest.mark.parametrize("value", ["1", "TRUE", "please"])
def test_a_disabled_run_is_neither_recorded_nor_reminded(repo, monkeypatch, value):
    repo.add("Prices are in cents")
    monkeypatch.setenv("GIT_MEM_DISABLED", value)
    assert start(repo) == {}
    Agent(repo).fix("zebra")
    monkeypatch.delenv("GIT_MEM_DISABLED")
    repo.mem("flush")
    assert repo.titles() == ["Prices are in cents"]


@pytest.mark.parametrize("value", ["", "0", "false"])
def test_a_value_that_says_no_leaves_memory_on(repo, monkeypatch, value):
    repo.add("Prices are in cents")
    monkeypatch.setenv("GIT_MEM_DISABLED", value)
    assert "Prices are in cents" in str(start(repo))


def test_a_disabled_server_offers_no_tools(repo, monkeypatch):
    monkeypatch.setenv("GIT_MEM_DISABLED", "1")

    async def listed():
        async with Client(server.create(Access.at(str(repo.path)))) as client:
            return await client.list_tools()

    assert asyncio.run(listed()).tools == []


def test_commands_and_gits_hooks_go_on(repo, monkeypatch):
    monkeypatch.setenv("GIT_MEM_DISABLED", "1")
    repo.add("Typed by hand")
    repo.commit("a.txt", message="Add a")
    assert sorted(repo.titles()) == ["Add a", "Typed by hand"]
