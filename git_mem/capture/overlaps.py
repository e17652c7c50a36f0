"""What else was stored while a turn ran, and tells the same: its commits, and the agent's notes."""

from collections.abc import Sequence

from git_mem import dates
from git_mem.capture import statements
from git_mem.capture.events import TurnWork
from git_mem.model import COMMIT_SOURCE, Draft, Filters, Memory, Place, Scope
from git_mem.store import reading
from git_mem.workspace import Workspace

_MOST_MEMORIES = 50
_NOTE_SOURCES = ("mcp", "manual")


def commit_of(workspace: Workspace, work: TurnWork, title: str, place: Place) -> Memory | None:
    """The memory of the turn's only commit, or of the one that gave it its `title`."""
    subjects = work.commit_subjects
    if not subjects:
        return None
    subject = subjects[0] if len(subjects) == 1 else title
    for memory in _made_during(workspace, work):
        # One that is seen on other branches than the turn must not be hidden behind it.
        is_beside_it = memory.line_id == place.line_id and not memory.pinned
        if memory.source == COMMIT_SOURCE and memory.title == subject and is_beside_it:
            return memory
    return None


def not_noted(workspace: Workspace, work: TurnWork, rules: Sequence[Draft]) -> list[Draft]:
    """The rules that the agent did not write down itself."""
    if not rules:
        return []
    notes = []
    for memory in _made_during(workspace, work):
        if memory.source in _NOTE_SOURCES:
            notes.append(set(statements.subject_words(f"{memory.title} {memory.body}")))
    left = []
    for rule in rules:
        words = set(statements.subject_words(rule.title))
        if not any(len(words & note) > len(words) / 2 for note in notes):
            left.append(rule)
    return left


def _made_during(workspace: Workspace, work: TurnWork) -> list[Memory]:
    scope = Scope(projects=(workspace.project.id,), unmerged=True)
    period = Filters(since=dates.from_epoch(work.started), until=dates.from_epoch(work.last.at))
    return reading.listed(workspace.store, scope, period, _MOST_MEMORIES)
