import json

from tests.web.serving import titles


def test_queued_events_are_counted_and_can_be_processed_at_once(repo, client):
    file = str(repo.write("auth.py", "TTL = 3600\n"))
    edit = {"tool_name": "Write", "tool_input": {"file_path": file, "content": "TTL = 3600\n"}}
    events = [
        {"hook_event_name": "UserPromptSubmit", "prompt": "Make sessions expire"},
        {"hook_event_name": "PostToolUse", "tool_response": {}, **edit},
    ]
    for event in events:
        given = event | {"session_id": "one", "cwd": str(repo.path)}
        repo.mem("hook", "claude", stdin=json.dumps(given))
    waiting = client.get("/api/pending-queue").json()
    assert (waiting["events"], waiting["items"][0]["project"]) == (2, "shop")

    assert client.post("/api/pending-queue/process").json()["events"] == 0
    assert titles(client.get("/api/observations?file=auth.py"))
