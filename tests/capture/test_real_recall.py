"""What each real client sends to its model, once git mem is registered with it."""

import json

import pytest

from tests.capture.old_gotcha import GOTCHA, with_an_old_gotcha
from tests.capture.real_client import call, converse

pytestmark = pytest.mark.full

RULE = "Money is kept in integer cents"
CHECK = "check:\n\t@test -e deps.ok || { echo 'ImportError: libpelican.so is missing'; false; }\n"
SHELLS = {
    "claude": ("Bash", "command"),
    "codex": ("exec_command", "cmd"),
    "gemini": ("run_shell_command", "command"),
}


def shop(folder, client):
    repo = with_an_old_gotcha(folder, "db/migrate.py", client)
    repo.commit("Makefile", f"{CHECK}deps:\n\t@touch deps.ok\n")
    repo.add(RULE)
    return repo


def run(client, command):
    tool, parameter = SHELLS[client]
    return call(tool, **{parameter: command})


def read(client, file):
    if client == "codex":
        return run(client, f"cat {file}")
    return call("Read" if client == "claude" else "read_file", file_path=str(file))


@pytest.mark.parametrize("client", SHELLS)
def test_a_read_brings_its_gotcha_once_and_a_failure_what_worked(tmp_path, client):
    repo = shop(tmp_path, client)
    look = read(client, repo.path / "db/migrate.py")
    work = [look, look, run(client, "make check"), run(client, "make deps check")]

    opening, after_read, *_, last = converse(repo, "Carry on", work, client=client)
    assert opening.count(RULE) == 1
    assert GOTCHA not in opening
    assert "git-mem-recall" in after_read
    assert after_read.count(GOTCHA) == last.count(GOTCHA) == 1

    repo.mem("flush")
    (repo.path / "deps.ok").unlink()
    prompt = "Write a migration that adds a column to the orders table"
    opening, after_failure = converse(repo, prompt, [run(client, "make check")], client=client)
    assert opening.count(GOTCHA) == 1
    remedy = "then `make deps check` passed"
    assert after_failure.count(remedy) == opening.count(remedy) + 1

    repo.mem("flush")
    assert repo.json("import", "--from", "transcripts")["imported"] == 0
    records = map(json.loads, repo.mem("export").splitlines())
    captured = json.dumps([record for record in records if record["source"] == client])
    assert prompt in captured
    for given in (GOTCHA, RULE, remedy, "git-mem-recall"):
        assert given not in captured


def test_gemini_keeps_the_first_prompt_and_its_context_when_it_resumes(tmp_path):
    repo = shop(tmp_path, "gemini")
    converse(repo, "The code word is walrus", client="gemini")
    (resumed,) = converse(repo, "What was it?", options=["--resume", "latest"], client="gemini")
    assert "The code word is walrus" in resumed
    assert resumed.count(RULE) == 1
