"""A timeline as text."""

from collections.abc import Sequence

from git_mem import rendering
from git_mem.model import Memory


def rows(
    memories: Sequence[Memory], anchor: Memory, paint: rendering.Paint = rendering.plain
) -> list[str]:
    """The index of `memories`, with `>` before the anchor's row."""
    marks = (">" if memory.ref == anchor.ref else " " for memory in memories)
    return [
        f"{mark} {row}" for mark, row in zip(marks, rendering.index(memories, paint), strict=True)
    ]
