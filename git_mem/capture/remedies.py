"""Following a turn's failed commands to what then worked. Pure: it claims only what events show."""

import re
from collections.abc import Sequence

from git_mem.capture import reruns
from git_mem.capture.events import Event, TurnWork
from git_mem.capture.in_hook import outcomes, shell, tool_use
from git_mem.redact import redact
from git_mem.store import causes
from git_mem.store.failures import FailedCommand

_MOST_FAILURES = 50
_MOST_STEPS = 50
# Commands that cannot be why another then passed.
_NO_REMEDY = (
    r"(?:git (?:add|commit|push|rev-parse|ls-\w+|grep|remote -v)|gh|which|command -v|find|test"
    r"|go (?:doc|list|vet|version|env)|ps|lsof|stat|file|tree|du|df|date)(?: |$)"
    r"|.* (?:--help|--version|version)$|git config .*--(?:get|list)|cp .* /tmp/\S+$"
)
# These go with any edit. They are a remedy only where nothing was edited.
_ROUTINE = r"(?:\S+ ){0,2}(?:gofmt|goimports|prettier|black|ruff format|cargo fmt|go fmt|go build) "
_QUESTION = r"(?:which|command -v|test|cd) |.* --help$"
_TESTS = r"\b(?:(?:py|vi)?tests?|jest|mypy|lint|check|tsc|clippy)\b"
_MESSAGE = r"""(\bgit commit\b[^;&|"']*? -\w*m) *(?:"(?:\\.|[^"\\])*"|'[^']*')"""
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
            if failure.cause and not is_probe(failure.command):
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
    return redact(causes.last_words(output)) if outcomes.exit_status(output) else ""


def _failure(run: Event) -> FailedCommand:
    return FailedCommand(" && ".join(_parts(run)), _cause(run.output))


def _parts(run: Event) -> list[str]:
    """With paths from the worktree's top, so that they hold in any other."""
    top = re.escape(run.root)
    command = re.sub(rf"(?<![\w/.]){top}(?![\w.-])", ".", run.text)
    # A commit is the same job whatever its message says.
    command = re.sub(_MESSAGE, r'\1 "…"', shell.without_messages(command))
    return reruns.parts(re.sub(r"""\bcd (["']?)\./?\1(?![^\s;&])""", "cd .", command))


def is_probe(command: str) -> bool:
    """Whether failing was its answer, as for `which`, or for tests run with the fix stashed."""
    parts = reruns.parts(command)
    return _is_an_experiment(parts) or all(re.match(_QUESTION, part) for part in parts)


def _is_an_experiment(parts: Sequence[str]) -> bool:
    return len(parts) > 1 and any(part.startswith("git stash") for part in parts)


def _is_repeat(earlier: FailedCommand, later: FailedCommand) -> bool:
    return (earlier.command, earlier.signature) == (later.command, later.signature)


def _advance(failure: FailedCommand, run: Event) -> None:
    """Takes a command that was not seen to fail as the pass, or as a step towards it."""
    parts = _parts(run)
    own = reruns.parts(failure.command)
    if _is_an_experiment(parts) and any(map(shell.is_check, parts)):
        return  # it tried other code than the one that failed
    matched = _matched(failure, parts)
    again = [parts[position] for position in matched]
    if not matched or not _surely_passed(run, failure):
        failure.ran = _extended(failure.ran, _remedies(parts, again))
        return
    steps = [part for part in parts[: matched[-1]] if part not in own]
    failure.ran = _extended(failure.ran, _remedies(steps, again))
    if failure.edited:
        failure.ran = [part for part in failure.ran if not re.match(_ROUTINE, part)]
    if set(own) <= set(parts):
        failure.passed = failure.command
    elif failure.ran or failure.edited or not any(map(shell.writes, own)):
        # Otherwise it changed a file itself, which something unseen has changed back.
        failure.passed = " && ".join(again)


def _matched(failure: FailedCommand, parts: Sequence[str]) -> list[int]:
    """Where in `parts` each piece of the failed command is run again. Nothing unless all are."""
    own = reruns.parts(failure.command)
    moves = set(filter(reruns.is_move, own))
    if moves and set(filter(reruns.is_move, parts)) - moves:
        return []  # the same words in another folder are another job
    work = [part for part in own if part not in moves]
    # In `gofmt -w a.go && go test`, the job is the check. In `git add a && git commit`, it is not
    # the adding.
    jobs = [part for part in work if shell.is_check(part)]
    jobs = jobs or [part for part in work if not part.startswith("git add ")] or work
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
    """A runner may end with status 0 though it has just made the same complaint."""
    return run.passed and failure.signature not in map(causes.signature, causes.of(run.output))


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
