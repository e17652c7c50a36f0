"""`learn` through the real Claude Code and Codex, of conversations that they really held."""

import pytest

from tests.capture.real_client import call, converse
from tests.llm.isolation import client_path, on_loopback_only
from tests.llm.mock import MockModel
from tests.sandbox import Repo

pytestmark = pytest.mark.full

CORRECTION = "No, we never mock the database here. Use the real Postgres, please."
TITLE = "Test against the real Postgres, never a mock"
LESSON = {
    "action": "add",
    "id": None,
    "turns": [1],
    "title": TITLE,
    "why": "The user objected to a mocked database.",
    "user_said": "we never mock the database here",
    "when": "always",
    "topics": [],
    "files": [],
    "reach": "project",
}


@pytest.mark.parametrize(("first", "second"), [("claude", "codex"), ("codex", "claude")])
@on_loopback_only
def test_a_correction_made_to_one_client_reaches_another(tmp_path, monkeypatch, first, second):
    repo = Repo.create(tmp_path / "shop").init("--agent=claude", "--agent=codex", "--global")
    repo.git("config", "mem.provider", first)
    repo.git("config", "mem.observe", "false")
    repo.git("config", f"mem.{first}Path", client_path(first))
    edit = {
        "claude": call("Write", file_path=str(repo.path / "db.txt"), content="real"),
        "codex": call("exec_command", cmd="echo real > db.txt"),
    }
    converse(repo, CORRECTION, [edit[first]], "The fixture now starts a server.", client=first)
    repo.mem("flush")

    with MockModel({"changes": [LESSON]}, "Done.") as model:
        model.serve_clients(monkeypatch)
        (change,) = repo.json("learn", "--yes")["changes"]
    assert (change["action"], change["title"]) == ("added", TITLE)
    assert CORRECTION in model.text(0)
    # Our hooks are registered with that client, and neither briefed nor captured the learner.
    assert "Project memory from git mem" not in model.text(0)
    repo.mem("flush")
    assert repo.json("learn", "--dry-run")["conversations"] == 0

    assert TITLE in converse(repo, "Add a coupon field", client=second)[0]
