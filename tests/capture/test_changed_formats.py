"""A client's events or transcripts stop making sense, and `doctor` and `import` say so."""

import json
from pathlib import Path

import pytest

from git_mem.capture.transcripts.opening import zstd
from git_mem.doctor import client_checks
from git_mem.doctor.environment import Environment
from git_mem.hooks import agents
from tests.capture import talk
from tests.capture.agent import RECORDINGS, memories, recorded

ID = "01a2abc4-5df5-70e1-a95c-84695dd56e12"
PLACES = {
    "bugfix": ".claude/projects/shop/1.jsonl",
    "codex": f".codex/sessions/2026/12/25/rollout-2026-12-25T05-55-02-{ID}.jsonl",
    "gemini": ".gemini/tmp/shop/chats/session-1.jsonl",
}
ARCHIVED = f".codex/archived_sessions/{Path(PLACES['codex']).name}"


def warnings():
    return [f.message for f in client_checks.formats(Environment()) if f.status == "warning"]


def save(place, content):
    file = Path.home() / place
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content if isinstance(content, bytes) else content.encode())


def imported(repo):
    return repo.call("import", "--from", "transcripts").stderr


def send(repo, name, old="", new=""):
    client = name if name in ("codex", "gemini") else "claude"
    for line in recorded(f"hooks/{name}", repo).replace(old, new).splitlines():
        agents.handle(client, json.loads(line))


@pytest.mark.parametrize(
    ("name", "old", "new", "lack"),
    [
        ("codex", '"prompt":', '"user_input":', "prompts without their text"),
        ("codex", '"last_assistant_message"', '"final"', "without the closing words"),
        ("gemini", '"prompt_response"', '"answer"', "without the closing words"),
        ("codex", '"session_id"', '"thread"', "without their conversation's id"),
        ("codex", '"hook_event_name"', '"event"', "events that could not be read"),
        ("codex", '"UserPromptSubmit"', '"PromptSent"', "events of an unknown kind"),
        ("codex", '"tool_name"', '"tool"', "without the tool's name"),
        ("codex", '"command":', '"script":', "commands without their text"),
        ("codex", '"tool_response"', '"output"', "commands without their result"),
        ("gemini", '"file_path"', '"target"', "edits whose file could not be told"),
        ("gemini", '"replace"', '"change_file"', "edits whose file could not be told"),
    ],
)
def test_events_that_have_changed_are_reported_until_they_are_right(repo, name, old, new, lack):
    for _ in range(3):
        send(repo, name, old, new)
    assert any(lack in warning for warning in warnings())
    send(repo, name)
    assert all("unknown kind" in warning for warning in warnings())


def test_events_that_are_no_json_are_reported(repo):
    for _ in range(3):
        repo.call("hook", "codex", stdin="event: Stop")
    found = [f for f in repo.json("doctor", check=False) if f["check"] == "formats"]
    assert [(f["status"], f["message"]) for f in found] == [
        ("warning", "Codex keeps sending events that could not be read")
    ]


def test_ordinary_events_raise_no_alarm(repo, agent):
    for file in sorted((RECORDINGS / "hooks").iterdir()):
        send(repo, file.stem)
    for _ in range(5):
        agent.prompt("")  # a picture
        agent.send("PostToolUseFailure", tool_name="Edit", tool_input={}, error="No file_path")
        agent.tool("mcp__crm__find", query="a b")
        agent.send("Notification", message="Claude needs your permission")
        agent.send("Stop", background_tasks=[{"description": "Run the tests"}])
    assert warnings() == []


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("codex", '"UserMessage"', '"HumanTurn"'),
        ("codex", '"task_complete"', '"turn_complete"'),
        ("codex", '"last_agent_message"', '"final"'),
        ("codex", '"payload"', '"data"'),
        ("codex", '"cwd"', '"folder"'),
        ("bugfix", '"message"', '"body"'),
        ("bugfix", '"content"', '"parts"'),
        ("bugfix", '"assistant"', '"model"'),
        ("gemini", '"content"', '"parts"'),
        ("gemini", '"type"', '"role"'),
        ("gemini", '"toolCalls"', '"actions"'),
        ("bugfix", '"tool_use"', '"invocation"'),
        ("bugfix", '"tool_use_id"', '"call"'),
    ],
)
def test_a_transcript_that_has_changed_is_reported(repo, name, old, new):
    save(PLACES[name], recorded(f"transcripts/{name}", repo).replace(old, new))
    assert "the client's format may have changed" in imported(repo)
    (warning,) = warnings()
    assert "latest transcript" in warning


def test_ordinary_transcripts_raise_no_alarm_wherever_they_stop(repo):
    for name, place in PLACES.items():
        rows = recorded(f"transcripts/{name}", repo).splitlines(keepends=True)
        for length in range(len(rows) + 1):
            save(place, "".join(rows[:length]))
            assert warnings() == [], (name, length)
    save(".claude/projects/shop/2.jsonl", '{"type": "summary", "summary": "A long talk"}\n' * 3)
    left = [talk.user("<command-name>/exit</command-name>"), talk.user("<local-command-stdout>")]
    save(".claude/projects/shop/3.jsonl", talk.text(repo.path, left))
    begun = [talk.user("Look into it") | {"isSidechain": True}, *[{"type": "x", "y": "a b"}] * 3]
    save(".claude/projects/shop/3/subagents/agent-a.jsonl", talk.text(repo.path, begun))
    assert imported(repo) == ""


def test_a_tools_schema_in_a_talk_is_no_unread_call(repo):
    schema = {"type": "api-request-shape", "tools": [{"properties": {"command": {}}}]}
    records = [talk.user("Why is the export slow?"), schema, talk.said("It sorts twice.")]
    save(PLACES["bugfix"], talk.text(repo.path, records))
    assert imported(repo) == ""


@pytest.mark.parametrize(
    "places",
    [[ARCHIVED], [f"{ARCHIVED}.zst"], [f"{PLACES['codex']}.zst", PLACES["codex"], ARCHIVED]],
    ids=["archived", "compressed", "all at once"],
)
def test_codexs_archived_and_compressed_rollouts_are_read_once(repo, places):
    plain = recorded("transcripts/codex", repo).encode()
    for place in places:
        save(place, zstd.compress(plain) if place.endswith(".zst") else plain)
    assert imported(repo) == ""
    (memory,) = memories(repo)
    assert memory.files_modified == ("src/auth/session.py",)
    assert repo.json("import", "--from", "transcripts", Path.home() / ".codex")["skipped"] == 1


def test_a_damaged_compressed_rollout_is_read_as_far_as_it_goes(repo):
    whole = zstd.compress(recorded("transcripts/codex", repo).encode())
    save(f"{ARCHIVED}.zst", whole + whole[:40])
    save(".codex/sessions/rollout-2.jsonl.zst", whole[:4] + b"nonsense")
    said = imported(repo)
    assert "read only the start of 1 file whose compression is damaged" in said
    assert "skipped 1 file that could not be read" in said
    assert len(memories(repo)) == 1
