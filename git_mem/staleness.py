"""Noticing, as the trunk moves, that the files a memory is about have gone."""

from collections.abc import Sequence

from git_mem.git.history import Commit
from git_mem.workspace import Workspace


def follow_trunk(
    workspace: Workspace, old_tips: Sequence[str], new_tips: Sequence[str], gained: Sequence[Commit]
) -> None:
    """Called in the reconcile's transaction whenever the trunk has moved."""
