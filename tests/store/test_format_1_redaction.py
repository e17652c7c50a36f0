import json

import pytest

from git_mem.capture.in_hook import payloads
from git_mem.store import format_1_redaction
from tests.capture import talk


@pytest.mark.parametrize("prompt", ["Add a --password option", "Fix redis-cli -a madeupword ping"])
def test_a_turn_that_was_redacted_differently_is_not_imported_again(
    repo, tmp_path, monkeypatch, prompt
):
    edit = {"type": "tool_use", "id": "1", "name": "Edit", "input": {"file_path": "app.txt"}}
    said = [
        ("user", prompt),
        ("assistant", [edit]),
        ("user", [{"type": "tool_result", "tool_use_id": "1", "content": "ok"}]),
        ("assistant", [{"type": "text", "text": "Fixed the cache check: the port was wrong."}]),
    ]
    usual = {"cwd": str(repo.path), "sessionId": "s", "timestamp": "2026-03-01T10:00:00Z"}
    rows = [usual | {"type": kind, "message": {"content": content}} for kind, content in said]
    transcript = tmp_path / "s.jsonl"
    transcript.write_text("\n".join(map(json.dumps, rows)))
    with monkeypatch.context() as earlier:
        earlier.setattr(payloads, "redact", format_1_redaction.redact)
        repo.mem("import", "--from", "transcripts", transcript)
    before = repo.mem("export")
    assert "cache check" in before
    repo.mem("import", "--from", "transcripts", transcript)
    assert repo.mem("export") == before


def test_a_forgotten_turn_is_known_by_its_closing_words_and_a_later_one_is_not(
    repo, tmp_path, monkeypatch
):
    def load(*prompts):
        said = []
        for number, prompt in enumerate(prompts, 1):
            said += [talk.user(prompt), *talk.edit(repo, str(number), "x"), talk.said("Done.")]
        (tmp_path / "s.jsonl").write_text(talk.text(repo.path, said))
        repo.mem("import", "--from", "transcripts", tmp_path / "s.jsonl")

    secret = "Fix redis-cli -a madeupword ping"
    with monkeypatch.context() as earlier:
        earlier.setattr(payloads, "redact", format_1_redaction.redact)
        load(secret)
    repo.mem("forget", "--yes", "--no-commits")
    load(secret, "Spell out the second number")
    stored = repo.mem("export")
    assert "second number" in stored and "redis" not in stored
