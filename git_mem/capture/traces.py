"""Erasing what is left of forgotten memories here."""

from collections.abc import Sequence

from git_mem.model import Memory
from git_mem.store.database import Store


def erase(store: Store, forgotten: Sequence[Memory]) -> None:
    """Called after the memories' rows are gone, and before the journal is scrubbed."""
