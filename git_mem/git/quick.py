"""Starting git from an agent's hook, where importing subprocess costs more than git takes."""

import os
import select
import time
from collections.abc import Sequence

from git_mem.errors import GitError
from git_mem.git import process

SECONDS = 3.0
_SIGKILL = 9


def run(folder: str, *arguments: str) -> tuple[int, bytes]:
    """Git's exit status and output. Raises GitError if git is missing or hangs."""
    if not hasattr(os, "posix_spawnp"):
        done = process.run(folder, arguments, allow=range(256), timeout=SECONDS)
        return done.returncode, done.stdout
    reader, writer = os.pipe()
    try:
        child = _spawn(["git", "-C", folder, *arguments], writer)
        output = _read_all(reader)
    finally:
        os.close(reader)
    if output is None:
        os.kill(child, _SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if output is None:
        raise GitError(f"git {arguments[0]} did not answer within {SECONDS:g} seconds")
    return status, output


def _spawn(command: Sequence[str], stdout: int) -> int:
    streams = [
        (os.POSIX_SPAWN_DUP2, stdout, 1),
        (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
        (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0),
    ]
    variables = process.scrubbed_environment() | {"GIT_OPTIONAL_LOCKS": "0"}
    try:
        return os.posix_spawnp(command[0], [*command], variables, file_actions=streams)
    except FileNotFoundError:
        raise GitError("git is not installed, or not on PATH") from None
    finally:
        os.close(stdout)


def _read_all(descriptor: int) -> bytes | None:
    """None if time ran out."""
    chunks, deadline = list[bytes](), time.monotonic() + SECONDS
    while select.select([descriptor], [], [], max(deadline - time.monotonic(), 0))[0]:
        if not (chunk := os.read(descriptor, 1 << 16)):
            return b"".join(chunks)
        chunks.append(chunk)
    return None
