"""Which of the review comments that an agent has read it then acted on. Pure."""

import re
from collections.abc import Sequence

from git_mem.capture.events import Event, TurnWork
from git_mem.capture.in_hook import spool, tool_use
from git_mem.english import stances
from git_mem.frozen import replace

_MOST_COMMENTS = 5
_MOST_SECONDS = 3600  # between reading the comments and a later turn that takes them up
_LEAST_SHARED_TERMS = 3
_NAME = r"`([^`\s]{4,})`"


def with_heeded(work: TurnWork, earlier: Sequence[Sequence[Event]]) -> TurnWork:
    """A user often has the comments read in one turn, and picks those to follow in the next."""
    found: list[str] = []
    for turn in earlier:
        if work.started - turn[-1].at < _MOST_SECONDS and not any(map(_is_an_edit, turn)):
            for event in turn:
                found += _heeded(event.comments, work.events, work)
    for place, event in enumerate(work.events):
        found += _heeded(event.comments, work.events[place:], work)
    return replace(work, heeded=list(dict.fromkeys(found))[:_MOST_COMMENTS])


def _heeded(comments: str, since: Sequence[Event], work: TurnWork) -> list[str]:
    if not comments:
        return []
    edits = [event for event in since if _is_an_edit(event)]
    changed = {*(path for edit in edits for path in edit.paths), *work.touched} - set(work.undone)
    written = "\n".join(edit.text for edit in edits)
    told = set(stances.terms(f"{written}\n{work.closing}"))
    found = []
    for line in comments.split("\n") if changed else []:
        author, path, body = [*line.split("\t"), "", ""][:3]
        names = [each.rpartition("/")[2] for each in changed]
        is_about_the_edits = (
            any(name in body for name in names)
            or any(name in written for name in re.findall(_NAME, body))
            or (author and _is_echoed(body, told))  # with none, it may be any output
        )
        if path in changed if path else is_about_the_edits:
            about = ", ".join(filter(None, (author, path and f"on {path}")))
            found.append(f"({about}) {body}" if about else body)
    return found


def _is_echoed(comment: str, told: set[str]) -> bool:
    terms = set(stances.terms(comment))
    return len(terms & told) >= max(_LEAST_SHARED_TERMS, len(terms) / 3)


def _is_an_edit(event: Event) -> bool:
    return event.kind == spool.STEP and event.action == tool_use.EDIT and not event.failed
