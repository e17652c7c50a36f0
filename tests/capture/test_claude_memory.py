"""Claude Code's own memory files, as notes for the other agents."""

import os
import re
from pathlib import Path

import pytest

from git_mem.sync import rule
from tests.capture.agent import Agent, flush, memories, on_disk, titles

TITLE = "Integration tests must use a real Postgres"
FILE = f"""---
name: real-database
description: {TITLE}
metadata:
  type: feedback
---
Never mock it.

**Why:** a mocked one hid a broken migration.
"""


@pytest.fixture
def folder(repo):
    folder = (
        Path.home() / ".claude/projects" / re.sub("[^a-zA-Z0-9]", "-", str(repo.path)) / "memory"
    )
    folder.mkdir(parents=True)
    (folder / "real-database.md").write_text(FILE)
    (folder / "MEMORY.md").write_text(
        "# Memory\n\n- [Real database](real-database.md) — no mocks\n"
    )
    return folder


def test_a_file_reaches_other_agents_as_reference_data_and_not_claude_code(repo, folder):
    told = Agent(repo, "a", "codex").context()
    assert TITLE in told and "git-mem-rules" not in told
    assert titles(repo) == [TITLE]

    prompt = "Mock Postgres in the integration tests"
    claude = Agent(repo, "b")
    assert "Postgres" not in claude.context() + str(claude.prompt(prompt))
    assert "Postgres" in str(Agent(repo, "c", "codex").prompt(prompt))


def test_the_note_follows_the_files_edits_and_its_deletion(repo, folder):
    flush(repo)
    (first,) = memories(repo)
    (folder / "real-database.md").write_text(FILE.replace("Postgres", "MariaDB"))
    flush(repo)
    (note,) = memories(repo)
    assert (note.id, note.title) == (first.id, TITLE.replace("Postgres", "MariaDB"))

    (folder / "real-database.md").unlink()
    assert "MariaDB" not in Agent(repo, "a", "codex").context()
    (folder / "real-database.md").write_text(FILE)
    flush(repo)
    assert titles(repo) == [TITLE]


@pytest.mark.parametrize("command", [("archive",), ("forget", "--yes")])
def test_a_note_that_the_user_put_away_does_not_come_back(repo, folder, command):
    flush(repo)
    repo.mem(command[0], memories(repo)[0].id, *command[1:])
    (folder / "real-database.md").write_text(FILE + "More.\n")
    flush(repo)
    assert titles(repo) == []


def test_a_forgotten_note_does_not_come_back_under_another_name(repo, folder):
    flush(repo)
    repo.mem("forget", memories(repo)[0].id, "--yes")
    renamed = (folder / "real-database.md").rename(folder / "postgres.md")
    os.utime(renamed, (1_700_000_000, 1_700_000_000))
    flush(repo)
    assert titles(repo) == []


def test_a_file_with_no_front_matter_gives_a_note_for_each_section(repo, folder):
    (folder / "MEMORY.md").write_text(
        "# Memory\n## Docker\n- It runs on the host\n```\n# a comment\n```\n## Style\nTabs only.\n"
    )
    flush(repo)
    assert set(titles(repo)) == {TITLE, "Docker: It runs on the host", "Style: Tabs only"}


def test_secrets_and_private_text_are_not_kept(repo, folder):
    token = "ghp_" + "a1B2" * 9
    (folder / "ci.md").write_text(
        f"## CI\nUse {token} <private>a\n## Pay\nzanzibar</private> there"
    )
    flush(repo)
    assert len(titles(repo)) == 2
    assert on_disk(repo, token) + on_disk(repo, "zanzibar") == []


def test_it_stays_on_this_machine_until_the_user_names_it(repo, folder):
    flush(repo)
    (note,) = memories(repo)
    assert rule.why_it_stays(note, rule.Circumstances()) == rule.A_MEMORY_FILE
    assert rule.why_it_stays(note, rule.Circumstances(is_allowed=True)) is None


def test_it_can_be_turned_off(repo, folder):
    repo.git("config", "mem.claudeMemory", "false")
    flush(repo)
    assert titles(repo) == []
