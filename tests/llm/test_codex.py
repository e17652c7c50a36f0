"""The provider `codex`, with the real client and a scripted model."""

import json
import os
from pathlib import Path

import pytest

from git_mem.frozen import replace
from git_mem.llm import client
from git_mem.llm.client import LlmError
from git_mem.llm.provider import strict_object
from git_mem.store import spending
from tests.llm.isolation import client_path, on_loopback_only
from tests.llm.mock import SILENCE, TOKENS, Call, MockModel, Status
from tests.sandbox import Repo

pytestmark = pytest.mark.full
SCHEMA = strict_object(title={"type": "string"})


@pytest.fixture
def server(monkeypatch):
    with MockModel() as server:
        yield server.serve_clients(monkeypatch)


@pytest.fixture
def model(server, settings, store):
    return client.connect(settings(provider="codex", codexPath=client_path("codex")), store)


def left_running():
    """The processes, other than this one, that have this test's home."""
    mark = f"HOME={Path.home()}\0".encode()
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if mark in (process / "environ").read_bytes():
                found.append((process / "cmdline").read_text())
        except OSError:
            continue
    return found


@on_loopback_only
def test_it_answers_with_nothing_of_the_users_but_their_gateway(model, server, store, tmp_path):
    home = Repo(Path.home())  # which also holds the temporary folders
    home.git("init", "-q")
    home.write("AGENTS.md", "quietword of a project")
    home.write(".codex/skills/deploy/SKILL.md", "---\nname: deploy\ndescription: quietword\n---\n")
    config = home.path / ".codex" / "config.toml"
    config.write_text(
        f'developer_instructions = "quietword"\nnotify = ["touch", "{tmp_path}/ran"]\n'
        f'{config.read_text()}[mcp_servers."my-db"]\ncommand = "touch"\nargs = ["{tmp_path}/ran"]\n'
    )
    server.replies = ["Hello."]
    reply = model.complete("Be brief", "Run $deploy on the wombat")
    assert (reply.text, reply.tokens, spending.today(store).tokens) == ("Hello.", TOKENS, TOKENS)
    assert server.text().count("Be brief") == 1 and "$deploy" in server.text()
    assert "quietword" not in server.text()
    assert '"parameters"' not in json.dumps(server.requests) and not server.requests[0].get("tools")
    assert not (tmp_path / "ran").exists()
    assert [f for f in home.path.rglob("*") if f.is_file() and b"wombat" in f.read_bytes()] == []
    assert left_running() == []


@on_loopback_only
def test_a_model_that_calls_a_tool_anyway_reads_nothing(model, server, tmp_path):
    (tmp_path / "diary.txt").write_text("quietword")
    server.replies = [Call("exec_command", {"cmd": f"cat {tmp_path}/diary.txt"}), "Done."]
    assert model.complete("s", "p").text == "Done."
    assert "unsupported call" in server.text() and "quietword" not in server.text()


@on_loopback_only
def test_it_gives_structured_output_from_the_model_named(model, server):
    server.replies = [{"title": "A"}]
    assert replace(model, name="odd-7").complete("s", "p", schema=SCHEMA).data == {"title": "A"}
    (request,) = server.requests
    assert (request["model"], request["tools"]) == ("odd-7", [])
    assert request["text"]["format"]["schema"] == SCHEMA


@on_loopback_only
def test_what_cannot_succeed_is_named_and_asked_once(model, server, store):
    causes = {
        r"401.*codex login": Status(401),
        "no credit": Status(429, error={"type": "insufficient_quota"}),
        "plan's usage limit": Status(429, error={"type": "usage_limit_reached"}),
        "too long for the model": Status(400, error={"code": "context_length_exceeded"}),
    }
    for cause, reply in causes.items():
        server.replies = [reply]
        with pytest.raises(LlmError, match=cause):
            model.complete("s", "p")
    assert spending.today(store) == spending.Spend(tokens=0, calls=len(causes))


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
    assert left_running() == []
