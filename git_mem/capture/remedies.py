"""Following a turn's failed commands to what then worked. Pure: it claims only what events show."""

import re
from collections.abc import Sequence

from git_mem.capture import reruns
from git_mem.capture.events import Event, TurnWork
from git_mem.capture.in_hook import shell, tool_use
from git_mem.redact import redact
from git_mem.store import causes
from git_mem.store.failures import FailedCommand

_MOST_FAILURES = 50
_MOST_STEPS = 50
# Commands that cannot be why another then passed.
_NO_REMEDY = (
    r"(?:git (?:add|commit|push|rev-parse|ls-\w+|grep|remote -v)|gh|which|command -v|find|test"
    r"|go (?:doc|list|vet|version|env)|ps|lsof|stat|file|tree|du|df|date)(?: |$)"
    r"|.* (?:--help|--version)$"
)
_TESTS = r"\b(?:(?:py|vi)?tests?|jest|mypy|lint|check|tsc|clippy)\b"
_PREPARES = r"\b(?:install|add|setup|prepare)\b|--fix"


def follow(work: TurnWork, earlier: Sequence[FailedCommand] = ()) -> list[FailedCommand]:
    """The turn's failures, solved or not. Those of `earlier` are brought up to date in place."""
    found: list[FailedCommand] = []
    waiting = list(earlier)
    for step in work.steps:
        if step.action == tool_use.EDIT and not step.failed:
            for failure in waiting:
                failure.edited = _extended(failure.edited, step.paths)
        elif step.action == tool_use.RUN and step.failed:
            failure = _failure(step)
            if failure.command and failure.cause:
                # What was tried before it failed in the same way again did not mend it.
                repeated = [each for each in waiting if _is_repeat(each, failure)]
                found = [each for each in found if each not in repeated] + [failure]
                waiting = [each for each in waiting if each not in repeated] + [failure]
                waiting = waiting[-_MOST_FAILURES:]
        elif step.action == tool_use.RUN and waiting:
            for failure in waiting:
                _advance(failure, step)
            waiting = [failure for failure in waiting if failure.passed is None]
    return found[-_MOST_FAILURES:]


def _cause(output: str) -> str:
    found = causes.of(output)
    if found:
        return redact(found[0])  # again, since colour codes may have hidden a secret
    # Without a status, the words may be the client's own, as when the user refuses a command.
    return redact(causes.last_words(output)) if shell.exit_status(output) else ""


def _failure(run: Event) -> FailedCommand:
    return FailedCommand(" && ".join(reruns.parts(run.text)), _cause(run.output))


def _is_repeat(earlier: FailedCommand, later: FailedCommand) -> bool:
    return (earlier.command, earlier.signature) == (later.command, later.signature)


def _advance(failure: FailedCommand, run: Event) -> None:
    """Takes a command that was not seen to fail as the pass, or as a step towards it."""
    parts = reruns.parts(run.text)
    matched = _matched(failure, parts)
    if matched and _surely_passed(run, failure):
        own = reruns.parts(failure.command)
        steps = [part for part in parts[: matched[-1]] if part not in own]
        failure.ran = _extended(failure.ran, _remedies(steps, [parts[at] for at in matched]))
        failure.passed = " && ".join(parts[position] for position in matched)
        if set(own) <= set(parts):
            failure.passed = failure.command
    else:
        failure.ran = _extended(failure.ran, _remedies(parts, [parts[at] for at in matched]))


def _matched(failure: FailedCommand, parts: Sequence[str]) -> list[int]:
    """Where in `parts` each piece of the failed command is run again. Nothing unless all are."""
    own = reruns.parts(failure.command)
    # In `gofmt -w a.go && go test`, the job is the check.
    jobs = [part for part in own if shell.is_check(part)] or own
    positions = set()
    for job in jobs:
        same = [at for at, part in enumerate(parts) if part == job and "<<" not in job]
        alike = same or [
            at for at, part in enumerate(parts) if reruns.does_the_job(part, job, failure.cause)
        ]
        if not alike:
            return []
        positions.add(alike[-1])
    return sorted(positions)


def _surely_passed(run: Event, failure: FailedCommand) -> bool:
    if shell.is_unfinished(run.output):
        return False
    complaints = causes.of(run.output)
    if failure.signature in map(causes.signature, complaints):
        return False
    if shell.hides_status(run.text):
        # Only its output can tell, and that is kept only for a check that shows no file.
        is_seen = shell.is_check(run.text) and not shell.shows_files(run.text)
        return is_seen and not complaints
    return True


def _remedies(parts: Sequence[str], reruns_of_it: Sequence[str]) -> list[str]:
    found = []
    for part in parts:
        is_test = re.search(_TESTS, " ".join(part.split()[:4])) and not re.search(_PREPARES, part)
        if not (
            (is_test and shell.is_check(part)) or part in reruns_of_it or re.match(_NO_REMEDY, part)
        ):
            found.append(part)
    return found


def _extended(known: Sequence[str], more: Sequence[str]) -> list[str]:
    return list(dict.fromkeys([*known, *more]))[-_MOST_STEPS:]
