"""How to start this installation of git mem from a place that has no PATH to it."""

import os
import sys


def interpreter() -> str:
    """Links are kept as they are: a virtual environment's python is one."""
    return os.path.abspath(sys.executable)


def command() -> list[str]:
    """The absolute argv that runs `git mem`. -P keeps the working folder off the module path."""
    return [interpreter(), "-P", "-m", "git_mem"]
