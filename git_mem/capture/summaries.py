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
    learned = []
    completed = []
    read = list(earlier.files_read)
    modified = list(earlier.files_modified)
    for observation in observations:
        if observation.files_modified or observation.type not in _FINDINGS:
            learned.append(_lesson(observation))
            completed.append(observation.title)
        else:
            learned.append(observation.title)
        read += observation.files_read
        modified += observation.files_modified
    return Draft(
        type=SUMMARY,
        title=earlier.title or wording.headline(wording.gist(request, 2)) or observations[0].title,
        request=earlier.request or shorten(request, _REQUEST_WIDTH),
        investigated=", ".join(_latest(read)[-_MOST_LINES:]),
        learned=_appended(earlier.learned, learned),
        completed=_appended(earlier.completed, completed),
        next_steps=wording.next_steps(observations[-1].narrative),
        files_read=_latest(read),
        files_modified=_latest(modified),
    )


def rebuilt(observations: Sequence[Draft]) -> Draft | None:
    """A summary of these observations and nothing else."""
    summary = None
    for observation in observations:
        summary = extend(summary, observation.subtitle, [observation])
    return summary


def _lesson(change: Draft) -> str:
    """The sentence that gives the reason for a change, if there is one."""
    reasons = ("cause", "turned out", "the problem", "the bug was", "the issue was", "the reason")
    for sentence in wording.sentences(change.narrative):
        if any(reason in sentence.lower() for reason in reasons):
            return shorten(sentence, 300)
    return ""


def _appended(text: str, additions: Iterable[str]) -> str:
    lines = dict.fromkeys(line for line in (*text.split("\n"), *additions) if line)
    return "\n".join(list(lines)[-_MOST_LINES:])


def _latest(paths: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(paths))[-_MOST_FILES:]
