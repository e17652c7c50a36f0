"""A model on loopback that plays a script of tool calls, in the protocol of each real client."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_LIMIT = {"type": "usage_limit_reached", "message": "You have reached your usage limit"}


class ScriptedModel(ThreadingHTTPServer):
    """Each request that offers tools gets the next call, or the closing words once none is left.

    With None for closing words, the account has by then reached its usage limit.
    """

    def __init__(self, calls, closing):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.calls, self.closing = list(calls), closing
        self.requests = []  # the conversation that each of those carried, as JSON text
        self.tools = ""  # those that the last offered
        self.first = ""  # the first of those, with its system prompt
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def next_call(self, body, conversation):
        if not body.get("tools"):
            return None
        self.requests.append(json.dumps(body[conversation], ensure_ascii=False))
        self.first = self.first or json.dumps(body, ensure_ascii=False)
        self.tools = json.dumps(body["tools"])
        return self.calls.pop(0) if self.calls else None


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        model = self.server
        if model.closing is None and not model.calls:
            return self._send(429, "application/json", json.dumps({"error": _LIMIT}))
        if path == "/v1/messages":
            events = _anthropic(model.next_call(body, "messages"), model.closing, body["model"])
        elif path == "/v1/responses":
            events = _openai(model.next_call(body, "input"), model.closing)
        elif path == "/v1/chat/completions":
            events = _chat(model.next_call(body, "messages"), model.closing)
        elif path.endswith(":streamGenerateContent"):
            events = _gemini(model.next_call(body, "contents"), model.closing)
        else:
            return self.send_error(404)
        return self._send(200, "text/event-stream", "".join(map(_framed, events)))

    def _send(self, status, kind, text):
        data = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("X-Should-Retry", "false")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


def _framed(event):
    if event is None:
        return "data: [DONE]\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


def _new_id(kind):
    return f"{kind}_{os.urandom(12).hex()}"


def _anthropic(call, closing, model):
    usage = {"input_tokens": 100, "output_tokens": 20}
    message = {"id": _new_id("msg"), "type": "message", "role": "assistant", "model": model}
    if call:
        block = {"type": "tool_use", "id": _new_id("toolu"), "name": call["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call["input"])}
    else:
        block = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": closing}
    reason = "tool_use" if call else "end_turn"
    return [
        {"type": "message_start", "message": message | {"content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def _openai(call, closing):
    if call:
        item = {"type": "function_call", "call_id": _new_id("call"), "name": call["name"]}
        item["arguments"] = json.dumps(call["input"])
        if "namespace" in call:  # that of an MCP server
            item["namespace"] = call["namespace"]
    else:
        item = {"type": "message", "id": _new_id("msg"), "role": "assistant"}
        item["content"] = [{"type": "output_text", "text": closing}]
    response = {"id": _new_id("resp")}
    usage = {"input_tokens": 100, "output_tokens": 20, "total_tokens": 120}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response | {"usage": usage}},
    ]


def _chat(call, closing):
    delta = {"role": "assistant", "content": closing}
    if call:
        function = {"name": call["name"], "arguments": json.dumps(call["input"])}
        made = {"index": 0, "id": _new_id("call"), "type": "function", "function": function}
        delta = {"role": "assistant", "tool_calls": [made]}
    chunk = {"id": _new_id("chat"), "object": "chat.completion.chunk", "created": 1, "model": "x"}
    end = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}
    usage = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120}
    return [
        chunk | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]},
        chunk | {"choices": [end], "usage": usage},
        None,
    ]


def _gemini(call, closing):
    part = {"text": closing}
    if call:
        part = {"functionCall": {"name": call["name"], "args": call["input"]}}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "usageMetadata": {"totalTokenCount": 120}}]
