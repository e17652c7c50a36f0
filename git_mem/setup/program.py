"""How to start this installation of git mem from a place that has no PATH to it."""

import os
import sys


def command() -> list[str]:
    """The absolute argv that runs `git mem`. -P keeps the working folder off the module path."""
    return [os.path.abspath(sys.executable), "-P", "-m", "git_mem"]
