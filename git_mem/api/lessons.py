"""Lessons, and the turns that they rest on."""

from git_mem.model import Filters, Memory
from git_mem.review.items import ReviewItem
from git_mem.store import lessons, projects, reading
from git_mem.view import View


def current(view: View) -> list[Memory]:
    """Those in view, with the most often confirmed first, and then the newest."""
    refs = []
    for project in [view.project] if view.project else projects.every(view.store):
        refs += [lesson.ref for lesson in lessons.of_project(view.store, project)]
    found = view.recent(Filters(only=tuple(refs)), len(refs))
    return sorted(found, key=lambda lesson: -lesson.confirmations)


def sources(view: View, lesson: Memory) -> list[dict[str, object]]:
    """Newest first, each with what the user said there. None if the memory is no lesson."""
    uids = [citation.uid for citation in lesson.lesson.citations] if lesson.lesson else []
    turns = reading.with_uids(view.store, uids)
    turns.sort(key=lambda turn: (turn.created_at, turn.id), reverse=True)
    return ReviewItem(lesson.kind, [lesson], sources=turns).sources_as_json()
