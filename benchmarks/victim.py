"""Starting one process of git mem, and killing it at a chosen kind of moment."""

import os
import random
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass

from benchmarks.scratch import Scratch

# The byte of the -shm file that SQLite locks while it writes: https://www.sqlite.org/walformat.html
_WRITE_LOCK_BYTE = 120
_POLL_SECONDS = 0.0005


@dataclass
class Victim:
    """One kind of process, and how its runs have ended."""

    repo: Scratch
    moments: random.Random
    finished: int = 0
    killed: int = 0
    killed_writing: int = 0
    # How long its last whole run took, and how often it was then seen to hold the write lock.
    _seconds: float = 0.0
    _sightings: int = 0

    def run(self, module: str, *arguments: str, stdin: str = "") -> bool:
        """True if it finished. Half of the kills aim at any moment, and half at a write."""
        seconds = sightings = float("inf")
        is_spared = not self.finished or self.moments.random() < 0.05
        if not is_spared and self._sightings and self.moments.random() < 0.5:
            sightings = self.moments.randint(1, self._sightings)
        elif not is_spared:
            seconds = self.moments.uniform(0.3, 1.0) * self._seconds
        with subprocess.Popen(
            [sys.executable, "-P", "-m", module, *arguments],
            cwd=self.repo.path,
            env=self.repo.env,
            text=True,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        ) as process:
            assert process.stdin and process.stderr
            process.stdin.write(stdin)
            process.stdin.close()
            self._watch(process, seconds, sightings)
            if process.returncode not in (0, -signal.SIGKILL):
                raise SystemExit(f"{' '.join(arguments)} failed: {process.stderr.read()}")
        return process.returncode == 0

    def _watch(self, process: "subprocess.Popen[str]", seconds: float, sightings: float) -> None:
        started = time.monotonic()
        seen = 0
        was_writing = False
        while process.poll() is None:
            seen += self._is_writing()
            if seen >= sightings or time.monotonic() - started > seconds:
                was_writing = self._is_writing()
                process.kill()
                break
            time.sleep(_POLL_SECONDS)
        if process.wait() == -signal.SIGKILL:
            self.killed += 1
            self.killed_writing += was_writing
        else:
            self.finished += 1
            self._seconds = time.monotonic() - started
            self._sightings = seen

    def _is_writing(self) -> bool:
        with suppress(FileNotFoundError), open(self.repo.store / "memory.db-shm", "rb", 0) as file:
            file.seek(_WRITE_LOCK_BYTE)
            try:
                os.lockf(file.fileno(), os.F_TEST, 1)
            except (BlockingIOError, PermissionError):
                return True
        return False
