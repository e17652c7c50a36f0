"""Running git. This alone decides its environment, its time limit and what its failures mean."""

import os
import time
from collections.abc import Mapping, Sequence

from git_mem.errors import GitError, WriteRefusedError
from git_mem.git import spawn
from git_mem.text import one_line

PATIENT_SECONDS = 120.0
# Keeps a partial clone from going to the network. Git then fails at an object that it lacks.
NO_FETCH = {"GIT_NO_LAZY_FETCH": "1"}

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
_ALWAYS = {"GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
# A hook inherits these from `git --literal-pathspecs …`, and they change what a path means.
_ALWAYS |= {f"GIT_{how}_PATHSPECS": "0" for how in ("LITERAL", "GLOB", "NOGLOB", "ICASE")}
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never"}
_LOCK_PAUSES = (0.01, 0.03, 0.1, 0.3)


class GitTimeoutError(GitError):
    """Git did not finish in time, and was told to end."""

    stdout = b""
    so_far = 0  # in this process: most callers make do without the answer, and say nothing

    def __init__(self, message: str) -> None:
        super().__init__(message)
        GitTimeoutError.so_far += 1


class GitExitError(GitError):
    """Git exited with a status that the caller did not allow."""

    stdout = b""
    stderr = b""


class NotFetchedError(GitExitError):
    """Under NO_FETCH, git needed an object that this partial clone has never downloaded."""


class GitLockedError(GitExitError):
    """Another git holds a lock file, such as index.lock or config.lock."""


class GitWriteRefusedError(GitExitError, WriteRefusedError):
    """The repository is on a read-only disk, or in a sandbox."""


class BadRevisionError(GitExitError):
    """A revision or range names no commit."""


class NotARepositoryError(GitExitError):
    """The folder is in no repository."""


# Git has one exit status for all of these, so they are told by what it prints under LC_ALL=C.
_ERRORS = (
    (b"lazy fetching disabled", NotFetchedError),
    (b"promisor remote", NotFetchedError),
    # Newer git says only that the object is not there.
    (b"unable to read tree", NotFetchedError),
    (b"not a tree object", NotFetchedError),
    (b".lock': File exists", GitLockedError),
    (b"config: File exists", GitLockedError),
    (b"Read-only file system", GitWriteRefusedError),
    (b"Operation not permitted", GitWriteRefusedError),
    (b"not a git repository", NotARepositoryError),
    (b"bad revision", BadRevisionError),
    (b"bad object", BadRevisionError),
    (b"unknown revision", BadRevisionError),
    (b"Invalid revision range", BadRevisionError),
    (b"Invalid symmetric difference", BadRevisionError),
)


def run(
    folder: str,
    arguments: Sequence[str],
    *,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    allow: Sequence[int] = (),
    timeout: float = PATIENT_SECONDS,
    retry_if_locked: bool = False,
    remote: bool = False,
    attended: bool = False,
) -> spawn.Finished:
    """Run git in `folder`. Any exit status but 0 and those in `allow` raises GitExitError.

    Git does not wait for its own lock files: `retry_if_locked` does, for a command that is safe to
    repeat. A `remote` command reaches another repository, and reads no `stdin`. If it is
    `attended`, someone at a terminal can answer a prompt or press Ctrl-C, so it has no time limit.
    """
    command = ["git", "-C", folder, *arguments]
    variables = {**scrubbed_environment(), **_ALWAYS, **(env or {})}
    pauses = list(_LOCK_PAUSES) if retry_if_locked else []
    while True:
        try:
            if remote:
                done = _run_remote(command, variables, timeout, attended=attended)
            else:
                done = spawn.run(command, stdin, variables, timeout)
        except FileNotFoundError:
            raise GitError("git is not installed, or not on PATH") from None
        except spawn.UnfinishedError as unfinished:
            message = f"git {_subcommand(arguments)} did not answer within {timeout:g} seconds"
            too_slow = GitTimeoutError(message)
            too_slow.stdout = unfinished.stdout
            raise too_slow from None
        if done.returncode == 0 or done.returncode in allow:
            return done
        error = _error(arguments, done)
        if not (pauses and isinstance(error, GitLockedError)):
            raise error
        time.sleep(pauses.pop(0))


def scrubbed_environment() -> dict[str, str]:
    """This process's environment, less what ties it to one repository."""
    return {name: value for name, value in os.environ.items() if name not in REPOSITORY_VARIABLES}


def decode(output: bytes) -> str:
    """Git's output as text that can be stored; bytes that are not UTF-8 become escapes."""
    return output.decode(errors="backslashreplace")


def _run_remote(
    command: Sequence[str], variables: dict[str, str], timeout: float, *, attended: bool
) -> spawn.Finished:
    from git_mem.git import gitpython

    if attended:
        return gitpython.run(command, variables, None, own_session=False)
    return gitpython.run(command, variables | _NO_PROMPTS, timeout, own_session=True)


def _error(arguments: Sequence[str], done: spawn.Finished) -> GitExitError:
    cause = one_line(decode(done.stderr), 400) or f"exit status {done.returncode}"
    error = _error_class(done.stderr)(f"git {_subcommand(arguments)} failed: {cause}")
    error.stdout = done.stdout
    error.stderr = done.stderr
    return error


def _error_class(stderr: bytes) -> type[GitExitError]:
    for sign, error_class in _ERRORS:
        if sign in stderr:
            return error_class
    return GitExitError


def _subcommand(arguments: Sequence[str]) -> str:
    for word in arguments:
        if not word.startswith("-") and "=" not in word:
            return word
    return ""
