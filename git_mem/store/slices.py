"""Long work under the write lock, cut up so that other writers get their turn."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator

TYPE_CHECKING = False  # importing `typing` for this would slow every hook
if TYPE_CHECKING:
    from typing import TypeVar

    _Item = TypeVar("_Item")

# Longer than SQLite sleeps between two tries for the write lock.
_PAUSE_SECONDS = 0.12


def give_way(passed: float = 0) -> None:
    """Call it between two transactions. `passed` is how long the lock has been free already."""
    time.sleep(max(_PAUSE_SECONDS - passed, 0))


def of(
    items: Iterable[_Item], size: int, weight: Callable[[_Item], int] = lambda _: 1
) -> Iterator[list[_Item]]:
    """The items in order, about `size` at a time. Write each slice in a transaction of its own."""
    taken: list[_Item] = []
    total = 0
    for item in items:
        if total >= size:
            yield taken
            give_way()
            taken, total = [], 0
        taken.append(item)
        total += weight(item)
    if taken:
        yield taken
