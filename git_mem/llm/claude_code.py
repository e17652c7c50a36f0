"""The provider `claude`: the user's own Claude Code, with its login, and with no tools or hooks."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from typing import Any

from git_mem.config import Settings
from git_mem.git.process import scrubbed_environment
from git_mem.llm import provider
from git_mem.llm.provider import AttemptError, LlmError, Request, Response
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
_OF_THE_PARENT = ("CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SESSION_ID")
_USAGE = ("input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


@dataclass(frozen=True)
class ClaudeCode:
    program: str

    @classmethod
    def find(cls, settings: Settings) -> "ClaudeCode":
        name = os.path.expanduser(settings.text("claudePath"))
        if program := shutil.which(name):
            return cls(os.path.abspath(program))
        raise LlmError(f"the program {name} was not found; install it, or set mem.claudePath")

    @property
    def identity(self) -> str:
        return self.program

    def send(self, request: Request) -> Response:
        done = self._run(request)
        result = _result(done.stdout)
        if result is None:
            said = _quoted(done.stderr.decode(errors="replace"))
            raise AttemptError(f"claude exited {done.returncode} with no result; update it", said)
        if result.get("is_error"):
            said, status = _quoted(result.get("result")), result.get("api_error_status")
            if isinstance(status, int) and status >= 400:
                raise provider.refused(status, said, "run claude and log in")
            cause = "claude reported an error; check that `claude -p hello` works"
            raise AttemptError(cause, said, billed=_used(result) > 0)
        data = result.get("structured_output")
        text = str(result.get("result") or "") if data is None else json.dumps(data)
        return Response(text, _used(result))

    def _run(self, request: Request) -> subprocess.CompletedProcess[bytes]:
        command = [self.program, *_FLAGS, "--system-prompt", request.system]
        command += ["--model", request.model] if request.model else []
        command += ["--json-schema", json.dumps(request.schema)] if request.schema else []
        inherited = {k: v for k, v in scrubbed_environment().items() if k not in _OF_THE_PARENT}
        pipe = subprocess.PIPE
        # In an empty folder, no project's settings or instructions apply.
        with tempfile.TemporaryDirectory(prefix="git-mem-", ignore_cleanup_errors=True) as folder:
            try:
                with subprocess.Popen(
                    command,
                    cwd=folder,
                    env=inherited | _VARIABLES,
                    stdin=pipe,
                    stdout=pipe,
                    stderr=pipe,
                    start_new_session=True,
                ) as child:
                    return _finish(child, request)
            except OSError as error:
                cause = f"{self.program} cannot be run; reinstall it, or set mem.claudePath"
                raise AttemptError(cause, error.strerror or "", lasting=True) from None


def _finish(child: subprocess.Popen[bytes], request: Request) -> subprocess.CompletedProcess[bytes]:
    """Wait for the child. If that ends any other way, neither it nor its own children live on."""
    try:
        output, errors = child.communicate(request.prompt.encode(errors="replace"), request.timeout)
        return subprocess.CompletedProcess(child.args, child.returncode, output, errors)
    except subprocess.TimeoutExpired:
        raise provider.timed_out(request) from None
    finally:
        if child.returncode is None:
            if sys.platform == "win32":
                child.kill()
            else:
                os.killpg(child.pid, signal.SIGKILL)


def _result(output: bytes) -> dict[str, Any] | None:
    try:
        printed = json.loads(output)
    except ValueError:
        return None
    # With the user's `verbose` setting on, every message is printed, and the result is the last.
    result = printed[-1] if isinstance(printed, list) and printed else printed
    return result if isinstance(result, dict) else None


def _used(result: dict[str, Any]) -> int:
    usage = result.get("usage")
    counts = [usage.get(name) for name in _USAGE] if isinstance(usage, dict) else []
    return sum(count for count in counts if isinstance(count, int))


def _quoted(said: object) -> str:
    return one_line(redact(str(said or "")), 200)
