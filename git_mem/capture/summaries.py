"""A conversation's summary, grown a turn at a time from its observations. Pure."""

from collections.abc import Iterable, Sequence

from git_mem.capture import wording
from git_mem.model import SUMMARY, Draft
from git_mem.text import shorten

_REQUEST_WIDTH = 1000
_MOST_LINES = 12
_MOST_FILES = 50
_FINDINGS = ("discovery", "decision")


def extend(earlier: Draft | None, request: str, observations: Sequence[Draft]) -> Draft:
    """The summary so far, if there is one, with one more turn."""
    earlier = earlier or Draft(title="")
    deeds = [each for each in observations if each.files_modified or each.type not in _FINDINGS]
    lessons = [_lesson(each) if each in deeds else each.title for each in observations]
    read = _latest([*earlier.files_read, *(path for o in observations for path in o.files_read)])
    modified = [*earlier.files_modified, *(p for o in observations for p in o.files_modified)]
    return Draft(
        type=SUMMARY,
        title=earlier.title or wording.headline(wording.gist(request, 2)) or observations[0].title,
        request=earlier.request or shorten(request, _REQUEST_WIDTH),
        investigated=", ".join(read[-_MOST_LINES:]),
        learned=_appended(earlier.learned, lessons),
        completed=_appended(earlier.completed, (deed.title for deed in deeds)),
        next_steps=wording.next_steps(observations[-1].narrative),
        files_read=read,
        files_modified=_latest(modified),
    )


def rebuilt(observations: Sequence[Draft]) -> Draft | None:
    """A summary of these observations and nothing else."""
    summary = None
    for observation in observations:
        summary = extend(summary, observation.subtitle, [observation])
    return summary


def _lesson(deed: Draft) -> str:
    """The sentence that gives the reason for a change, if there is one."""
    reasons = ("cause", "turned out", "the problem", "the bug was", "the issue was", "the reason")
    found = (s for s in wording.sentences(deed.narrative) if any(r in s.lower() for r in reasons))
    return shorten(next(found, ""), 300)


def _appended(text: str, additions: Iterable[str]) -> str:
    lines = dict.fromkeys(filter(None, (*text.split("\n"), *additions)))
    return "\n".join(list(lines)[-_MOST_LINES:])


def _latest(paths: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(paths))[-_MOST_FILES:]
