"""Talking to an MCP server's process as a client of the release's day did."""

import json

HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "test", "version": "1"},
}


def exchange(repo, command, *requests):
    """Sends each (method, parameters) to one server, and returns the results in that order."""
    messages = [
        {"id": "hello", "method": "initialize", "params": HELLO},
        {"method": "notifications/initialized"},
    ]
    for number, (method, parameters) in enumerate(requests):
        messages.append({"id": number, "method": method, "params": parameters})
    lines = "".join(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in messages)
    printed = repo.run(*command, stdin=lines).stdout
    replies = {reply.get("id"): reply for reply in map(json.loads, printed.splitlines())}
    return [replies[number]["result"] for number in range(len(requests))]


def call_tools(repo, command, *calls):
    """The text that each (tool, arguments) gives. The server may run them in any order."""
    requests = [("tools/call", {"name": tool, "arguments": given}) for tool, given in calls]
    results = exchange(repo, command, *requests)
    assert not [result for result in results if result.get("isError")]
    return [result["content"][0]["text"] for result in results]
