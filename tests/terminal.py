"""A person at a terminal, who reads before they answer."""

import os
import selectors
import subprocess
import sys

import pytest

from tests.waiting import PATIENCE, wait_until

# Git asks for a password on the controlling terminal, whatever its standard input is.
_TAKE_THE_TERMINAL = "import os, sys; os.login_tty(0); os.execvp('git', sys.argv[1:])"


def open_terminal():
    """Our end and the command's. Skips the test where there is no such thing."""
    return pytest.importorskip("pty", reason="needs POSIX: a pseudo-terminal").openpty()


def converse(repo, arguments, *exchanges, env=None):
    """`on_a_terminal` for a git mem command, without colour or a pager."""
    plain = {"NO_COLOR": "1", "GIT_PAGER": "cat"}
    return on_a_terminal(repo, ["mem", *arguments], *exchanges, env=plain | (env or {}))


def on_a_terminal(repo, arguments, *exchanges, env=None, status=0):
    """Runs git, types each exchange's answer once its cue is shown, and returns the screen.

    An answer that has no line end is one key, and waits until the command reads single keys.
    """
    ours, theirs = open_terminal()
    command = subprocess.Popen(
        [sys.executable, "-S", "-c", _TAKE_THE_TERMINAL, "git", *arguments],
        cwd=repo.path,
        env=os.environ | {"TERM": "xterm"} | (env or {}),
        stdin=theirs,
    )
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
        assert command.wait(5) == status, screen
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
