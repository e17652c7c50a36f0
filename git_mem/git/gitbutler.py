"""GitButler keeps HEAD on a branch of its own, whose commit merges the applied branches."""

_WORKSPACES = ("gitbutler/workspace", "gitbutler/integration", "gitbutler/edit")


def is_workspace(branch: str | None) -> bool:
    """Such a branch is a view of other branches' work. It has none of its own, and never lands."""
    return branch in _WORKSPACES
