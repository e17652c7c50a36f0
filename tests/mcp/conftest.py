import asyncio

import pytest
from mcp import Client
from mcp.types import Implementation

from git_mem.mcp import server
from git_mem.mcp.access import Access


class Tools:
    """The official client, joined to a server that was started in the working folder."""

    def __init__(self, *arguments, **options):
        self._server = server.create(Access.at(".", *arguments, **options))
        self.client_name = "test"
        self.meta = None

    def __call__(self, tool, /, **arguments):
        return self._reply(tool, arguments, is_error=False)

    def refusal(self, tool, /, **arguments):
        return self._reply(tool, arguments, is_error=True)

    def _reply(self, tool, arguments, is_error):
        async def call():
            named = Implementation(name=self.client_name, version="1")
            async with Client(self._server, client_info=named) as client:
                return await client.call_tool(tool, arguments, meta=self.meta)

        result = asyncio.run(call())
        (content,) = result.content
        assert result.is_error == is_error, content.text
        assert "unexpected error" not in content.text
        return content.text


@pytest.fixture
def started_in(monkeypatch):
    def start(folder, *arguments, **options):
        monkeypatch.chdir(folder)
        return Tools(*arguments, **options)

    return start


@pytest.fixture
def tools(repo, started_in):
    return started_in(repo.path)
