"""The real clients call `remember` from worktrees."""

import json

import pytest

from tests.capture.real_client import call, converse
from tests.sandbox import Repo, sql

pytestmark = pytest.mark.full

CRON, REDIS = "Jobs run on cron", "Jobs run on Redis"
NOTE = {"title": REDIS, "type": "decision", "supersedes": [1]}
IN_CODEX = call("remember", **NOTE) | {"namespace": "mcp__git_mem"}


def decided(tmp_path, client):
    repo = Repo.create(tmp_path / "shop").init("--agent", client)
    repo.add(CRON, "-t", "decision")
    return repo


def filed():
    return dict(sql("SELECT title, project FROM observations WHERE source = 'mcp'"))


@pytest.mark.parametrize("is_announced", [True, False], ids=["now", "as 0.2.0 registered it"])
def test_claude_code_remembers_where_each_of_its_agents_is(tmp_path, is_announced):
    repo = decided(tmp_path, "claude")
    if not is_announced:
        settings = json.loads((repo.path / ".claude/settings.local.json").read_text())
        del settings["hooks"]["PreToolUse"]
        repo.write(".claude/settings.local.json", json.dumps(settings))
        assert {f["check"]: f["status"] for f in repo.json("doctor")}["agents"] == "ok"
    task = {"description": "Try Kafka", "prompt": "Try it", "run_in_background": False}
    calls = [
        call("EnterWorktree", name="redis"),
        call("mcp__git-mem__remember", **NOTE),
        call("mcp__git-mem__search", query="jobs"),
        call("ExitWorktree", action="keep"),
        call("mcp__git-mem__remember", title="Prices are in cents"),
        call("Agent", isolation="worktree", **task),
        call("mcp__git-mem__remember", **NOTE | {"title": "Jobs run on Kafka"}),
    ]
    requests = converse(repo, "Try some queues for the jobs", calls)

    assert f"Remembered #2 in shop/worktree-redis: {REDIS}" in requests[2]
    assert requests[3].count(REDIS) > requests[2].count(REDIS)
    projects = filed()
    assert projects.pop("Jobs run on Kafka").startswith("shop/worktree-agent-")
    assert projects == {REDIS: "shop/worktree-redis", "Prices are in cents": "shop"}
    assert ("#4 in shop/worktree-agent-" in "".join(requests)) == is_announced
    assert repo.titles("-t", "decision") == [CRON]


def test_codex_remembers_in_the_worktree_that_it_is_changing(tmp_path):
    repo = decided(tmp_path, "codex")
    tree = repo.worktree("redis")
    patch = f"*** Begin Patch\n*** Add File: {tree.path}/redis.py\n+QUEUE = 1\n*** End Patch"
    calls = [call("exec_command", cmd=f"apply_patch <<'EOF'\n{patch}\nEOF\n"), IN_CODEX]
    options = ["--add-dir", str(tree.path)]
    requests = converse(repo, "Try Redis in ../redis", calls, options=options, client="codex")

    assert (tree.path / "redis.py").exists()
    assert f"in shop/redis: {REDIS}" in requests[-1]
    assert repo.titles("-t", "decision") == [CRON]


def test_codex_remembers_in_a_worktree_of_its_own(tmp_path):
    repo = decided(tmp_path, "codex")
    converse(repo, "Try Redis", [IN_CODEX], options=["--worktree"], client="codex")

    assert filed()[REDIS].startswith("shop/")
    assert repo.titles("-t", "decision") == [CRON]
