"""Compressing the agent events that are queued for a repository."""

from git_mem.workspace import Workspace


def drain(workspace: Workspace) -> None:
    """Called with the worker's lock held."""
