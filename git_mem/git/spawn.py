"""Running a program to its end, with a time limit.

Importing subprocess costs a hook as much as two calls of git, so POSIX systems do without it.
"""

import os
import select
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress

_SIGPIPE, _SIGTERM = 13, 15  # importing signal is not free either
_CHUNK = 1 << 16
_ENDING_SECONDS = 0.01

_still_ending: list[int] = []


class Finished:
    def __init__(self, returncode: int, stdout: bytes, stderr: bytes) -> None:
        self.returncode = returncode
        self.stdout = stdout
        self.stderr = stderr


class UnfinishedError(TimeoutError):
    """The time ran out."""

    def __init__(self, stdout: bytes = b"") -> None:
        self.stdout = stdout  # what had been printed by then


def run(command: Sequence[str], stdin: bytes, env: Mapping[str, str], timeout: float) -> Finished:
    """Raises FileNotFoundError if there is no such program, or UnfinishedError."""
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
            if unclosed:
                raise UnfinishedError(b"".join(output[our_out]))
        except BaseException:
            _end(child)
            raise
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    finally:
        for descriptor in unclosed:
            os.close(descriptor)
    return Finished(status, b"".join(output[our_out]), b"".join(output[our_err]))


def _end(child: int) -> None:
    """Never SIGKILL, which would leave git's lock files behind, and never a long wait either."""
    os.kill(child, _SIGTERM)
    deadline = time.monotonic() + _ENDING_SECONDS
    while not _has_ended(child):
        if time.monotonic() > deadline:
            _still_ending.append(child)
            break
        time.sleep(_ENDING_SECONDS / 10)
    # A server lives long enough to collect zombies.
    for earlier in list(_still_ending):
        with suppress(ChildProcessError, ValueError):  # another thread was first
            if _has_ended(earlier):
                _still_ending.remove(earlier)


def _has_ended(child: int) -> bool:
    return os.waitpid(child, os.WNOHANG)[0] == child


def _spawn(command: Sequence[str], env: Mapping[str, str], streams: Sequence[int]) -> int:
    actions = [(os.POSIX_SPAWN_DUP2, pipe, number) for number, pipe in enumerate(streams)]
    try:
        program = _find(command[0], env)
        signals = [_SIGPIPE, _SIGTERM]
        return os.posix_spawn(program, [*command], env, file_actions=actions, setsigdef=signals)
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
    """Write `data` and read the other pipes, closing each as it ends, until the deadline."""
    output: dict[int, list[bytes]] = {pipe: [] for pipe in pipes}
    unsent = memoryview(data)
    poll = select.poll()
    os.set_blocking(writer, False)
    for pipe in pipes:
        poll.register(pipe, select.POLLOUT if pipe == writer else select.POLLIN)
    while pipes:
        seconds_left = deadline - time.monotonic()
        if seconds_left <= 0:
            break
        for pipe, _ in poll.poll(seconds_left * 1000):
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
    except subprocess.TimeoutExpired as error:
        raise UnfinishedError(error.stdout or b"") from None
    return Finished(done.returncode, done.stdout, done.stderr)
