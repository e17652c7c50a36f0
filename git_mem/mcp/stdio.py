"""Standard input and output, on which a request is answered though the input closes behind it.

The SDK drops such requests, so a script that pipes some in would not learn what they did.
"""

import os
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage
from mcp.types import JSONRPCError, JSONRPCNotification, JSONRPCRequest, JSONRPCResponse

from git_mem import logbook
from git_mem.streams import LIMIT, lines

_GRACE_SECONDS = 20
_POLL_SECONDS = 0.01
_PROBE_SECONDS = 0.1

Incoming = SessionMessage | Exception
Streams = tuple[MemoryObjectReceiveStream[Incoming], MemoryObjectSendStream[SessionMessage]]


class _Requests(anyio.AsyncFile[str]):
    """Standard input, less any line that is too long. The SDK's own would read it to its end."""

    def __init__(self) -> None:
        # As in the SDK, nothing that a tool starts can read what was meant for the server.
        private = open(os.dup(0), encoding="utf-8", errors="replace", closefd=False)  # noqa: SIM115
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        super().__init__(private)
        self._lines: Iterator[str | None] = lines(private)

    async def readline(self) -> str:
        while True:
            line = await anyio.to_thread.run_sync(next, self._lines, "")
            if line is not None:
                return line
            logbook.say(f"a message was passed over: {LIMIT}")


@asynccontextmanager
async def streams() -> AsyncIterator[Streams]:
    """What a server reads from, and writes to."""
    to_server, requests = anyio.create_memory_object_stream[Incoming]()
    replies, from_server = anyio.create_memory_object_stream[SessionMessage]()
    unanswered: set[str] = set()

    async def pass_requests() -> None:
        async with source, to_server:
            async for incoming in _without_abandoned_probe(source):
                _track(unanswered, incoming)
                await to_server.send(incoming)
            with anyio.move_on_after(_GRACE_SECONDS):
                while unanswered:
                    await anyio.sleep(_POLL_SECONDS)

    async def pass_replies() -> None:
        async with sink, from_server:
            async for outgoing in from_server:
                await sink.send(outgoing)
                if isinstance(outgoing.message, JSONRPCResponse | JSONRPCError):
                    unanswered.discard(str(outgoing.message.id))

    transport = stdio_server(_Requests())
    async with transport as (source, sink), anyio.create_task_group() as tasks, replies:
        tasks.start_soon(pass_requests)
        tasks.start_soon(pass_replies)
        yield requests, replies


async def _without_abandoned_probe(source: AsyncIterator[Incoming]) -> AsyncIterator[Incoming]:
    """After a slow start, Copilot CLI has given up on `server/discover` and sent `initialize`.

    The SDK would refuse that, once it had seen the probe.
    """
    async for incoming in source:
        waiting = [incoming]
        if _method(incoming) == "server/discover":
            with anyio.move_on_after(_PROBE_SECONDS):
                async for following in source:
                    waiting.append(following)
            if "initialize" in map(_method, waiting):
                del waiting[0]
        for each in waiting:
            yield each


def _method(incoming: Incoming) -> str:
    message = incoming.message if isinstance(incoming, SessionMessage) else None
    return message.method if isinstance(message, JSONRPCRequest) else ""


def _track(unanswered: set[str], incoming: Incoming) -> None:
    """A subscription and a cancelled request get no answer, and so are not waited for."""
    message = incoming.message if isinstance(incoming, SessionMessage) else None
    if isinstance(message, JSONRPCRequest) and not message.method.startswith("subscriptions/"):
        unanswered.add(str(message.id))
    elif isinstance(message, JSONRPCNotification) and message.method == "notifications/cancelled":
        unanswered.discard(str((message.params or {}).get("requestId")))
