"""What a turn did, as data and then as the sentences that a memory lists. Pure."""

from collections.abc import Collection, Sequence

from git_mem.capture import remedies, reruns
from git_mem.capture.events import Event, TurnWork
from git_mem.capture.in_hook import shell, spool, tool_use
from git_mem.model import MOST_FILES
from git_mem.store import causes
from git_mem.text import one_line
from git_mem.turn import AGENT, FAILED, MENDED, PASSED, SUBAGENT, USER, LineEdit, Part, Run, Turn

_COMMAND_WIDTH = 100
_CAUSE_WIDTH = 150
_FACT_WIDTH = 300
_EDIT_WIDTH = 100
_MOST_OF_A_KIND = 5


def turn_of(work: TurnWork, *, has_a_point: bool) -> Turn:
    """A check that passed proves nothing unless the turn `has_a_point`: a change, or a finding."""
    runs = [_run(each) for each in _attempts(work)[-_MOST_OF_A_KIND:]]
    return Turn(
        parts=_parts(work),
        changed=work.files_modified[:MOST_FILES],
        undone=tuple(work.undone),
        runs=tuple(run for run in runs if has_a_point or run.outcome != PASSED),
        edits=tuple(small_edits(work)[:_MOST_OF_A_KIND]),
        commits=work.made_commits,
        edited_after_committing=bool(work.made_commits) and _ends_with_an_edit(work),
        worked_on_another_branch=work.worked_on_another_branch,
        had_private_text=work.had_private_text,
        touched_another_repository=work.touched_another_repository,
    )


def worded(turn: Turn) -> tuple[str, ...]:
    facts = [*map(_of_run, turn.runs), *map(_of_edit, turn.edits)]
    if turn.undone:
        facts.append(f"Edited, and then put back as before: {', '.join(turn.undone)}")
    for report in turn.said_by(SUBAGENT):
        facts.append(f"A subagent reported: {report}")
    for made in turn.commits[:_MOST_OF_A_KIND]:
        facts.append(f"Committed: {made.subject}")
    return tuple(one_line(fact, _FACT_WIDTH) for fact in facts)


def of_passes(turns: Sequence[Turn]) -> set[str]:
    """The facts that tell of checks which only ever passed."""
    found: set[str] = set()
    for turn in turns:
        found.update(worded(Turn(runs=tuple(run for run in turn.runs if run.outcome == PASSED))))
    return found


def of_edits(turns: Sequence[Turn], paths: Collection[str]) -> set[str]:
    """The facts that tell of edits to these files."""
    found: set[str] = set()
    for turn in turns:
        found.update(worded(Turn(edits=tuple(edit for edit in turn.edits if edit.path in paths))))
    return found


def has_mended_a_failure(work: TurnWork) -> bool:
    return any(runs[0].failed and not runs[-1].failed for runs in _attempts(work))


def matters(run: Event) -> bool:
    if shell.is_check(run.text):
        return True
    return run.failed and not (shell.only_looks(run.text) or remedies.is_probe(_command(run)))


def small_edits(work: TurnWork) -> list[LineEdit]:
    """The edits of one line. A larger change is left to git to describe."""
    changes: list[LineEdit] = []
    for edit in work.edits:
        lines = edit.text.split("\n")
        removed = [line[1:].strip() for line in lines if line.startswith("-")]
        added = [line[1:].strip() for line in lines if line.startswith("+")]
        for change in list(changes):
            if change.path in edit.paths and change.after in removed and change.after not in added:
                changes.remove(change)  # it did not last
                if len(removed) == 1:
                    removed = [change.before]
        if len(edit.paths) == len(removed) == len(added) == 1:
            changes.append(LineEdit(edit.paths[0], removed[0], added[0]))
    small = []
    for change in changes:
        is_short = max(len(change.before), len(change.after)) <= _EDIT_WIDTH
        if is_short and change.before != change.after:
            small.append(change)
    return small


def _parts(work: TurnWork) -> tuple[Part, ...]:
    """A remark that was made on another line than this one comes straight after the request."""
    reports = work.reports[:_MOST_OF_A_KIND]
    here = []
    for event in work.events:
        if event.is_users and event.text in work.remarks:
            here.append(Part(USER, event.text))
        elif event.kind == spool.REPORT and event.text in reports:
            here.append(Part(SUBAGENT, one_line(event.text, _FACT_WIDTH)))
    before = [Part(USER, text) for text in work.said if Part(USER, text) not in here]
    parts = [*before, *here, Part(AGENT, work.closing)]
    return tuple(part for part in dict.fromkeys(parts) if part.text)


def _ends_with_an_edit(work: TurnWork) -> bool:
    # A commit that was only typed may have failed, as behind `| tail`.
    if not work.commits and not set(work.files_modified).isdisjoint(work.last.uncommitted or ()):
        return True
    for step in reversed(work.steps):
        if step.action == tool_use.EDIT and not step.failed:
            return True
        if step.action == tool_use.RUN and shell.commits(step.text):
            break
        if step.action == tool_use.RUN and shell.writes(step.text) and not work.is_committed:
            return True
    return False


def _attempts(work: TurnWork) -> list[list[Event]]:
    """The runs of each command that is a check or has failed, from its first failure if any."""
    by_command: dict[str, list[Event]] = {}
    for run in work.commands:
        if _has_an_outcome(run):
            by_command.setdefault(_command(run), []).append(run)
    return [_from_first_failure(runs) for runs in by_command.values() if any(map(matters, runs))]


def _command(run: Event) -> str:
    """Without the `echo` and `| tail` around what it does."""
    return " && ".join(reruns.parts(run.text)) or run.text


def _has_an_outcome(run: Event) -> bool:
    """Not if it was still running, or if neither its status nor its output could be seen."""
    if shell.is_unfinished(run.output):
        return False
    return run.failed or not (shell.hides_status(run.text) and shell.shows_files(run.text))


def _from_first_failure(runs: list[Event]) -> list[Event]:
    for position, run in enumerate(runs):
        if run.failed:
            return runs[position:]
    return runs


def _run(runs: list[Event]) -> Run:
    command = one_line(_command(runs[0]), _COMMAND_WIDTH)
    failures = [run for run in runs if run.failed]
    if not failures:
        return Run(command, PASSED)
    cause = one_line(causes.headline(failures[-1].output), _CAUSE_WIDTH)
    return Run(command, FAILED if runs[-1].failed else MENDED, cause)


def _of_run(run: Run) -> str:
    if run.outcome == PASSED:
        return f"`{run.command}` passed."
    cause = f" ({run.cause})" if run.cause else ""
    then = ", then passed" if run.outcome == MENDED else ""
    return f"`{run.command}` failed{cause}{then}."


def _of_edit(edit: LineEdit) -> str:
    return f"{edit.path}: `{edit.before}` became `{edit.after}`."
