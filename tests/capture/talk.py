"""Made-up transcripts, a record at a time."""

import json


def user(content):
    return {"type": "user", "message": {"role": "user", "content": content}}


def said(text, **more):
    return {"type": "assistant", "message": {"content": [{"type": "text", "text": text}], **more}}


def call(call_id, name, **given):
    block = {"type": "tool_use", "id": call_id, "name": name, "input": given}
    return {"type": "assistant", "message": {"content": [block]}}


def result(call_id, text, **more):
    return user([{"type": "tool_result", "tool_use_id": call_id, "content": text, **more}])


def edit(repo, old="1", new="one"):
    given = {"file_path": str(repo.path / "app.txt"), "old_string": old, "new_string": new}
    return [call("e", "Edit", **given), result("e", "ok")]


def run(command):
    return [call("b", "Bash", command=command), result("b", "")]


def notice(kind, **more):
    """One of Codex's records. The others here are Claude Code's."""
    return {"type": "event_msg", "payload": {"type": kind, **more}}


def text(folder, records, client="claude", session="t1"):
    common = {"sessionId": session, "cwd": str(folder), "gitBranch": "main"}
    if client == "codex":
        common = {}
        records = [
            {"type": "session_meta", "payload": {"id": session, "cwd": str(folder)}},
            *records,
        ]
    lines = []
    for second, record in enumerate(records):
        lines.append(
            json.dumps({**common, "timestamp": f"2026-03-01T10:00:{second:02}Z", **record})
        )
    return "\n".join(lines) + "\n"


def save(repo, records, **options):
    path = repo.path.parent / "talk.jsonl"
    path.write_text(text(repo.path, records, **options))
    return path


def load(repo, records, **options):
    return repo.json("import", "--from", "transcripts", save(repo, records, **options))
