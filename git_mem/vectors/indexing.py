"""Keeping a model's vector index in step with the store."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from git_mem.config import Settings
from git_mem.model import Ref
from git_mem.store.database import Store


@dataclass(frozen=True)
class Health:
    model: str
    downloaded: bool
    embedded: int  # memories, in the whole store
    waiting: int
    problem: str | None  # a sentence with its remedy


def health(store: Store, settings: Settings) -> Health:
    """Where the index stands. It loads no model."""
    return Health(settings.text("model") or "all-MiniLM-L6-v2", False, 0, 0, None)


def catch_up(
    store: Store,
    settings: Settings,
    *,
    seconds: float | None = None,
    advance: Callable[[int, int], None] | None = None,
) -> bool:
    """Embed what is new. False if time ran out first. Called with the worker's lock held."""
    return True


def rebuild(
    store: Store, settings: Settings, *, advance: Callable[[int, int], None] | None = None
) -> None:
    """Embed everything afresh. Called with the worker's lock held."""


def erase(store: Store, refs: Sequence[Ref]) -> None:
    """Take forgotten memories out of every model's index."""
