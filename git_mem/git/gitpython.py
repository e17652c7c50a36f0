"""Starting a git command that reaches a remote. GitPython is slow to import, so no hook does this.

Such a command starts others (ssh, a credential helper), which may prompt and must end with it.
"""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence

from git import Git, GitCommandNotFound

from git_mem.git.spawn import Finished, UnfinishedError

_ENDING_SECONDS = 2


def run(
    command: Sequence[str], env: Mapping[str, str], timeout: float | None, *, own_session: bool
) -> Finished:
    """Like `spawn.run`. In its own session it has no terminal, so ssh fails rather than asks."""
    try:
        running = Git().execute(
            _without_inherited_variables(command, env),
            as_process=True,
            env=env,
            start_new_session=own_session,
        )
    except GitCommandNotFound:
        raise FileNotFoundError(command[0]) from None
    try:
        stdout, stderr = running.communicate(timeout=timeout)
    except subprocess.TimeoutExpired:
        raise UnfinishedError from None
    finally:
        if own_session and sys.platform != "win32" and running.poll() is None:
            _end_session(running)
    return Finished(running.returncode, stdout, stderr)


def _end_session(git: Git.AutoInterrupt) -> None:
    """With SIGTERM, on which git and the gits that it has started remove their lock files."""
    os.killpg(git.pid, signal.SIGTERM)
    try:
        if git.proc:
            git.proc.wait(_ENDING_SECONDS)
    except subprocess.TimeoutExpired:
        os.killpg(git.pid, signal.SIGKILL)  # GitPython would wait for it without limit


def _without_inherited_variables(command: Sequence[str], env: Mapping[str, str]) -> list[str]:
    """GitPython adds `os.environ` to `env`, so the `env` program takes the surplus out again.

    Changing `os.environ` for a moment would affect other threads, and to git an empty variable is
    not an unset one.
    """
    options = []
    for name in os.environ.keys() - env.keys():
        options += ["-u", name]
    if not options:
        return list(command)
    return ["env", *options, *command]
