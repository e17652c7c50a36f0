"""Runs the real Claude Code client against a scripted model, cut off from every network.

`converse` starts this module in a network namespace that has only loopback. There it serves the
model, runs the client with an environment built from nothing, and prints the model's requests.
"""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

CLIENT = Path(__file__).parents[2] / ".tools/claude/node_modules/.bin/claude"
_TOOLS = "Read,Edit,Write,Bash,mcp__git-mem"
_ISOLATED = ("unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh")


def call(tool, **arguments):
    return {"type": "tool_use", "name": tool, "input": arguments}


def converse(repo, prompt, calls=(), closing="Done.", options=()):
    """One conversation. Returns the messages of each request that offered tools, as JSON text."""
    assert CLIENT.exists(), "install the client with `make tools`"
    script = {"prompt": prompt, "calls": calls, "closing": closing, "options": options}
    return json.loads(
        repo.run(*_ISOLATED, sys.executable, __file__, stdin=json.dumps(script)).stdout
    )


class _Model(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path.partition("?")[0] != "/v1/messages":
            return self.send_error(404)
        script, block = self.server.script, None
        if body.get("tools"):
            self.server.requests.append(json.dumps(body["messages"], ensure_ascii=False))
            if script["calls"]:
                block = script["calls"].pop(0) | {"id": f"toolu_{os.urandom(12).hex()}"}
        events = _stream(body["model"], block or {"type": "text", "text": script["closing"]})
        data = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)
        return None

    def log_message(self, *_):
        pass


def _stream(model, block):
    usage = {"input_tokens": 100, "output_tokens": 20}
    message = {"id": f"msg_{os.urandom(12).hex()}", "type": "message", "role": "assistant"}
    if block["type"] == "text":
        empty, delta = {"text": ""}, {"type": "text_delta", "text": block["text"]}
    else:
        empty = {"input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
    reason = "end_turn" if block["type"] == "text" else "tool_use"
    return [
        {
            "type": "message_start",
            "message": message | {"model": model, "content": [], "usage": usage},
        },
        {"type": "content_block_start", "index": 0, "content_block": block | empty},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def _environment(port):
    """Without GIT_MEM_HOME, as when an editor starts the client."""
    scratch = Path.home() / "scratch"
    scratch.mkdir(mode=0o700, exist_ok=True)
    return {
        **{name: os.environ[name] for name in ("PATH", "HOME", "LANG", "GIT_CONFIG_NOSYSTEM")},
        **dict.fromkeys(("TMPDIR", "CLAUDE_CODE_TMPDIR", "XDG_RUNTIME_DIR"), str(scratch)),
        "SHELL": "/bin/bash",
        "ANTHROPIC_API_KEY": "made-up-key",
        "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{port}",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }


def _main():
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Model)
    server.script, server.requests = json.load(sys.stdin), []
    threading.Thread(target=server.serve_forever, daemon=True).start()
    options = [*server.script["options"], "--permission-mode", "dontAsk", "--allowedTools", _TOOLS]
    subprocess.run(
        [CLIENT, "-p", *options],
        input=server.script["prompt"].encode(),
        stdout=sys.stderr,
        env=_environment(server.server_port),
        timeout=300,
        check=True,
    )
    assert not server.script["calls"], "the client stopped early"
    print(json.dumps(server.requests))


if __name__ == "__main__":
    _main()
