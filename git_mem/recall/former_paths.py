"""Memories move with a renamed file only once the trunk has the rename. Until then, git knows."""

from git_mem.errors import GitError
from git_mem.git.history import OFFLINE
from git_mem.git.repository import Repository


def on_trunk(repo: Repository, path: str, tip: str, seconds: float) -> str | None:
    """What the trunk calls `path`, if this branch or its index has renamed it."""
    brief = Repository(repo.root, repo.git_dir, repo.common_dir, seconds)
    asked = ("diff-index", "--cached", "-z", "-M", "--diff-filter=R", "--name-status", tip, "--")
    try:
        fields = brief.git(*asked, env=OFFLINE).split("\0")[:-1]
    except GitError:  # it was too slow, or a partial clone lacks the content to compare
        return None
    return dict(zip(fields[2::3], fields[1::3], strict=True)).get(path)
