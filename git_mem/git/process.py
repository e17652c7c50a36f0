"""Starting git: with a scrubbed environment, and never without a time limit."""

import os
from collections.abc import Mapping, Sequence

from git_mem.errors import GitError
from git_mem.git import spawn
from git_mem.text import one_line

PATIENT_SECONDS = 120.0
# Keeps a partial clone from going to the network. Git then fails at an object that it lacks.
NO_FETCH = {"GIT_NO_LAZY_FETCH": "1"}
# Newer git says only that the object is not there.
_NOT_FETCHED = (
    b"lazy fetching disabled",
    b"promisor remote",
    b"unable to read tree",
    b"not a tree object",
)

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


class NotFetchedError(GitError):
    """Under NO_FETCH, git needed an object that this partial clone has never downloaded."""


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
) -> spawn.Finished:
    """Run git in `folder`. Any exit status but 0 and those in `allow` raises GitError."""
    variables = scrubbed_environment() | {"GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C", **(env or {})}
    command = ["git", "-C", folder, *arguments]
    name = next((word for word in arguments if word[0] != "-" and "=" not in word), "")
    try:
        done = spawn.run(command, stdin, variables, timeout)
    except FileNotFoundError:
        raise GitError("git is not installed, or not on PATH") from None
    except TimeoutError:
        raise GitError(f"git {name} did not answer within {timeout:g} seconds") from None
    if done.returncode and done.returncode not in allow:
        cause = one_line(decode(done.stderr), 400) or f"exit status {done.returncode}"
        kind = NotFetchedError if any(sign in done.stderr for sign in _NOT_FETCHED) else GitError
        raise kind(f"git {name} failed: {cause}")
    return done


def decode(output: bytes) -> str:
    """Git's output as text that can be stored; bytes that are not UTF-8 become escapes."""
    return output.decode(errors="backslashreplace")
