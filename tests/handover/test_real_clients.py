"""Work that one real client leaves unfinished is picked up by another."""

import pytest

from tests.capture.real_client import call, converse
from tests.handover.working import HANDED_OVER, TASK
from tests.sandbox import Repo

pytestmark = pytest.mark.full

WITH_PLANS = ("-c", "tools.update_plan.enabled=true")
WITH_TASKS = ("--allowedTools", "TaskCreate,TaskUpdate")


def plan(*statuses):
    steps = ("Switch the handler to chunks", "Update the export docs")
    return [{"step": step, "status": status} for step, status in zip(steps, statuses, strict=True)]


def on_a_branch(tmp_path, *clients):
    repo = Repo.create(tmp_path / "shop")
    repo.commit("Makefile", "check:\n\t@test -f handler.txt || (echo 'Error: no chunks'; false)\n")
    repo.init(*(f"--agent={client}" for client in clients))
    repo.git("switch", "-qc", "export")
    return repo


def test_codex_picks_up_what_claude_code_left_at_its_usage_limit_and_hands_it_back(tmp_path):
    repo = on_a_branch(tmp_path, "claude", "codex")
    begun = [
        call("TaskCreate", subject="Stream the writer", description="Row by row"),
        call("TaskCreate", subject="Switch the handler to chunks", description="No buffer"),
        call("TaskCreate", subject="Update the export docs", description="The manual"),
        call("Write", file_path=str(repo.path / "writer.txt"), content="streams"),
        call("TaskUpdate", taskId="1", status="completed"),
        call("Bash", command="make check"),
        call("Read", file_path=str(repo.path / "Makefile")),
    ]
    converse(repo, TASK, begun, None, options=WITH_TASKS)

    went_on = [
        call("exec_command", cmd="echo chunks > handler.txt"),
        call("exec_command", cmd="make check"),
        call("update_plan", plan=plan("completed", "in_progress")),
    ]
    requests = converse(repo, "Continue where Claude stopped", went_on, None, WITH_PLANS, "codex")

    assert requests[-1].count(HANDED_OVER) == 1
    for told in (
        f"Task: {TASK}",
        "cut off by a usage limit",
        "To do (1 of 3 done):\\n- Switch the handler to chunks\\n- Update the export docs",
        "Failed at its last run: `make check`",
        "Uncommitted: writer.txt",
    ):
        assert told in requests[0]

    finishing = [call("Write", file_path=str(repo.path / "docs.txt"), content="It streams.")]
    requests = converse(repo, "Carry on", finishing, "The export docs now describe streaming.")

    assert requests[0].count("Left unfinished on export") == 1
    for told in ("(codex, today)", TASK, "usage limit", "(in progress) Update the export docs"):
        assert told in requests[0]
    assert "Failed at its last run" not in requests[0]
    repo.mem("flush")
    assert repo.json("context")["hand_overs"] == []


@pytest.mark.parametrize(
    ("client", "tool", "text"),
    [("gemini", "write_todos", "description"), ("opencode", "todowrite", "content")],
)
def test_other_clients_lists_are_handed_over(tmp_path, client, tool, text):
    repo = on_a_branch(tmp_path, client)
    todo = {text: "Update the export docs", "status": "pending"}
    if client == "opencode":
        todo["priority"] = "high"

    converse(repo, TASK, [call(tool, todos=[todo])], "I have made a plan.", client=client)

    repo.mem("flush")
    assert "To do (0 of 1 done):\n- Update the export docs" in repo.mem("context")
