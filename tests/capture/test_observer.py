import os
from pathlib import Path

import pytest

from git_mem.capture import modes, queue
from git_mem.errors import InputError
from git_mem.llm import client
from tests.capture.agent import flush, memories, replay, titles, workspace
from tests.llm.mock import MockModel, Status

OBSERVATION = {
    "type": "bugfix",
    "title": "Sessions expire again",
    "subtitle": "Two units were mixed.",
    "narrative": "The age was always negative.",
    "facts": ["issued_at is in milliseconds"],
    "concepts": ["gotcha", "made-up"],
    "files": ["src/auth/session.py", "/etc/invented"],
}
SUMMARY = dict.fromkeys(("request", "investigated", "learned", "completed", "next_steps"), "Expiry")
REPLY = {"observations": [OBSERVATION], "summary": SUMMARY}


@pytest.fixture(autouse=True)
def no_backoff(monkeypatch):
    monkeypatch.setattr(client, "FIRST_PAUSE_SECONDS", 0)


def test_a_model_writes_the_memory_in_the_chosen_language_from_real_files_only(repo):
    repo.git("config", "mem.language", "German")
    with MockModel(REPLY) as model:
        model.configure(repo, model="inherit")
        replay(repo, "bugfix")
        replay(repo, "resume")

    memory = memories(repo)[0]
    assert (memory.title, memory.concepts) == ("Sessions expire again", ("gotcha",))
    assert memory.files == ("src/auth/session.py",)
    assert titles(repo, "summary") == ["Expiry"]
    assert [request["model"] for request in model.requests] == ["example-model"] * 2
    assert all(word in model.text(0) for word in ("German", "AssertionError", "stay logged in"))
    assert '"summary_so_far": {"request": "Expiry"' in model.text(1)


@pytest.mark.parametrize(
    "reply",
    [
        "Sure! Here is my summary.",
        REPLY | {"observations": [OBSERVATION | {"title": " "}]},
        REPLY | {"observations": [OBSERVATION | {"type": "poem"}]},
        {"observations": ["Fixed"]},
        "[]",
        Status(401),
    ],
)
def test_a_model_that_fails_loses_no_turn_and_the_user_is_told(repo, agent, reply):
    agent.fix("zebra")
    agent.fix("okapi")
    with MockModel(reply) as model:
        model.configure(repo)
        flush(repo)

    assert titles(repo) == ["Fixed the zebra crash", "Fixed the okapi crash"]
    assert len(model.requests) <= client.ATTEMPTS
    assert "recorded without a model" in agent.start()["systemMessage"]


@pytest.mark.parametrize(
    "reply",
    [
        {"observations": [{"type": "Bugfix", "title": "Stripes", "facts": "Odd", "mood": "glad"}]},
        {"type": "bugfix", "title": "Stripes", "facts": ["Odd"], "summary": "A fix"},
        [{"type": "bugfix", "title": "Stripes", "facts": ["Odd"], "subtitle": None}],
    ],
)
def test_a_reply_that_strays_from_the_schema_is_used_if_its_meaning_is_plain(repo, agent, reply):
    agent.fix("zebra")
    with MockModel(reply) as model:
        model.configure(repo)
        flush(repo)

    assert [(m.type, m.title, m.facts) for m in memories(repo)] == [("bugfix", "Stripes", ("Odd",))]
    assert len(model.requests) == 1


def test_an_edit_is_recorded_though_the_model_finds_nothing_to_say(repo, agent):
    agent.fix("zebra")
    with MockModel(REPLY | {"observations": []}) as model:
        model.configure(repo)
        flush(repo)

    assert titles(repo) == ["Fixed the zebra crash"]


def test_no_model_is_paid_for_an_empty_turn_a_repeat_or_by_default(repo, agent):
    with MockModel(REPLY) as model:
        model.write_env()
        replay(repo, "bugfix")
        model.configure(repo)
        replay(repo, "bugfix")
        agent.prompt("thanks")
        agent.stop("You're welcome.")
        flush(repo)

    assert (model.requests, len(memories(repo))) == ([], 1)


def test_the_quiet_mode_keeps_fixes_and_passes_over_the_rest(repo):
    repo.git("config", "mem.mode", "quiet")

    for name in ("bugfix", "resume", "failures"):
        replay(repo, name)

    assert [memory.type for memory in memories(repo)] == ["bugfix"]


@pytest.mark.parametrize("setting", ["law", "law.toml"])
def test_a_users_own_mode_is_found_by_name_or_path(repo, agent, setting):
    own = Path(os.environ["GIT_MEM_HOME"], "modes")
    own.mkdir()
    content = 'role = "You are a clerk."\r\ntypes = ["Ruling"]\r\n'.encode("utf-16")
    (own if setting == "law" else repo.path).joinpath("law.toml").write_bytes(content)
    repo.git("config", "mem.mode", setting)

    agent.fix("zebra")
    flush(repo)
    with MockModel(REPLY | {"observations": [OBSERVATION | {"type": "ruling"}]}) as model:
        model.configure(repo)
        agent.fix("okapi")
        flush(repo)

    assert titles(repo, "ruling") == ["Fixed the zebra crash", "Sessions expire again"]
    assert "You are a clerk." in model.text()


def test_a_missing_mode_loses_no_turn(repo, agent):
    repo.git("config", "mem.mode", "nonesuch")

    agent.fix("zebra")
    flush(repo)

    assert titles(repo) == ["Fixed the zebra crash"]
    assert "mem.mode is 'nonesuch'" in queue.pending(workspace(repo)).failure


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("role =", "TOML"),
        ("rolle = 'x'", "'rolle'"),
        ("types = []", "at least one"),
        ("skip = 1", "skip"),
    ],
)
def test_a_bad_mode_file_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "mode.toml").write_text(content)

    with pytest.raises(InputError, match=cause):
        modes.load(str(tmp_path / "mode.toml"))
