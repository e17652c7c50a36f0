"""Overlaps, landings and failures in words, for an agent and for `status`. Pure."""

from collections.abc import Sequence

from git_mem import dates
from git_mem.neighbours.landings import NeighboursLanding
from git_mem.neighbours.overlaps import Lines, Overlap, OverlapSide, Purpose
from git_mem.text import count, one_line, some_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from git_mem.neighbours.failures import FailureElsewhere

_NAME_WIDTH = 80
_REMARK_WIDTH = 300
_PURPOSE_WIDTH = 160
_MOST_NAMED = 4
_MOST_LISTED = 10


def overlap(side: OverlapSide) -> str:
    """Its lines are those of the reader's file."""
    state = "committed"
    if side.worktree:
        state = f"not committed; edited in {one_line(side.worktree, _PURPOSE_WIDTH)}"
    does = "deletes or moves this file" if side.deletes else f"also changes {_lines(side.lines)}"
    if side.former_path:
        does += f", under the name {_name(side.former_path)}"
    return f"{_name(side.branch)} {does} ({state} {dates.ago(side.at)}).{_purpose(side.purpose)}"


def others(names: Sequence[str]) -> list[str]:
    """A row for the branches that get none of their own, if there are any."""
    return [f"The same goes for {_some(names)}; see `git mem status`."] if names else []


def failure(seen: "FailureElsewhere") -> str:
    row = f"(seen {dates.ago(seen.at)} on {_name(seen.branch)}) {seen.failure.sentence()}"
    if seen.failure.passed is None:
        row += " It has not been seen to pass there."
    if seen.remark:
        row += f' Its agent said: "{one_line(seen.remark, _REMARK_WIDTH)}"'
    return f"{seen.memory.ref} {row}" if seen.memory else row


def landing(landed: NeighboursLanding, trunk: str, purpose: Purpose, *, is_here: bool) -> str:
    said = f"{_name(landed.branch)} has landed on {_name(trunk)} as {landed.commit[:7]}"
    said += f", and changed {_some(landed.paths)}."
    said += " This worktree has it." if is_here else " This worktree does not have it yet."
    return said + _purpose(purpose)


def listing(overlaps: Sequence[Overlap], *, every: bool) -> list[str]:
    if not overlaps:
        return []
    shown = overlaps if every else overlaps[:_MOST_LISTED]
    rows = ["", "Overlaps:"]
    for each in shown:
        sides = [_side(side) for side in each.sides]
        named = some_of(sides, len(sides) if every else _MOST_NAMED)
        rows.append(f"  {one_line(each.path)}  {named}")
    if len(overlaps) > len(shown):
        rows.append(
            f"  and {count(len(overlaps) - len(shown), 'other')}; see `git mem status --all`"
        )
    return rows


def _side(side: OverlapSide) -> str:
    does = "deletes it" if side.deletes else _lines(side.lines)
    return f"{_name(side.branch)} ({does}{', not committed' if side.worktree else ''})"


def _purpose(purpose: Purpose) -> str:
    said = f' Its task: "{one_line(purpose.task, _PURPOSE_WIDTH)}"' if purpose.task else ""
    if purpose.commit and purpose.commit != purpose.task:
        said += f' Its commit: "{one_line(purpose.commit, _PURPOSE_WIDTH)}"'
    return said


def _lines(lines: Lines) -> str:
    spans = [str(first) if first == last else f"{first}-{last}" for first, last in lines]
    is_one = len(lines) == 1 and lines[0][0] == lines[0][1]
    return f"{'line' if is_one else 'lines'} {some_of(spans, _MOST_NAMED)}"


def _some(names: Sequence[str]) -> str:
    return some_of([_name(name) for name in names], _MOST_NAMED)


def _name(name: str) -> str:
    return one_line(name, _NAME_WIDTH)
