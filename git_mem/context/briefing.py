"""An agent's start-up context: as many of the best memories as fit its budget."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import NamedTuple

from git_mem.context import choose, render
from git_mem.model import Memory, Ref
from git_mem.text import tokens
from git_mem.view import View

# Given one UTF-16 unit more, Claude Code shows the model only a short preview.
CLIENT_LIMIT = 10_000
_SUMMARY_SHARE = 0.35
_FIELD_WIDTHS = (2000, 1000, 500, 300, 200, 120, 60)


class Briefing(NamedTuple):
    text: str
    memories: tuple[Memory, ...]
    notice: str
    told_in_full: tuple[Ref, ...] = ()  # those whose text is given, and not only their title

    def as_json(self) -> dict[str, object]:
        return {
            "text": self.text,
            "tokens": tokens(self.text),
            "memories": [memory.as_json() for memory in self.memories],
        }


def compose(view: View, notice: str = "", folder: str | None = None) -> Briefing:
    """What an agent that starts in this view is told. A `notice` comes first, as a warning."""
    budget = min(view.settings.number("contextTokens"), CLIENT_LIMIT)
    observations, summaries = choose.observations(view, folder), choose.summaries(view)

    def fits(text: str, share: float = 1.0) -> bool:
        units = len(text.encode("utf-16-le", "replace")) // 2
        return tokens(text) <= budget * share and units <= CLIENT_LIMIT * share

    def fits_aside(rows: list[str]) -> bool:
        return fits("\n".join(rows), _SUMMARY_SHARE) and fits(render.frame([], rows, notice))

    summaries = _most(summaries, lambda some: fits_aside(render.conversations(some, 0)))
    widths = _FIELD_WIDTHS if summaries and _is_last_word(summaries[0], observations) else ()
    width = next((w for w in widths if fits_aside(render.conversations(summaries, w))), 0)
    aside = render.conversations(summaries, width)
    listed = _most(observations, lambda some: fits(render.frame(render.index(some), aside, notice)))
    text = render.frame(render.index(listed), aside, notice)
    in_full = (summaries[0].ref,) if width else ()
    return Briefing(text, (*listed, *summaries), notice, in_full)


def _most(memories: list[Memory], fits: Callable[[Sequence[Memory]], bool]) -> list[Memory]:
    """The longest start of the list that fits."""
    sizes = range(1, len(memories) + 1)
    return memories[: bisect_left(sizes, True, key=lambda size: not fits(memories[:size]))]


def _is_last_word(summary: Memory, observations: Sequence[Memory]) -> bool:
    """A summary is written just after its own turn's observations, within the same second."""
    return all(
        memory.created_at < summary.created_at
        or (memory.created_at == summary.created_at and memory.session == (summary.session or ""))
        for memory in observations
    )
