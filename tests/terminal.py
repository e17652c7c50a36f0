"""A person at a terminal, who reads before they answer."""

import os
import selectors
import subprocess

import pytest

from tests.waiting import PATIENCE, wait_until


def open_terminal():
    """Our end and the command's. Skips the test where there is no such thing."""
    return pytest.importorskip("pty", reason="needs POSIX: a pseudo-terminal").openpty()


def converse(repo, arguments, *exchanges, env=None):
    """Runs git mem, types each exchange's answer once its cue is shown, and returns the screen.

    An answer that has no line end is one key, and waits until the command reads single keys.
    """
    ours, theirs = open_terminal()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    variables = os.environ | {"NO_COLOR": "1", "GIT_PAGER": "cat"} | (env or {})
    command = subprocess.Popen(["git-mem", *arguments], cwd=repo.path, env=variables, **streams)
    os.close(theirs)
    screen = ""
    try:
        for cue, answer in exchanges:
            start = len(screen)
            while cue not in screen[start:]:
                more = _read(ours)
                assert more, f"{cue!r} never came:\n{screen}"
                screen += more
            if not answer.endswith("\n"):
                _wait_for_raw_mode(ours)
            os.write(ours, answer.encode())
        while more := _read(ours):
            screen += more
        assert command.wait(5) == 0, screen
    finally:
        command.kill()
        command.wait()
        os.close(ours)
    return screen.replace("\r\n", "\n")


def _read(descriptor):
    with selectors.DefaultSelector() as waiting:
        waiting.register(descriptor, selectors.EVENT_READ)
        if not waiting.select(PATIENCE):
            return ""
    try:
        return os.read(descriptor, 65536).decode(errors="replace")
    except OSError:  # the command has ended
        return ""


def _wait_for_raw_mode(descriptor):
    import termios

    wait_until(lambda: not termios.tcgetattr(descriptor)[3] & termios.ICANON)
