"""Commands for PowerShell and cmd, as clients on Windows report them."""

import base64

import pytest

from git_mem.capture.in_hook import shell, tool_use
from tests.capture.agent import on_disk


def encoded(script):
    return base64.b64encode(script.encode("utf-16-le")).decode()


def failure(command, tool="PowerShell"):
    sent = {"tool_name": tool, "tool_input": {"command": command}, "error": "HOST=okapi"}
    return tool_use.read(sent, failed=True)


# These are known for what they are even if the client calls its shell Bash.
SHOWING = [
    "Get-ChildItem env:",
    "ls Env:",
    "get-content ..\\notes.txt",
    "gc notes.txt | select -First 3",
    "gci -Recurse | sls HOST",
    "findstr /s HOST *",
    "C:\\Windows\\System32\\findstr.exe HOST notes.txt",
    "more.com notes.txt",
    "$env:HOST",
    "echo ${env:HOST}",
    'Write-Host "at $env:HOST"',
    "echo %HOST%",
    "npm test; Get-Variable",
    "npm test | Select-String -Path notes.txt HOST",
    "npm test | % { gc notes.txt }",
    "pytest (Get-Content notes.txt)",
    '$env:A = "$(gc notes.txt)"; pytest',
    "$text = Get-Content notes.txt; throw $text",
    "[IO.File]::ReadAllText('notes.txt')",
    "[Environment]::GetEnvironmentVariables()",
    "(New-Object IO.StreamReader 'notes.txt').ReadToEnd()",
    "Import-Csv tests\\test_hosts.csv",
    "Invoke-Expression 'gc notes.txt'",
    'powershell -NoProfile -Command "npm test; gc notes.txt"',
    "powershell gc notes.txt",
    f"pwsh -enc {encoded('gc notes.txt')}",
    "pwsh -EncodedCommand AAAAAAAAA",
    "cmd /c set",
    "/usr/bin/pwsh -c my-alias notes.txt",
    "bash -c 'cat notes.txt'",
    'cmd.exe /d /s /c "npm test & type notes.txt"',
    "cmd //c 'sort < notes.txt'",
    "cmd /v /c echo !HOST!",
    "cmd /c " * 50 + "set",
    ["C:\\Program Files\\PowerShell\\7\\pwsh.exe", "-Command", "my-alias notes.txt"],
]
NOT_UNDERSTOOD = [
    "my-alias tests\\test_a.py",
    "certutil -dump notes.txt",
    "reg query HKCU\\Environment",
    "$secret",
    "${C:\\notes.txt}",
    "& $viewer notes.txt",
    ". .\\settings.ps1",
    "git -C . -c core.pager= show HEAD:notes.txt",
    "Test-Settings",
    "uv run node --eval=process.env",
    "python -u -c \"print(open('notes.txt').read())\"",
    "echo 'import os; print(os.environ)' | python",
    "python -X utf8 -Bc 'import settings'",
    "uv run python3.12 -c 'import settings'",
    "uv run gc notes.txt",
    "docker exec web cat tests/test_a.py",
    "pytest; gh auth token",
    "pytest 'never closed; gc notes.txt",
]
CHECKS = [
    "npm test",
    "dotnet build -c Release",
    "python -m pytest -p no:cacheprovider tests\\test_a.py -k 'a or (b and $c)'",
    "& 'C:\\Program Files\\Python\\python.exe' manage.py migrate",
    ".\\.venv\\Scripts\\Activate.ps1; pytest",
    "source .venv/Scripts/activate && CI=1 pytest 2>&1 | tail -n 20",
    "$env:CI = '1'; Set-Location web; npm.cmd run build 2>&1 | Select-Object -Last 30",
    "cargo test 2>$null | Select-String FAILED; if ($LASTEXITCODE -ne 0) { exit 1 }",
    ".\\gradlew.bat test",
    "Invoke-Pester",
    'set "CI=1" && npm test',
    "bundle exec rspec",
    "timeout 60 pytest",
    "Remove-Item -Recurse build; mkdir build; npm run build",
    "chcp 65001; [Console]::OutputEncoding=[System.Text.Encoding]::UTF8; pytest",
    ".\\scripts\\test.ps1",
    'cmd /c "cd web && npm test"',
    "pwsh -NoProfile -File .\\build.ps1",
    ["powershell.exe", "-Command", "git commit -m 'Type the docs; Set a limit'"],
]


