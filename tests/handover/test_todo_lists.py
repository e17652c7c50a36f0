"""Every client's to-do list and sign of a cut-off turn, live and from its transcripts."""

import json
import time

import pytest

from git_mem import dates
from git_mem.hooks import agents
from tests.capture import talk
from tests.capture.agent import flush
from tests.handover.working import TASK, Worker, standing

pytestmark = pytest.mark.slow

WANTED = [("Stream", "completed"), ("Chunk", "in_progress"), ("Document", "pending")]


def items(text, statuses=("completed", "in_progress", "pending")):
    return [
        {"id": number, text: name, "status": status}
        for number, ((name, _), status) in enumerate(zip(WANTED, statuses, strict=True))
    ]


def listed(repo):
    (found,) = standing(repo)
    return [(todo["text"], todo["status"]) for todo in found["todos"]]


def load(repo, records, client):
    """As of a minute ago, on this branch."""
    began = dates.from_epoch(time.time() - 60)[:16]
    text = talk.text(repo.path, records, client).replace("2026-03-01T10:00", began)
    text = text.replace('"main"', '"export"').replace(
        '"id": "t1"', '"git": {"branch": "export"}, "id": "t1"'
    )
    repo.mem("import", "--from", "transcripts", repo.write("../talk.jsonl", text))


@pytest.mark.parametrize(
    ("client", "tool", "given"),
    [
        ("claude", "TodoWrite", {"todos": items("content")}),
        ("codex", "update_plan", {"plan": items("step")}),
        ("gemini", "write_todos", {"todos": items("description")}),
        ("opencode", "todowrite", {"todos": items("content")}),
        (
            "copilot",
            "manage_todo_list",
            {"todoList": items("title", ("completed", "in-progress", "not-started"))},
        ),
    ],
)
def test_a_whole_list_replaces_the_last(repo, client, tool, given):
    agent = Worker(repo, client=client)
    agent.prompt(TASK)
    agent.plan(("An earlier idea", "pending"))
    agent.tool(tool, **given)
    agent.tool(tool, **dict.fromkeys(given, 7))
    agent.finish("The writer streams.")

    assert listed(repo) == WANTED


def test_a_list_of_checkboxes_is_one_too(repo):
    agent = Worker(repo, client="copilot")
    agent.prompt(TASK)
    agent.tool("update_todo", todos="## Plan\n- [x] Stream\n- [ ] Document")
    agent.finish("The writer streams.")

    assert listed(repo) == [WANTED[0], WANTED[2]]


def test_tasks_are_followed_one_by_one_over_several_turns(repo):
    agent = Worker(repo)
    agent.prompt(TASK)
    for number, name in enumerate(("Stream", "Chunk", "Queue", "Docs"), 1):
        agent.tool("TaskCreate", {"task": {"id": str(number)}}, subject=name, description="More")
    agent.tool("TaskUpdate", taskId="1", status="completed")
    agent.finish("The writer streams.")
    agent.prompt("Go on")
    agent.tool("TaskUpdate", taskId="2", status="in_progress")
    agent.tool("TaskUpdate", taskId="2", description="In pieces")
    agent.tool("TaskUpdate", taskId="3", status="deleted")
    agent.tool("TaskUpdate", taskId="4", subject="Document")
    agent.tool("TaskUpdate", taskId="9", status="pending")
    given = {"todos": [{"content": "A subagent's own", "status": "pending"}]}
    agent.send("PostToolUse", tool_name="TodoWrite", tool_input=given, agent_id="a1")
    agent.hit_the_limit()

    assert listed(repo) == WANTED


def test_cursor_merges_its_list_and_says_when_a_turn_was_stopped(repo):
    def send(name, **fields):
        common = {"conversation_id": "c1", "workspace_roots": [str(repo.path)]}
        agents.handle("cursor", {"hook_event_name": name, **common, **fields})

    send("beforeSubmitPrompt", prompt=TASK)
    todos = items("content", ("completed", "pending", "pending"))
    send("postToolUse", tool_name="TodoWrite", tool_input={"todos": todos, "merge": False})
    change = {"todos": [{"id": 1, "status": "in_progress"}], "merge": True}
    send("postToolUse", tool_name="TodoWrite", tool_input=change)
    send("stop", status="aborted")
    flush(repo)

    assert (listed(repo), standing(repo)[0]["cut_off"]) == (WANTED, "interrupted")


def test_claude_codes_transcript_has_its_tasks_and_its_usage_limit(repo):
    records = [talk.user(TASK)]
    for number, (name, status) in enumerate(WANTED, 1):
        records += [
            talk.call("c", "TaskCreate", subject=name),
            talk.result("c", f"Task #{number} created successfully: {name}"),
            talk.call("u", "TaskUpdate", taskId=str(number), status=status),
            talk.result("u", f"Updated task #{number} status"),
        ]
    limit = talk.said("API Error: 429", model="<synthetic>")
    load(repo, [*records, limit | {"isApiErrorMessage": True, "error": "rate_limit"}], "claude")

    assert (listed(repo), standing(repo)[0]["cut_off"]) == (WANTED, "rate_limit")


LIMIT = talk.notice(
    "task_complete", turn_id="u1", error={"codex_error_info": "usage_limit_exceeded"}
)


def test_codexs_transcript_has_its_plan_and_its_usage_limit(repo):
    plan = {"name": "update_plan", "arguments": json.dumps({"plan": items("step")})}
    records = [
        talk.notice("user_message", message=TASK),
        {"type": "response_item", "payload": {"type": "function_call", "call_id": "p", **plan}},
        {"type": "response_item", "payload": {"type": "function_call_output", "call_id": "p"}},
    ]
    load(repo, [*records, LIMIT], "codex")

    assert (listed(repo), standing(repo)[0]["cut_off"]) == (WANTED, "usage_limit_exceeded")


def test_codex_tells_no_hook_of_its_usage_limit_and_need_not_be_closed(repo):
    rollout = talk.save(repo, [], client="codex")
    agent = Worker(repo, client="codex")
    agent.prompt(TASK, turn_id="u1", transcript_path=str(rollout))
    agent.tool("update_plan", plan=items("step"))
    assert standing(repo) == []

    talk.save(repo, [LIMIT], client="codex")
    assert standing(repo)[0]["cut_off"] == "usage_limit_exceeded"
    agent.leave()
    assert (listed(repo), standing(repo)[0]["cut_off"]) == (WANTED, "usage_limit_exceeded")
