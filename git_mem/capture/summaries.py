"""A conversation's summary, grown a turn at a time from its observations. Pure."""

import re
from collections.abc import Iterable, Sequence

from git_mem import voices
from git_mem.capture import loose_ends, statements, titles
from git_mem.english import prose
from git_mem.frozen import replace
from git_mem.model import RULE, SUMMARY, Draft
from git_mem.text import one_line, shorten

_REQUEST_WIDTH = 500
_MOST_LINES = 12
_MOST_STEPS = 5
_MOST_FILES = 50
_LESSON_WIDTH = 300
_FINDINGS = ("discovery", "decision")
_REASON = r"(?i)\b(?:(?:be)?cause[ds]?|turned out|the (?:problem|bug|issue|reason) (?:was|is))\b"
_PERSONAL = r"(?i)\b(?:i|you|your)\b|[?:]$"


def extend(
    earlier: Draft | None, request: str, observations: Sequence[Draft], topic: str = ""
) -> Draft:
    """The summary so far, if there is one, with one more turn. `topic` is the client's title."""
    earlier = earlier or Draft(title="")
    next_steps = earlier.next_steps
    learned = []
    completed = []
    read = list(earlier.files_read)
    modified = list(earlier.files_modified)
    is_unfinished = any(observation.is_unfinished for observation in observations)
    for observation in observations:
        if observation.files_modified or observation.type not in _FINDINGS:
            learned.append(_lesson(observation))
            if not is_unfinished:
                completed.append(observation.title)
                next_steps = "\n".join(loose_ends.of(observation.narrative).every[:_MOST_STEPS])
        elif _is_a_finding(observation):
            learned.append(observation.title)
        read += observation.files_read
        modified += observation.files_modified
    return Draft(
        type=SUMMARY,
        title=topic or earlier.title or titles.of_request(request) or observations[0].title,
        request=earlier.request or shorten(request, _REQUEST_WIDTH),
        investigated=", ".join(_latest(read)[-_MOST_LINES:]),
        learned=_appended(earlier.learned, learned),
        completed=_appended(earlier.completed, completed),
        next_steps=next_steps,
        files_read=_latest(read),
        files_modified=_latest(modified),
    )


def without(summary: Draft, observation: Draft) -> Draft:
    """Less what it says of an observation that is about to be told again."""

    def other_lines(text: str) -> str:
        return "\n".join(line for line in text.split("\n") if line != observation.title)

    is_named_after_it = summary.title == observation.title != titles.of_request(summary.request)
    return replace(
        summary,
        title="" if is_named_after_it else summary.title,
        learned=other_lines(summary.learned),
        completed=other_lines(summary.completed),
    )


def rebuilt(observations: Sequence[Draft]) -> Draft | None:
    """A summary of these observations and nothing else."""
    summary = None
    for observation in observations:
        if observation.kind != RULE:  # a rule is a prompt, and no work
            summary = extend(summary, _request(observation), [observation])
    return summary


def _request(observation: Draft) -> str:
    """How its first turn began, unless the user has since reworded that."""
    opening = observation.standing_turns[0].parts[:2] if observation.turns else ()
    prompt = observation.subtitle.partition("\n")[0]
    return voices.request_in([part for part in opening if one_line(part.text) in prompt])


def _is_a_finding(observation: Draft) -> bool:
    """Whether its title states something that the agent looked into or decided."""
    is_grounded = observation.files_read or observation.facts or observation.type == "decision"
    is_stated = observation.prompt_free_title and statements.stands_alone(observation.title)
    return bool(is_grounded and is_stated) and not titles.only_names_files(observation)


def _lesson(change: Draft) -> str:
    """The sentence that gives the reason for a change, if there is one."""
    for sentence in prose.sentences(change.narrative):
        text = sentence.text
        is_whole = not sentence.is_heading and len(statements.subject_words(text)) > 2
        if is_whole and re.search(_REASON, text) and not re.search(_PERSONAL, text):
            return shorten(text, _LESSON_WIDTH)
    return ""


def _appended(text: str, additions: Iterable[str]) -> str:
    lines = dict.fromkeys(line for line in (*text.split("\n"), *additions) if line)
    return "\n".join(list(lines)[-_MOST_LINES:])


def _latest(paths: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(paths))[-_MOST_FILES:]
