"""Keeping a model's vector index in step with the store."""

from collections.abc import Sequence

from git_mem.config import Settings
from git_mem.model import Ref
from git_mem.store.database import Store


def catch_up(store: Store, settings: Settings, *, seconds: float | None = None) -> bool:
    """Embed what is new. False if time ran out first. Called with the worker's lock held."""
    return True


def erase(store: Store, refs: Sequence[Ref]) -> None:
    """Take forgotten memories out of every model's index."""
