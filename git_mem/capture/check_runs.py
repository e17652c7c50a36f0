"""What runs of tests, builds and linters have shown, and which of them still count. Pure."""

import re
from collections.abc import Iterable

from git_mem.capture import reruns
from git_mem.capture.events import Event, TurnWork
from git_mem.capture.in_hook import shell
from git_mem.store import causes
from git_mem.store.progress import CheckRun
from git_mem.text import one_line
from git_mem.turn import FAILED, NOT_KNOWN, PASSED

_CAUSE_WIDTH = 150
# It ran on other files than those in hand, as to show that a new test fails without the fix.
_ON_OTHER_FILES = r"\bgit +(?:stash|checkout|switch|worktree|bisect)\b"
_LEAVES_THE_CODE = r"git +(?:add|commit|push)\b|gh "
_NEVER_RAN = r"(?i)command not found|: not found$|operation not permitted"
# Their subcommands have the same names. Those in one string run the same scripts.
_TOOLS = (
    *("npm pnpm yarn bun", "mvn mvnw", "gradle gradlew", "make gmake"),
    *("cargo", "go", "deno", "dotnet", "swift", "mix", "bazel", "just", "zig", "flutter", "dart"),
)


def of(work: TurnWork) -> list[CheckRun]:
    return [run for run in map(_check_run, work.commands) if run]


def latest(runs: Iterable[CheckRun]) -> list[CheckRun]:
    """Oldest first, without those that a later run has outdated."""
    kept: list[CheckRun] = []
    for run in sorted(runs, key=lambda run: run.at):
        kept = [earlier for earlier in kept if not _outdates(run, earlier)]
        kept.append(run)
    return kept


def _check_run(event: Event) -> CheckRun | None:
    if not shell.is_check(event.text) or re.search(_ON_OTHER_FILES, event.text):
        return None
    if event.failed and re.search(_NEVER_RAN, event.output):
        return None
    every = [part for part in reruns.parts(event.text) if part != f"cd {event.root}"]
    parts = [part for part in every if shell.is_check(part) or reruns.is_move(part)]
    if all(map(reruns.is_move, parts)):
        return None
    if not event.failed:
        # An event tells of the checkout as the whole command left it.
        last = max(place for place, part in enumerate(every) if shell.is_check(part))
        may_differ = event.began_earlier or any(map(_changes_code, every[last + 1 :]))
        is_as_checked = event.passed and not may_differ
        outcome = PASSED if event.passed else NOT_KNOWN
        return CheckRun(
            tuple(parts), outcome, event.at, commit=event.commit if is_as_checked else None
        )
    # Any part may be the one that failed.
    cause = one_line(causes.headline(event.output), _CAUSE_WIDTH)
    return CheckRun(tuple(every), FAILED, event.at, cause)


def _changes_code(part: str) -> bool:
    return shell.may_rewrite_files(part) and not re.match(_LEAVES_THE_CODE, part)


def _outdates(later: CheckRun, earlier: CheckRun) -> bool:
    """A pass says nothing of the tests that it left out, and a failure ends any pass over it."""
    if earlier.outcome == PASSED and later.outcome == FAILED:
        return covers(earlier, later)
    if earlier.outcome == PASSED:
        return later.outcome == PASSED and set(earlier.parts) <= set(later.parts)
    return covers(later, earlier)


def covers(wide: CheckRun, narrow: CheckRun) -> bool:
    folders = [list(filter(reruns.is_move, run.parts)) for run in (wide, narrow)]
    if folders[0] != folders[1]:
        return False
    for part in filter(shell.is_check, narrow.parts):
        alike = [other for other in wide.parts if _is_one_tool(other, part)]
        if any(reruns.does_the_job(other, part, narrow.cause) for other in alike):
            return True
    return False


def _is_one_tool(one: str, other: str) -> bool:
    """`cargo test` may be the way to do what `npm test` could not, but it runs other tests."""
    tools = [_tools(one), _tools(other)]
    return not all(tools) or not tools[0].isdisjoint(tools[1])


def _tools(command: str) -> set[str]:
    words = {word.rpartition("/")[2] for word in command.split()}
    return {names for names in _TOOLS if not words.isdisjoint(names.split())}
