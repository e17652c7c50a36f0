"""A conversation held under GIT_MEM_DISABLED is never imported from its transcript."""

import json
import os
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from git_mem.hooks import agents
from tests.capture.agent import Agent, flush, memories, on_disk, recorded
from tests.capture.real_client import converse
from tests.capture.test_backfill import lines, run, save
from tests.sandbox import Repo

KEPT_OUT = "skipped {} of conversations held under GIT_MEM_DISABLED"


@pytest.fixture
def disabled(repo, monkeypatch):
    def send(session, name="SessionStart", client="claude", **fields):
        event = {"session_id": session, "cwd": str(repo.path), "hook_event_name": name}
        with monkeypatch.context() as patch:
            patch.setenv("GIT_MEM_DISABLED", "1")
            return agents.handle(client, event | fields)

    return send


def stamp(seconds):
    return (datetime.now(UTC) + timedelta(seconds=seconds)).isoformat()


def ask(animal):
    return f"Why does the {animal} export fail each night?"


def answer(animal):
    return f"The {animal} export fails because its password expired."


def claude(repo, session, *turns):
    """Each turn is an animal and its time. A fork keeps only the ids and times of its copies."""
    records = []
    for animal, seconds in turns:
        common = {"sessionId": session, "cwd": str(repo.path), "timestamp": stamp(seconds)}
        for kind, text in (("user", ask(animal)), ("assistant", answer(animal))):
            said = {"type": kind, "uuid": f"{kind}-{animal}", "message": {"content": text}}
            records.append(common | said)
    return lines(records)


def codex(repo, animal, *metas):
    records = [("session_meta", {"cwd": str(repo.path)} | meta) for meta in metas]
    records.append(("event_msg", {"type": "user_message", "message": ask(animal)}))
    records.append(("event_msg", {"type": "task_complete", "last_agent_message": answer(animal)}))
    return lines({"timestamp": stamp(0), "type": kind, "payload": it} for kind, it in records)


def told(repo):
    text = str([memory.body for memory in memories(repo)])
    return [animal for animal in ("ibex", "okapi", "zebra") if animal in text]


@pytest.mark.parametrize(
    ("client", "name", "files"),
    [
        ("claude", "bugfix", "2 transcripts"),
        ("codex", "codex", "1 transcript"),
        ("gemini", "gemini", "1 transcript"),
    ],
)
def test_each_clients_run_stays_out_and_leaves_no_text(
    repo, tmp_path, disabled, client, name, files
):
    for each in (name, "bugfix.subagent") if client == "claude" else (name,):
        save(tmp_path / f"talk/{each}.jsonl", recorded(f"transcripts/{each}", repo))
    for event in map(json.loads, recorded(f"hooks/{name}", repo).splitlines()):
        event["transcript_path"] = str(tmp_path / f"talk/{name}.jsonl")
        assert disabled(event["session_id"], client=client, **event) == {}

    counts = run(repo, tmp_path / "talk")

    assert (memories(repo), counts.notes) == ([], (KEPT_OUT.format(files),))
    assert on_disk(repo, "expire ") + on_disk(repo, "is_expired") + on_disk(repo, "Sessions") == []


def test_one_disabled_turn_keeps_a_conversation_out_but_no_other(repo, tmp_path, disabled):
    disabled("resumed", source="resume")
    save(tmp_path / "talk/a.jsonl", claude(repo, "resumed", ("okapi", 1), ("ibex", 2)))
    save(tmp_path / "talk/b.jsonl", claude(repo, "beside", ("zebra", 1)))
    run(repo, tmp_path / "talk")
    assert told(repo) == ["zebra"]


def test_a_fork_stays_out_after_its_original_is_deleted(repo, tmp_path, disabled):
    disabled("original")
    original = save(tmp_path / "talk/a.jsonl", claude(repo, "original", ("okapi", 1)))
    disabled("original", "Stop", transcript_path=str(original))
    original.unlink()
    save(tmp_path / "talk/b.jsonl", claude(repo, "fork", ("okapi", 1), ("ibex", 2)))
    run(repo, tmp_path / "talk")
    assert told(repo) == []


