"""Running a test that starts a real client where it can reach nothing but loopback."""

import functools
import os
import socket
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def client_path(name):
    """A client that `make test-all` installed, never one on PATH."""
    path = ROOT / ".tools" / name / "node_modules" / ".bin" / name
    assert path.exists(), f"{path} is missing; run make test-all"
    return str(path)


def on_loopback_only(test):
    """Runs the test again in a network namespace of its own."""

    @functools.wraps(test)
    def isolated(**fixtures):
        if [name for _, name in socket.if_nameindex()] == ["lo"]:
            return test(**fixtures)
        node = os.environ["PYTEST_CURRENT_TEST"].removesuffix(" (call)")
        again = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", node]
        script = 'PATH="$PATH:/usr/sbin" ip link set lo up && exec "$@"'
        command = ["unshare", "--map-root-user", "--net", "sh", "-c", script, "sh", *again]
        done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, done.stdout + done.stderr
        return None

    return isolated
