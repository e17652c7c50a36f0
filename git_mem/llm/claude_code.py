"""The provider `claude`: the user's own Claude Code, with its login, and with no tools or hooks."""

import json
from pathlib import Path
from typing import Any

from git_mem.frozen import Frozen
from git_mem.llm import failures, programs
from git_mem.llm.programs import ClientProgram, quoted
from git_mem.llm.provider import ANTHROPIC_USAGE, AttemptError, Request, Response

# Safe mode loads no hooks, so this conversation is not captured in its turn.
_FLAGS = (
    *("-p", "--safe-mode", "--no-session-persistence", "--tools", ""),
    *("--permission-mode", "dontAsk", "--output-format", "json"),
)
_VARIABLES = {
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # or `@/path` in a prompt would send that file
    "CLAUDE_CODE_MAX_RETRIES": "0",  # retries are ours, so that each is counted
}


class ClaudeCodeProvider(Frozen):
    program: ClientProgram

    @property
    def identity(self) -> str:
        return self.program.path

    def send(self, request: Request) -> Response:
        with programs.empty_folder() as folder:
            done = self.program.run(self._arguments(request, folder), request, folder, _VARIABLES)
        result = _result(done.stdout)
        if result is None:
            detail = quoted(done.stderr.decode(errors="replace"))
            raise AttemptError(f"claude exited {done.returncode} with no result; update it", detail)
        if result.get("stop_reason") == "refusal":
            raise failures.declined(spent=_tokens_used(result))
        if result.get("is_error"):
            raise _failure(result)
        data = result.get("structured_output")
        text = str(result.get("result") or "") if data is None else json.dumps(data)
        return Response(text, _tokens_used(result))

    def _arguments(self, request: Request, folder: str) -> list[str]:
        arguments = list(_FLAGS)
        if request.model:
            arguments += ["--model", request.model]
        if request.schema:
            arguments += ["--json-schema", programs.inert_json(request.schema)]
        # On Windows npm installs a batch file, and cmd.exe ends its arguments at a line's end.
        if self.program.path.lower().endswith((".cmd", ".bat")):
            Path(folder, "instructions").write_text(request.system, encoding="utf-8")
            return [*arguments, "--system-prompt-file", "instructions"]
        return [*arguments, "--system-prompt", request.system]


def _failure(result: dict[str, Any]) -> AttemptError:
    detail = quoted(result.get("result"))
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