def test_forks_of_a_killed_run_stay_out_but_not_what_it_was_forked_from(repo, tmp_path, disabled):
    turns = [("zebra", -60), ("okapi", 5), ("ibex", 9)]
    for number, session in enumerate(("original", "killed", "fork"), 1):
        save(tmp_path / f"talk/{session}.jsonl", claude(repo, session, *turns[:number]))
    disabled("killed")
    run(repo, tmp_path / "talk")
    assert told(repo) == ["zebra"]


def test_codexs_forks_and_subagents_stay_out_at_any_depth(repo, tmp_path, disabled):
    disabled("secret", client="codex")
    spawned = {"subagent": {"thread_spawn": {"parent_thread_id": "fork"}}}
    save(tmp_path / "talk/1.jsonl", codex(repo, "ibex", {"id": "helper", "source": spawned}))
    save(tmp_path / "talk/2.jsonl", codex(repo, "ibex", {"id": "fork", "forked_from_id": "secret"}))
    # An older version copies the original's first record too.
    save(tmp_path / "talk/3.jsonl", codex(repo, "okapi", {"id": "secret"}, {"id": "original"}))
    save(tmp_path / "talk/4.jsonl", codex(repo, "zebra", {"id": "original"}))
    run(repo, tmp_path / "talk")
    assert told(repo) == ["zebra"]


def test_geminis_subagent_stays_out(repo, tmp_path, disabled):
    disabled("parent", client="gemini")
    save(tmp_path / "chats/parent/helper.jsonl", recorded("transcripts/gemini", repo))
    assert run(repo, tmp_path / "chats").notes == (KEPT_OUT.format("1 transcript"),)


def test_a_run_outside_any_repository_that_is_set_up_is_noted(repo, tmp_path, disabled):
    disabled("above", cwd=str(tmp_path))
    run(repo, save(tmp_path / "a.jsonl", claude(repo, "above", ("okapi", 1))))
    assert told(repo) == []


def test_a_later_turn_is_captured_without_the_conversations_title(repo, tmp_path, disabled):
    disabled("s1")
    title = lines([{"type": "ai-title", "aiTitle": "Find out why the okapi export fails"}])
    path = save(tmp_path / "a.jsonl", claude(repo, "s1", ("okapi", 1)) + title)
    agent = Agent(repo)
    agent.prompt("Fix the zebra crash", transcript_path=str(path))
    agent.edit()
    agent.stop("Fixed the zebra crash.")
    flush(repo)
    assert told(repo) == ["zebra"]
    assert on_disk(repo, "okapi") == []


def test_the_user_is_told_if_the_run_cannot_be_noted(disabled):
    Path(os.environ["GIT_MEM_HOME"], "kept-out").touch()
    reply = disabled("s1", "UserPromptSubmit", prompt="Hello")
    assert "a later import could take this conversation" in reply["systemMessage"]


@pytest.mark.full
@pytest.mark.parametrize("client", ["claude", "codex", "gemini"])
def test_a_real_clients_run_stays_out_when_it_is_forked_or_resumed(tmp_path, client):
    repo = Repo.create(tmp_path / "shop").init("--agent", client)
    off = {"GIT_MEM_DISABLED": "1"}
    converse(repo, ask("okapi"), closing=answer("okapi"), client=client, variables=off)
    options = {"claude": ["--continue", "--fork-session"], "gemini": ["--resume", "latest"]}
    originals = list(Path.home().glob(".claude/projects/*/*.jsonl"))
    for rollout in Path.home().glob(".codex/sessions/**/*.jsonl"):
        options["codex"] = ["fork", rollout.stem[-36:], "-"]
    converse(repo, ask("zebra"), closing=answer("zebra"), client=client, options=options[client])
    for original in originals:
        original.unlink()

    notes = repo.json("import", "--from", "transcripts")["notes"]

    assert "GIT_MEM_DISABLED" in notes[0]
    assert told(repo) == ["zebra"]
    assert on_disk(repo, "okapi") == []
