"""A scripted model on loopback, which speaks Anthropic's protocol and both of OpenAI's.

    with MockModel(Status(429), {"title": "A JSON reply"}, "A text reply") as model:
        model.configure(repo, "openai")
        ...
        assert "the prompt" in model.text(0)

Each request takes the next reply, and the last one is repeated. A function is called with the
request's body, and returns a reply.
"""

import json
import os
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

KEY = "made-up-key"
TOKENS = 120  # what each reply says that it cost
SILENCE = object()  # a reply that never comes
_READ = ("system", "messages", "instructions", "input")


@dataclass(frozen=True)
class Status:
    code: int
    message: str = "Scripted failure"
    headers: dict = field(default_factory=dict)
    error: dict = field(default_factory=dict)  # further members of the body's `error`


@dataclass(frozen=True)
class Stopped:
    """An empty reply with this reason for stopping."""

    reason: str


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: dict


@dataclass(frozen=True)
class Raw:
    """A body sent as it is, with status 200."""

    body: str
    content_type: str = "application/json"


class MockModel:
    def __init__(self, *replies):
        self.replies = list(replies) or ["Done."]
        self.requests = []  # bodies, in order of arrival
        self.headers = []  # with names in lower case
        self.closing = threading.Event()

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def write_env(self):
        """Point both providers at this server, in the store's `.env`."""
        file = Path(os.environ["GIT_MEM_HOME"], ".env")
        file.parent.mkdir(exist_ok=True)
        file.write_text(
            f"ANTHROPIC_BASE_URL={self.url}\nANTHROPIC_AUTH_TOKEN={KEY}\n"
            f"OPENAI_BASE_URL={self.url}/v1\nOPENAI_API_KEY={KEY}\n"
        )
        return file

    def serve_clients(self, monkeypatch):
        """Make this server the model of the real Claude Code and Codex."""
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("ANTHROPIC_BASE_URL", self.url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
        monkeypatch.setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
        monkeypatch.setenv("GATEWAY_KEY", KEY)
        config = Path.home() / ".codex" / "config.toml"
        config.parent.mkdir(exist_ok=True)
        config.touch()
        config.write_text(
            f'model_provider = "gateway"\n{config.read_text()}\n[model_providers.gateway]\n'
            f'name = "Gateway"\nbase_url = "{self.url}/v1"\nenv_key = "GATEWAY_KEY"\n'
            "request_max_retries = 0\nstream_max_retries = 0\n"
        )
        return self

    def configure(self, repo, provider="openai", model="mock-model"):
        """Make this server the repository's model."""
        self.write_env()
        repo.git("config", "mem.provider", provider)
        repo.git("config", "mem.llmModel", model)
        return self

    def text(self, index=-1):
        """Everything that one request gave the model to read."""
        request = self.requests[index]
        return "\n".join(_strings([request.get(part) for part in _READ]))

    def next_reply(self, body, headers):
        self.requests.append(body)
        self.headers.append({name.lower(): value for name, value in headers.items()})
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        return reply(body) if callable(reply) else reply


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        if path not in _PROTOCOLS:
            return self.send_error(404)
        reply = self.server.model.next_reply(body, self.headers)
        if reply is SILENCE:
            return self.server.model.closing.wait()
        if isinstance(reply, Status):
            error = {"type": "api_error", "message": reply.message} | reply.error
            body = json.dumps({"type": "error", "error": error})
            return self._send(Raw(body), reply.code, reply.headers)
        if isinstance(reply, Raw):
            return self._send(reply)
        return self._send(_PROTOCOLS[path](body, reply))

    def _send(self, raw, code=200, headers=None):
        data = raw.body.encode()
        self.send_response(code)
        described = {"Content-Type": raw.content_type, "Content-Length": len(data)}
        for name, value in (described | (headers or {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


def _stop_reason(reply, usual):
    return reply.reason if isinstance(reply, Stopped) else usual


def _as_text(reply):
    if isinstance(reply, Stopped):
        return ""
    return reply if isinstance(reply, str) else json.dumps(reply)


def _completion(body, reply):
    message = {"role": "assistant", "content": _as_text(reply)}
    choice = {"index": 0, "message": message, "finish_reason": _stop_reason(reply, "stop")}
    usage = {"prompt_tokens": TOKENS - 20, "completion_tokens": 20, "total_tokens": TOKENS}
    return Raw(json.dumps({"id": "1", "model": body["model"], "choices": [choice], "usage": usage}))


def _message(body, reply):
    usage = {"input_tokens": TOKENS - 20, "output_tokens": 20}
    head = {"id": "1", "type": "message", "role": "assistant", "model": body["model"]}
    text = _as_text(reply)
    if not body.get("stream"):
        content = [{"type": "text", "text": text}]
        reason = _stop_reason(reply, "end_turn")
        return Raw(json.dumps(head | {"content": content, "stop_reason": reason, "usage": usage}))
    # Claude Code streams, and takes structured output as a call of the one tool that it offers.
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": text}
    if is_call := bool(body.get("tools")) and not isinstance(reply, str | Stopped):
        block = {"type": "tool_use", "id": "toolu_1", "name": body["tools"][0]["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": text}
    stop = {"stop_reason": "tool_use" if is_call else _stop_reason(reply, "end_turn")}
    events = [
        {"type": "message_start", "message": head | {"content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]
    return _stream(events)


def _response(body, reply):
    """As Codex takes it. A `Call` is made whether or not its tool was offered."""
    content = [{"type": "output_text", "text": "" if isinstance(reply, Call) else _as_text(reply)}]
    item = {"type": "message", "id": "msg_1", "role": "assistant", "content": content}
    if isinstance(reply, Call):
        item = {"type": "function_call", "call_id": "call_1", "name": reply.tool}
        item["arguments"] = json.dumps(reply.arguments)
    usage = {"input_tokens": TOKENS - 20, "output_tokens": 20, "total_tokens": TOKENS}
    done = {"type": "response.completed", "response": {"id": "resp_1", "usage": usage}}
    return _stream([{"type": "response.output_item.done", "item": item}, done])


_PROTOCOLS = {
    "/v1/messages": _message,
    "/v1/chat/completions": _completion,
    "/v1/responses": _response,
}


def _stream(events):
    stream = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    return Raw(stream, "text/event-stream")


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)
