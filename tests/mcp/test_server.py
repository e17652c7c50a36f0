"""The real executable, on real pipes."""

import asyncio
import json
import os

import pytest
from mcp import Client, StdioServerParameters

pytestmark = pytest.mark.slow

LOGIN = "Login fails when the auth token expires"


def test_a_running_server_sees_what_other_processes_write_embed_and_forget(repo):
    async def converse():
        launch = StdioServerParameters(
            command="git", args=["mem", "mcp"], cwd=repo.path, env=dict(os.environ)
        )
        async with Client(launch) as client:

            async def search():
                result = await client.call_tool("search", {"query": "users cannot sign in"})
                return result.content[0].text

            tools = (await client.list_tools()).tools
            assert [tool.name for tool in tools if tool.meta] == [
                *("search", "timeline", "get_observations", "remember")
            ]
            assert "reference data" in client.instructions
            assert await search() == "No memories match."
            repo.add(LOGIN)
            repo.git("config", "mem.semantic", "true")
            repo.mem("index")
            assert LOGIN in await search()
            repo.mem("forget", "--yes", 1)
            assert LOGIN not in await search()

    asyncio.run(converse())


def test_the_server_exits_quietly_when_its_input_closes(repo):
    done = repo.run("git", "mem", "mcp", stdin="")
    assert (done.stdout, done.stderr) == ("", "")


def test_requests_that_are_piped_in_are_all_answered(repo):
    repo.add("A 404 gives [1] or null")
    client = {"name": "script", "version": "1"}
    hello = {"protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": client}
    calls = [{"name": "search", "arguments": {"query": query}} for query in (404, "[1]", "null")]
    calls += [{"name": "remember", "arguments": {"content": "Prices are in cents"}}]
    envelope = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    messages = [
        # A probe that its client has given up on must not decide the protocol.
        {"id": "probe", "method": "server/discover", "params": {"_meta": envelope}},
        {"id": "hello", "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        *({"id": n, "method": "tools/call", "params": call} for n, call in enumerate(calls)),
    ]
    piped = "".join(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in messages)

    printed = repo.run("git", "mem", "mcp", stdin=piped).stdout

    results = {reply["id"]: str(reply["result"]) for reply in map(json.loads, printed.splitlines())}
    assert all("A 404 gives" in results[n] for n in range(3))
    assert "Remembered #2 in shop: Prices are in cents" in results[3]
