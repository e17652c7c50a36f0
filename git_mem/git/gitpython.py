"""Blame and fetch, through GitPython's command layer. It is slow to import, so no hook uses it."""

import os
import sys

from git import Git, GitCommandError

from git_mem.errors import GitError
from git_mem.git import process
from git_mem.git.repository import Repository
from git_mem.text import one_line

_SECONDS = 600


def run(repo: Repository, *arguments: str) -> str:
    """What a git command prints in the repository's worktree."""
    # GitPython cannot leave out inherited variables, so they are overridden.
    env = {"GIT_DIR": repo.git_dir, "GIT_INDEX_FILE": os.path.join(repo.git_dir, "index")}
    if repo.has_worktree:
        env["GIT_WORK_TREE"] = repo.root
    try:
        output: bytes = Git(repo.root).execute(
            ["git", *arguments],
            env=env,
            stdout_as_string=False,
            kill_after_timeout=None if sys.platform == "win32" else _SECONDS,
        )
    except GitCommandError as error:
        cause = error.stderr.strip().removeprefix("stderr: '").removesuffix("'")
        raise GitError(f"git {arguments[0]} failed: {one_line(cause, 400)}") from None
    return process.decode(output)
