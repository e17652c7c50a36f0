"""Running a command as if nothing stood between it and whoever started us."""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from types import FrameType

from git_mem import logbook
from git_mem.git.process import scrubbed_environment

_FROM_THE_KEYBOARD = ("SIGINT", "SIGQUIT")
_RELAYED = (*_FROM_THE_KEYBOARD, "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2")
# As a shell reports them.
_NOT_EXECUTABLE, _NOT_FOUND, _KILLED = 126, 127, 128


class Relay:
    """While it is entered, signals go to the command, and this process lives on to clean up."""

    def __enter__(self) -> Relay:
        self._child: subprocess.Popen[bytes] | None = None
        self._early: list[int] = []
        numbers = [getattr(signal, name) for name in _RELAYED if hasattr(signal, name)]
        # What `nohup` had us ignore, the command must inherit as ignored.
        heeded = [number for number in numbers if signal.getsignal(number) != signal.SIG_IGN]
        self._usual = {number: signal.signal(number, self._pass_on) for number in heeded}
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._usual.items():
            signal.signal(number, handler)

    def run(self, command: Sequence[str], folder: str) -> int:
        """Returns the command's exit status."""
        if self._early:
            return _KILLED + self._early[0]
        try:
            env = scrubbed_environment() | {"PWD": folder}
            self._child = subprocess.Popen(_startable(command), cwd=folder, env=env)
        except OSError as error:
            logbook.say(f"cannot run {command[0]}: {error.strerror}")
            return _NOT_FOUND if isinstance(error, FileNotFoundError) else _NOT_EXECUTABLE
        for number in self._early:
            self._child.send_signal(number)
        status = self._child.wait()
        if status < 0:  # minus the number of the signal that killed it
            return _KILLED - status
        return status

    def _pass_on(self, number: int, _: FrameType | None) -> None:
        if self._child is None:
            self._early.append(number)
        # The terminal has told the command too, and agents take a second Ctrl-C to mean "quit".
        elif not (signal.Signals(number).name in _FROM_THE_KEYBOARD and _is_in_the_foreground()):
            self._child.send_signal(number)


def _startable(command: Sequence[str]) -> Sequence[str]:
    """Windows finds only an .exe by its bare name, and npm installs agents as .cmd files."""
    if sys.platform == "win32" and not os.path.dirname(command[0]):
        return [shutil.which(command[0]) or command[0], *command[1:]]
    return command


def _is_in_the_foreground() -> bool:
    if not hasattr(os, "tcgetpgrp"):
        return True
    try:
        with open(os.ctermid(), "rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False
