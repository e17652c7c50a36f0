"""Running a program to its end, with a time limit.

Importing subprocess costs a hook as much as two calls of git, so POSIX systems do without it.
"""

import os
import select
import sys
import time
from collections.abc import Mapping, Sequence

_SIGKILL, _SIGPIPE = 9, 13  # importing signal is not free either
_CHUNK = 1 << 16


class Finished:
    def __init__(self, returncode: int, stdout: bytes, stderr: bytes) -> None:
        self.returncode = returncode
        self.stdout = stdout
        self.stderr = stderr


def run(command: Sequence[str], stdin: bytes, env: Mapping[str, str], timeout: float) -> Finished:
    """Raises FileNotFoundError if there is no such program, and TimeoutError once it is killed."""
    if sys.platform == "win32":
        return _run_portably(command, stdin, env, timeout)
    their_in, our_in = os.pipe()
    our_out, their_out = os.pipe()
    our_err, their_err = os.pipe()
    unclosed = {our_in, our_out, our_err}
    try:
        child = _spawn(command, env, (their_in, their_out, their_err))
        try:
            output = _exchange(our_in, stdin, unclosed, time.monotonic() + timeout)
        except BaseException:
            os.kill(child, _SIGKILL)
            raise
        finally:
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    finally:
        for descriptor in unclosed:
            os.close(descriptor)
    return Finished(status, b"".join(output[our_out]), b"".join(output[our_err]))


def _spawn(command: Sequence[str], env: Mapping[str, str], streams: Sequence[int]) -> int:
    actions = [(os.POSIX_SPAWN_DUP2, pipe, number) for number, pipe in enumerate(streams)]
    try:
        program = _find(command[0], env)
        return os.posix_spawn(program, [*command], env, file_actions=actions, setsigdef=[_SIGPIPE])
    finally:
        for pipe in streams:
            os.close(pipe)


def _find(name: str, env: Mapping[str, str]) -> str:
    """On the child's PATH, as subprocess does; `posix_spawnp` would search our own."""
    for folder in env.get("PATH", os.defpath).split(os.pathsep):
        path = os.path.join(folder, name)
        if os.path.isfile(path) and os.access(path, os.X_OK):
            return path
    raise FileNotFoundError(name)


def _exchange(writer: int, data: bytes, pipes: set[int], deadline: float) -> dict[int, list[bytes]]:
    """Write `data` and read the other pipes, closing each as it ends."""
    output: dict[int, list[bytes]] = {pipe: [] for pipe in pipes}
    unsent = memoryview(data)
    poll = select.poll()
    os.set_blocking(writer, False)
    for pipe in pipes:
        poll.register(pipe, select.POLLOUT if pipe == writer else select.POLLIN)
    while pipes:
        ready = poll.poll(max(deadline - time.monotonic(), 0) * 1000)
        if not ready:
            raise TimeoutError
        for pipe, _ in ready:
            if pipe == writer:
                unsent = _send(writer, unsent)
                has_ended = not unsent
            else:
                chunk = os.read(pipe, _CHUNK)
                output[pipe].append(chunk)
                has_ended = not chunk
            if has_ended:
                poll.unregister(pipe)
                pipes.remove(pipe)
                os.close(pipe)
    return output


def _send(writer: int, unsent: memoryview) -> memoryview:
    try:
        return unsent[os.write(writer, unsent[:_CHUNK]) :]
    except BlockingIOError:
        return unsent
    except BrokenPipeError:  # it has read all that it wants
        return unsent[:0]


def _run_portably(
    command: Sequence[str], stdin: bytes, env: Mapping[str, str], timeout: float
) -> Finished:
    import subprocess

    try:
        done = subprocess.run(command, input=stdin, capture_output=True, env=env, timeout=timeout)
    except subprocess.TimeoutExpired:
        raise TimeoutError from None
    return Finished(done.returncode, done.stdout, done.stderr)
