"""The queue. It is worked out afresh each time, and only the user's answers are stored."""

from collections.abc import Iterator, Sequence

from git_mem.model import Memory
from git_mem.review import contradictions
from git_mem.review.items import CHANGED, CONTRADICTION, DOUBT, KINDS, ReviewItem
from git_mem.store import lessons, reading, reviews, start_up
from git_mem.view import View

_MOST_NOTES = 2000  # the latest
_MOST_SOURCES = 3


def items(view: View) -> list[ReviewItem]:
    if view.project is None:
        return []
    pins = [memory for memory in start_up.pins(view.store, view.scope) if not memory.ref.is_summary]
    pinned = {memory.ref for memory in pins}
    notes = reviews.deliberate(view.store, view.scope, _MOST_NOTES)
    # What one agent may be told together.
    standing = pins + [memory for memory in notes if memory.ref not in pinned]
    found = [
        *(ReviewItem(CONTRADICTION, pair) for pair in contradictions.among(standing)),
        *_doubts(view),
        *changed(view, standing),
        *_proposed(view),
    ]
    settled = reviews.settled(view.store, [item.id for item in found])
    found = [item for item in found if item.id not in settled]
    return sorted(found, key=lambda item: list(KINDS).index(item.kind))


def _doubts(view: View) -> Iterator[ReviewItem]:
    for doubt in lessons.doubts(view.store, view.project) if view.project else []:
        memory, source = view.get([doubt.about, doubt.source])
        if not (memory.archived_at or memory.superseded_by):
            yield ReviewItem(DOUBT, [memory], doubt.text, [source])


def changed(view: View, standing: Sequence[Memory]) -> Iterator[ReviewItem]:
    """By what is committed, since work in progress may yet be put back."""
    for memory in view.judged(filter(_is_the_users_ruling, standing), at="HEAD"):
        if memory.stale_reason:
            yield ReviewItem(CHANGED, [memory], memory.stale_reason)


def _is_the_users_ruling(memory: Memory) -> bool:
    is_theirs = not (memory.received_from or memory.awaits_acceptance)
    return memory.pinned or (memory.type == "decision" and is_theirs)


def _proposed(view: View) -> Iterator[ReviewItem]:
    """Those of every branch, since `learn` reads them all. The most confirmed come first."""
    every = reviews.with_lessons(view.store, view.with_unmerged().scope)
    unaccepted = [memory for memory in every if memory.awaits_acceptance]
    for memory in sorted(unaccepted, key=lambda each: -each.confirmations):
        citations = memory.lesson.citations if memory.lesson else ()
        sources = reading.with_uids(view.store, [citation.uid for citation in citations])
        sources.sort(key=lambda source: (source.created_at, source.id))
        yield ReviewItem(memory.kind, [memory], sources=sources[-_MOST_SOURCES:])