@pytest.mark.parametrize("tool", ["PowerShell", "Bash"])
@pytest.mark.parametrize("command", SHOWING, ids=lambda command: str(command)[:50])
def test_what_is_printed_of_files_and_variables_is_not_kept(command, tool):
    assert failure(command, tool).output == ""


@pytest.mark.parametrize("command", NOT_UNDERSTOOD)
def test_the_output_of_a_command_that_is_not_understood_is_not_kept(command, monkeypatch):
    assert failure(command).output == ""
    monkeypatch.setattr(tool_use, "_IS_WINDOWS", True)
    assert failure(command, "Bash").output == ""


@pytest.mark.parametrize("command", CHECKS, ids=str)
def test_the_output_of_a_failed_check_or_tool_is_kept(command):
    assert failure(command).output == "HOST=okapi"


def test_a_posix_command_needs_no_place_on_the_list(monkeypatch):
    monkeypatch.setattr(tool_use, "_IS_WINDOWS", False)
    assert failure("./deploy --tag $(date +%Y%m%d)", "Bash").output == "HOST=okapi"
    assert failure("git ls-files | xargs cat", "Bash").output == ""


@pytest.mark.parametrize(
    "command", ["gc tests\\test_a.py", "Test-Path build", "cmd /c type tests\\test_a.py"]
)
def test_looking_at_a_test_is_no_check(command):
    assert not shell.is_check(command)


READS = [
    "Get-Content 'src\\my cart.py'",
    'GC -LiteralPath ".\\src\\my cart.py" -TotalCount 20',
    "(Get-Content -Path:'src/my cart.py')[0..9] -join ''",
    "cat README,'src\\my cart.py' | Select-Object -First 5",
    "Set-Location src; sls -Pattern total -Path 'my cart.py'",
    "Get-Item 'src\\my cart.py' | Get-Content",
    '[System.IO.File]::ReadAllLines("$PWD\\src\\my cart.py")',
    'cmd /c type "src\\my cart.py"',
    'findstr /n total "src\\my cart.py"',
    "powershell -c \"gc 'src\\my cart.py'\"",
    ["pwsh.exe", "-NoProfile", "-EncodedCommand", encoded("gc 'src\\my cart.py'")],
]


def test_a_read_recalls_what_is_known_of_the_file(repo, agent):
    repo.commit("src/my cart.py")
    repo.add("Totals are in cents", "-t", "decision", "-f", "src/my cart.py")
    for number, command in enumerate(READS):
        agent.session = f"s{number}"
        assert "in cents" in str(agent.tool("PowerShell", {"stdout": ""}, command=command)), command


def test_no_command_is_kept_that_names_an_ignored_file_or_encodes_a_secret(repo, agent):
    repo.commit(".gitignore", "keys/\n")
    repo.write("keys/host.txt", "")
    script = "$env:GH_TOKEN = 'ghp_" + "madeup12" * 4 + "'; gh repo view gazelle"
    for command in (
        "Set-Content .\\keys\\host.txt okapi",
        "'okapi' >keys\\host.txt",
        "[IO.File]::WriteAllText('keys\\host.txt', 'okapi')",
        f"powershell -EncodedCommand {encoded(script)}",
    ):
        agent.tool("PowerShell", {"stdout": ""}, command=command)

    assert on_disk(repo, "gazelle")
    for secret in ("okapi", "madeup", encoded(script)[:40]):
        assert not on_disk(repo, secret)
