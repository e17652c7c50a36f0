"""Which memories deserve a place in an agent's context, most deserving first."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from git_mem import dates
from git_mem.model import COMMIT_SOURCE, SUMMARY, Filters, Memory
from git_mem.store import reading
from git_mem.view import View

_JUST_ADOPTED_DAYS = 7
_MOST_ROWS = 1000  # more could never fit a client's limit


def observations(view: View, folder: str | None) -> list[Memory]:
    count = min(view.settings.number("contextCount"), _MOST_ROWS)
    types = _words(view, "contextTypes")
    if set(types) == {SUMMARY}:
        return []
    filters = Filters(
        types=tuple(kind for kind in types if kind != SUMMARY),
        concepts=_words(view, "contextConcepts"),
        stale=False,
    )
    latest = view.recent(filters, count)
    notes = [memory for memory in latest if memory.source != COMMIT_SOURCE]
    share = (count + 1) // 2
    if len(latest) == count and len(notes) < share:
        notes = view.recent(replace(filters, commits=False), share)
    decisions = []
    if not types or "decision" in types:
        decisions = view.recent(replace(filters, types=("decision",)), count)
    since = dates.days_ago(_JUST_ADOPTED_DAYS)
    adopted = reading.adopted_since(view.store, view.scope, filters, since, count)
    nearby = []
    if folder and folder != ".":
        nearby = view.recent(replace(filters, files=(folder,), commits=False), share)
    return ranked([nearby, adopted, decisions, notes[:share]], latest)[:count]


def summaries(view: View) -> list[Memory]:
    """Newest first."""
    count = min(view.settings.number("contextSummaries"), _MOST_ROWS)
    return view.recent(Filters(types=(SUMMARY,), stale=False), count)


def ranked(favoured: Sequence[Sequence[Memory]], rest: Sequence[Memory]) -> list[Memory]:
    """The favoured groups take turns, so that none crowds out another; the rest follow.

    A commit is left out if a note has its title, as when an agent committed its own work.
    """
    in_turn = filter(None, chain.from_iterable(zip_longest(*favoured)))
    memories = {memory.id: memory for memory in chain(in_turn, rest)}.values()
    noted = {memory.title for memory in memories if memory.source != COMMIT_SOURCE}
    return [m for m in memories if m.source != COMMIT_SOURCE or m.title not in noted]


def _words(view: View, setting: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in view.settings.items(setting))
