"""The real executable, on real pipes."""

import asyncio
import os

from mcp import Client, StdioServerParameters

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
