"""The provider `claude`: the user's own Claude Code, with its login, and with no tools or hooks."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from git_mem.config import Settings
from git_mem.frozen import Frozen
from git_mem.git.process import scrubbed_environment
from git_mem.llm import failures
from git_mem.llm.provider import ANTHROPIC_USAGE, AttemptError, LlmError, Request, Response, Schema
from git_mem.redact import redact
from git_mem.text import one_line

# Safe mode loads no hooks, so this conversation is not captured in its turn.
_FLAGS = (
    *("-p", "--safe-mode", "--no-session-persistence", "--tools", ""),
    *("--permission-mode", "dontAsk", "--output-format", "json"),
)
_VARIABLES = {
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # or `@/path` in a prompt would send that file
    "CLAUDE_CODE_MAX_RETRIES": "0",  # retries are ours, so that each is counted
}
# The worker inherits these from the agent whose hook started it.
_PARENT_VARIABLES = ("CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SESSION_ID")


class ClaudeCodeProvider(Frozen):
    program: str

    @classmethod
    def find(cls, settings: Settings) -> "ClaudeCodeProvider":
        name = os.path.expanduser(settings.text("claudePath"))
        program = shutil.which(name)
        if program is None:
            raise LlmError(f"the program {name} was not found; install it, or set mem.claudePath")
        return cls(os.path.abspath(program))

    @property
    def identity(self) -> str:
        return self.program

    def send(self, request: Request) -> Response:
        done = self._run(request)
        result = _result(done.stdout)
        if result is None:
            detail = _quoted(done.stderr.decode(errors="replace"))
            raise AttemptError(f"claude exited {done.returncode} with no result; update it", detail)
        if result.get("stop_reason") == "refusal":
            raise failures.declined(spent=_tokens_used(result))
        if result.get("is_error"):
            raise _failure(result)
        data = result.get("structured_output")
        text = str(result.get("result") or "") if data is None else json.dumps(data)
        return Response(text, _tokens_used(result))

    def _run(self, request: Request) -> subprocess.CompletedProcess[bytes]:
        # In an empty folder, no project's settings or instructions apply.
        with tempfile.TemporaryDirectory(prefix="git-mem-", ignore_cleanup_errors=True) as folder:
            try:
                with subprocess.Popen(
                    self._command(request, folder),
                    cwd=folder,
                    env=_environment(),
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    start_new_session=True,
                ) as child:
                    return _finish(child, request)
            except OSError as error:
                cause = f"{self.program} cannot be run; reinstall it, or set mem.claudePath"
                raise AttemptError(cause, error.strerror or "", lasting=True) from None

    def _command(self, request: Request, folder: str) -> list[str]:
        command = [self.program, *_FLAGS]
        if request.model:
            command += ["--model", request.model]
        if request.schema:
            command += ["--json-schema", _inert_json(request.schema)]
        # On Windows npm installs a batch file, and cmd.exe ends its arguments at a line's end.
        if self.program.lower().endswith((".cmd", ".bat")):
            Path(folder, "instructions").write_text(request.system, encoding="utf-8")
            return [*command, "--system-prompt-file", "instructions"]
        return [*command, "--system-prompt", request.system]


def _inert_json(schema: Schema) -> str:
    """With none of the characters that cmd.exe would act on."""
    return re.sub(r"[&|<>^%!]", lambda found: f"\\u{ord(found[0]):04x}", json.dumps(schema))


def _failure(result: dict[str, Any]) -> AttemptError:
    detail = _quoted(result.get("result"))
    status = result.get("api_error_status")
    if not isinstance(status, int):
        status = 0
    named = failures.named(status, set(), detail)
    if named:
        return named
    if status >= 400:
        return failures.of_status(status, detail, "run claude and log in")
    cause = "claude reported an error; check that `claude -p hello` works"
    return AttemptError(cause, detail, billed=_tokens_used(result) > 0)


def _environment() -> dict[str, str]:
    environment = scrubbed_environment() | _VARIABLES
    for name in _PARENT_VARIABLES:
        environment.pop(name, None)
    return environment


def _finish(child: subprocess.Popen[bytes], request: Request) -> subprocess.CompletedProcess[bytes]:
    """Wait for the child. If that ends any other way, neither it nor its own children live on."""
    try:
        output, errors = child.communicate(request.prompt.encode(errors="replace"), request.timeout)
        return subprocess.CompletedProcess(child.args, child.returncode, output, errors)
    except subprocess.TimeoutExpired:
        raise failures.timed_out(request) from None
    finally:
        if child.returncode is None:
            _kill_family(child.pid)


def _kill_family(leader: int) -> None:
    if sys.platform == "win32":
        import psutil

        parent = psutil.Process(leader)
        for member in [*parent.children(recursive=True), parent]:
            with suppress(psutil.NoSuchProcess):
                member.kill()
    else:
        os.killpg(leader, signal.SIGKILL)


def _result(output: bytes) -> dict[str, Any] | None:
    try:
        printed = json.loads(output)
    except ValueError:
        return None
    # With the user's `verbose` setting on, every message is printed, and the result is the last.
    if isinstance(printed, list) and printed:
        printed = printed[-1]
    return printed if isinstance(printed, dict) else None


def _tokens_used(result: dict[str, Any]) -> int:
    usage = result.get("usage")
    if not isinstance(usage, dict):
        return 0
    counts = [usage.get(name) for name in ANTHROPIC_USAGE]
    return sum(count for count in counts if isinstance(count, int))


def _quoted(detail: object) -> str:
    return one_line(redact(str(detail or "")), 200)
