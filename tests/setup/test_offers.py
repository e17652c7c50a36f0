"""What `init` offers on a terminal."""

import os
from pathlib import Path

import pytest

from tests.capture.agent import flush, recorded
from tests.llm.mock import MockModel
from tests.sandbox import Repo
from tests.terminal import converse

INIT = ["init", "--no-history"]
IMPORT, LEARN = "Import now? [y/N]", "conversations? [y/N]"


@pytest.fixture
def shop(repo, tmp_path):
    """With a past conversation, one of another project, and only Codex installed."""
    home = Repo(Path.home())
    home.write(".claude/projects/shop/1.jsonl", recorded("transcripts/bugfix", repo))
    home.write(
        ".codex/sessions/rollout-1.jsonl", recorded("transcripts/codex", Repo(tmp_path / "x"))
    )
    codex = home.write("bin/codex", f"#!/bin/sh\ntouch {tmp_path}/called\n")
    codex.chmod(0o755)
    repo.git("config", "--global", "mem.codexPath", codex)
    repo.git("config", "--global", "mem.claudePath", home.path / "bin/claude")
    return repo


def choices(repo):
    names = ("mem.provider", "mem.observe", "mem.learn")
    return [repo.git("config", "--local", name, check=False) for name in names]


def unread(repo):
    return repo.json("learn", "--dry-run")["conversations"]


def test_a_yes_to_importing_is_no_yes_to_a_model_and_a_no_is_not_asked_again(shop, tmp_path):
    screen = converse(shop, INIT, (IMPORT, "y\n"), (LEARN, "\n"))
    assert "Found 1 past conversation " in screen and unread(shop) == 1
    estimate = shop.json("learn", "--dry-run")["estimated_tokens"]
    assert f"about {estimate:,} tokens" in screen and "your own Codex" in screen
    assert choices(shop) == ["", "", "false"]
    assert "[y/N]" not in converse(shop, INIT)
    flush(shop)
    assert not (tmp_path / "called").exists()


def test_learning_takes_the_installed_client_and_no_call_at_each_turn(shop):
    converse(shop, INIT, (IMPORT, "n\n"), (LEARN, "y\n"))
    assert choices(shop) == ["codex", "false", "true"] and unread(shop) == 0
    assert "[y/N]" not in converse(shop, INIT)


def test_the_users_own_provider_is_left_as_it_is_and_learns_what_was_imported(shop):
    with MockModel({"changes": []}) as model:
        model.configure(shop)
        screen = converse(shop, INIT, (IMPORT, "y\n"), (LEARN, "y\n"))
        flush(shop)
        assert "the openai provider" in screen and choices(shop) == ["openai", "", "true"]
        assert (len(model.requests), unread(shop)) == (1, 0)


def test_only_a_person_is_asked_and_yes_answers_nothing(shop):
    assert "[y/N]" not in shop.call(*INIT, stdin="y\ny\n").stderr
    assert "[y/N]" not in converse(shop, [*INIT, "--yes"])
    assert "[y/N]" not in converse(shop, INIT, env={"CLAUDECODE": "1"})
    assert choices(shop) == ["", "", ""] and unread(shop) == 0
    converse(shop, INIT, (IMPORT, "n\n"), (LEARN, "n\n"))


@pytest.mark.parametrize("setting", [("mem.provider", "none"), ("mem.codexPath", os.devnull)])
def test_nothing_is_offered_that_is_done_refused_or_impossible(shop, setting):
    shop.mem("import", "--from", "transcripts")
    shop.git("config", "--global", *setting)
    assert "[y/N]" not in converse(shop, INIT)
