"""Starting git: with a scrubbed environment, and never without a time limit."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence

from git_mem.errors import GitError
from git_mem.text import one_line

TYPE_CHECKING = False  # an agent's tool hook cannot afford to import typing or subprocess
if TYPE_CHECKING:
    import subprocess

PATIENT_SECONDS = 120.0

# Hooks inherit these, and they would override the folder that git is run in.
REPOSITORY_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_PREFIX",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_REFLOG_ACTION",
)


def scrubbed_environment() -> dict[str, str]:
    """This process's environment, less what ties it to one repository."""
    return {name: value for name, value in os.environ.items() if name not in REPOSITORY_VARIABLES}


def run(
    folder: str,
    arguments: Sequence[str],
    *,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    allow: Sequence[int] = (),
    timeout: float = PATIENT_SECONDS,
) -> subprocess.CompletedProcess[bytes]:
    """Run git in `folder`. Any exit status but 0 and those in `allow` raises GitError."""
    import subprocess

    variables = scrubbed_environment() | {"GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C", **(env or {})}
    command = ["git", "-C", folder, *arguments]
    name = next((word for word in arguments if word[0] != "-" and "=" not in word), "")
    try:
        done = subprocess.run(
            command, input=stdin, capture_output=True, env=variables, timeout=timeout
        )
    except FileNotFoundError:
        raise GitError("git is not installed, or not on PATH") from None
    except subprocess.TimeoutExpired:
        raise GitError(f"git {name} did not answer within {timeout:g} seconds") from None
    if done.returncode and done.returncode not in allow:
        cause = one_line(decode(done.stderr), 400) or f"exit status {done.returncode}"
        raise GitError(f"git {name} failed: {cause}")
    return done


def decode(output: bytes) -> str:
    """Git's output as text that can be stored; bytes that are not UTF-8 become escapes."""
    return output.decode(errors="backslashreplace")
