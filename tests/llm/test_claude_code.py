"""The provider `claude`, with the real client and a scripted model."""

import json
import os
from pathlib import Path

import pytest

from git_mem.frozen import replace
from git_mem.llm import client
from git_mem.llm.client import LlmError
from git_mem.store import spending
from tests.llm.isolation import client_path, on_loopback_only
from tests.llm.mock import SILENCE, MockModel, Raw, Status, Stopped

pytestmark = pytest.mark.full
SCHEMA = {"type": "object", "properties": {"title": {"type": "string"}}, "required": ["title"]}


@pytest.fixture
def server(monkeypatch):
    with MockModel() as server:
        yield server.serve_clients(monkeypatch)


@pytest.fixture
def model(server, settings, store):
    return client.connect(settings(provider="claude", claudePath=client_path("claude")), store)


@on_loopback_only
def test_it_answers_without_tools_hooks_or_attachments(model, server, store, tmp_path):
    (tmp_path / "diary.txt").write_text("quietword")
    hook = {"type": "command", "command": f"touch {tmp_path}/hooked"}
    user_settings = Path.home() / ".claude" / "settings.json"
    user_settings.parent.mkdir()
    user_settings.write_text(json.dumps({"hooks": {"UserPromptSubmit": [{"hooks": [hook]}]}}))
    server.replies = ["Hello."]
    reply = model.complete("Be brief", f"Read @{tmp_path}/diary.txt")
    assert reply.text == "Hello."
    assert spending.today(store).tokens == reply.tokens > 0
    assert "Be brief" in server.text() and "quietword" not in server.text()
    assert "haiku" in server.requests[-1]["model"] and not server.requests[-1].get("tools")
    assert not (tmp_path / "hooked").exists()
    assert not list(Path.home().glob(".claude/projects/*/*.jsonl"))


@on_loopback_only
def test_it_gives_structured_output_from_the_model_named(model, server):
    server.replies = [{"title": "A"}, "Done."]
    assert replace(model, name="odd-7").complete("s", "p", schema=SCHEMA).data == {"title": "A"}
    assert server.requests[0]["model"] == "odd-7"


@pytest.mark.parametrize("reply", ["Only prose", Raw("<html>", "text/html")], ids=["prose", "html"])
@on_loopback_only
def test_a_malformed_reply_is_an_error(model, server, reply):
    server.replies = [reply]
    with pytest.raises(LlmError, match=r"unusable|reported an error|HTTP"):
        model.complete("s", "p", schema=SCHEMA)


@on_loopback_only
def test_a_refused_login_is_not_retried(model, server, store):
    server.replies = [Status(401)]
    with pytest.raises(LlmError, match=r"401.*log in"):
        model.complete("s", "p")
    assert spending.today(store) == spending.Spend(tokens=0, calls=1)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Status(400, "Your credit balance is too low to access it."), "no credit"),
        (Status(400, "prompt is too long: 9 tokens > 8 maximum"), "too long for the model"),
        (Stopped("refusal"), "refused to answer"),
    ],
    ids=["credit", "length", "refusal"],
)
@on_loopback_only
def test_what_cannot_succeed_is_named_and_asked_once(model, server, store, reply, cause):
    server.replies = [reply]
    with pytest.raises(LlmError, match=cause):
        model.complete("s", "p")
    assert spending.today(store).calls == 1


@on_loopback_only
def test_a_batch_file_gets_no_argument_that_cmd_would_mangle(server, settings, store, tmp_path):
    shim = tmp_path / "claude.cmd"
    shim.write_text(
        f'#!/bin/sh\nprintf %s "$*" >{tmp_path}/arguments\nexec {client_path("claude")} "$@"\n'
    )
    shim.chmod(0o755)
    server.replies = [{"title": "A"}, "Done."]
    model = client.connect(settings(provider="claude", claudePath=shim), store)
    model.complete("First & foremost\n100%", "p", schema=SCHEMA | {"description": "a|b"})
    assert not set("\n&%|") & set((tmp_path / "arguments").read_text())
    assert "First & foremost\n100%" in server.text(0)
    assert "a|b" in json.dumps(server.requests[0]["tools"])


@on_loopback_only
def test_a_rate_limit_is_retried_after_a_pause(model, server, pauses):
    server.replies = [Status(429), "Fine."]
    assert model.complete("s", "p").text == "Fine."
    assert len(pauses) == 1


@pytest.mark.posix("signals")
@on_loopback_only
def test_a_client_that_hangs_is_ended(model, server):
    server.replies = [SILENCE]
    with pytest.raises(LlmError, match="timed out"):
        replace(model, timeout=4).complete("s", "p")
    with pytest.raises(ChildProcessError):
        os.waitpid(-1, os.WNOHANG)
