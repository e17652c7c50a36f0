"""Running the user's own agent client for one answer, so that nothing of it lives on."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, suppress

from git_mem.config import Settings
from git_mem.frozen import Frozen
from git_mem.git.process import scrubbed_environment
from git_mem.llm import failures
from git_mem.llm.provider import AttemptError, LlmError, Request
from git_mem.redact import redact
from git_mem.text import one_line

# The worker inherits these from the agent whose hook started it.
_PARENT_VARIABLES = (
    *("CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SESSION_ID"),
    *("CODEX_THREAD_ID", "CODEX_SESSION_ID"),
)

Ended = subprocess.CompletedProcess[bytes]


class ClientProgram(Frozen):
    path: str
    setting: str  # that names it

    @classmethod
    def find(cls, settings: Settings, setting: str) -> "ClientProgram":
        name = os.path.expanduser(settings.text(setting))
        path = shutil.which(name)
        if path is None:
            raise LlmError(f"the program {name} was not found; install it, or set mem.{setting}")
        return cls(os.path.abspath(path), setting)

    def run(
        self, arguments: Sequence[str], request: Request, folder: str, variables: Mapping[str, str]
    ) -> Ended:
        """It reads the request's prompt from standard input, and has the request's time."""
        environment = {**scrubbed_environment(), **variables}
        for name in _PARENT_VARIABLES:
            environment.pop(name, None)
        try:
            with subprocess.Popen(
                [self.path, *arguments],
                cwd=folder,
                env=environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
            ) as child:
                return _finish(child, request)
        except OSError as error:
            cause = f"{self.path} cannot be run; reinstall it, or set mem.{self.setting}"
            raise AttemptError(cause, error.strerror or "", lasting=True) from None


def empty_folder() -> AbstractContextManager[str]:
    """There, no project's settings or instructions apply."""
    return tempfile.TemporaryDirectory(prefix="git-mem-", ignore_cleanup_errors=True)


def inert_json(value: object) -> str:
    """On Windows npm installs a batch file. This has no character that cmd.exe would act on."""
    text = json.dumps(value, ensure_ascii=False)
    return re.sub(r"[&|<>^%!]", lambda found: f"\\u{ord(found[0]):04x}", text)


def quoted(detail: object) -> str:
    return one_line(redact(str(detail or "")), 200)


def _finish(child: subprocess.Popen[bytes], request: Request) -> Ended:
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
