"""Commands for a POSIX shell that print what is not theirs, and then fail."""

import pytest

from git_mem.capture.in_hook import outcomes, tool_use
from tests.capture.agent import on_disk

DISCLOSING = [
    "echo $HOST; false",
    'printf "at; %s" "${HOST}" && pytest',
    "while read line; do echo $line; done < notes.txt; false",
    "python -c \"print(open('notes.txt').read()); 1/0\"",
    "uv run python3.12 -Bc 'import settings; print(f\"{settings.HOST}\")'",
    "python - <<'EOF'\nimport os\nprint('host', os.environ)\nEOF",
    "python3 <<EOF\nimport json, os, sys\njson.dump(dict(os.environ), sys.stdout)\nEOF",
    "node -e 'console.log(process.env)'",
    "node -p process.env",
    "perl -pe1 notes.txt; false",
    "python -m json.tool notes.json",
    "declare -p; false",
    "bash -x deploy.sh",
    "git show HEAD:notes.txt; false",
    "git -C web diff; pytest",
    "git config --global --list; false",
    "gh auth token; false",
    "docker compose config && false",
    "docker compose exec web printenv",
    "timeout 3 cat notes.txt missing",
    "sudo -u www cat notes.txt missing",
    "if true; then :; else cat notes.txt; fi",
]
HARMLESS = [
    'pytest; echo "exit $?"',
    'pytest; status=$?; echo "exit $status"',
    "for name in a b; do echo $name; pytest $name; done",
    'echo start; pytest "$FILE"',
    "python -c 'import shop'",
    "python -c 'import shop; print(\"ok\")'",
    "python - <<'EOF'\nopen('a', 'w').write(open('b').read())\nprint('done')\nEOF\npytest",
    "python -m pytest -c pytest.ini -k print",
    "git diff --stat && pytest",
    "git commit -m 'Show the diff' && make",
    "timeout 60 uv run pytest -k env",
    "npm run type-check",
]


@pytest.fixture(autouse=True)
def on_posix(monkeypatch):
    monkeypatch.setattr(tool_use, "_IS_WINDOWS", False)


def kept_of(command):
    sent = {"tool_name": "Bash", "tool_input": {"command": command}, "error": "HOST=okapi"}
    return tool_use.read(sent, failed=True).output


@pytest.mark.parametrize("command", DISCLOSING)
def test_what_is_printed_of_variables_settings_and_files_is_not_kept(command):
    assert kept_of(command) == ""


@pytest.mark.parametrize("command", HARMLESS)
def test_a_failure_beside_a_harmless_echo_or_script_is_kept(command):
    assert kept_of(command) == "HOST=okapi"


def test_such_a_command_is_still_seen_to_pass(repo, agent):
    command, printed = "echo $HOST; pytest | tail", {"stdout": "okapi\n3 passed in 1s"}
    sent = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_response": printed}
    assert tool_use.read(sent, failed=False).outcome == outcomes.PASSED
    agent.tool("Bash", printed, command=command)
    assert on_disk(repo, "$HOST") and not on_disk(repo, "okapi")
