"""What a turn did, as data and then as the sentences that a memory lists. Pure."""

from collections.abc import Collection, Sequence

from git_mem.capture import remedies, reruns
from git_mem.capture.events import RUNNING, Event, TurnWork
from git_mem.capture.in_hook import shell, spool, tool_use
from git_mem.model import MOST_FILES
from git_mem.store import causes
from git_mem.text import one_line
from git_mem.turn import (
    AGENT,
    FAILED,
    MENDED,
    NOT_KNOWN,
    PASSED,
    RETRIED,
    REVIEWER,
    SUBAGENT,
    LineEdit,
    Part,
    Run,
    Turn,
)

_COMMAND_WIDTH = 100
_CAUSE_WIDTH = 150
_FACT_WIDTH = 300
_EDIT_WIDTH = 100
_MOST_OF_A_KIND = 5
_SEQUELS = {MENDED: ", then passed", RETRIED: "; how its last run came out is not known"}


def turn_of(work: TurnWork, *, has_a_point: bool) -> Turn:
    """A check that passed proves nothing unless the turn `has_a_point`: a change, or a finding."""
    return Turn(
        parts=_parts(work),
        changed=work.files_modified[:MOST_FILES],
        undone=tuple(work.undone),
        runs=tuple(run for run in runs_of(work) if has_a_point or run.outcome != PASSED),
        edits=tuple(small_edits(work)[:_MOST_OF_A_KIND]),
        commits=work.made_commits,
        edited_after_committing=bool(work.made_commits) and _ends_with_an_edit(work),
        was_cut_off=work.cut_off not in ("", RUNNING),
        is_running=work.cut_off == RUNNING,
        tells_of_more=work.tells_of_more,
        had_private_text=work.had_private_text,
        may_have_had_private_text=work.may_have_had_private_text,
        touched_another_repository=work.touched_another_repository,
    )


def runs_of(work: TurnWork) -> list[Run]:
    runs = [_run(each) for each in _attempts(work)]
    known = [run for run in runs if run.outcome != NOT_KNOWN][-_MOST_OF_A_KIND:]
    return [run for run in runs if run in known or run in runs[-_MOST_OF_A_KIND:]]


def worded(turn: Turn) -> tuple[str, ...]:
    known = [run for run in turn.runs if run.outcome != NOT_KNOWN]
    facts = [*map(_of_run, known), *map(_of_edit, turn.edits)]
    if turn.undone:
        facts.append(f"Edited, and then put back as before: {', '.join(turn.undone)}")
    for report in turn.said_by(SUBAGENT):
        facts.append(f"A subagent reported: {report}")
    for made in turn.commits[:_MOST_OF_A_KIND]:
        facts.append(f"Committed: {made.subject}")
    reviews = (f"A reviewer wrote: {comment}" for comment in turn.said_by(REVIEWER))
    return (*(one_line(fact, _FACT_WIDTH) for fact in facts), *reviews)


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
    return any(runs[0].failed and runs[-1].passed for runs in _attempts(work))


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
    unplaced = {message.text: message for message in work.messages}
    here: list[Part] = []
    for event in work.events:
        if event.is_message and event.text in unplaced and event.text != work.prompt:
            here += unplaced.pop(event.text).parts
        elif event.kind == spool.REPORT and event.text in reports:
            reports.remove(event.text)
            here.append(Part(SUBAGENT, one_line(event.text, _FACT_WIDTH)))
    here += [Part(REVIEWER, comment) for comment in work.heeded]
    before = [part for message in unplaced.values() for part in message.parts]
    return tuple(part for part in (*before, *here, Part(AGENT, work.closing)) if part.text)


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
        by_command.setdefault(_command(run), []).append(run)
    return [_from_first_failure(runs) for runs in by_command.values() if any(map(matters, runs))]


def _command(run: Event) -> str:
    """Without the `echo` and `| tail` around what it does."""
    return " && ".join(reruns.parts(run.text)) or run.text


def _from_first_failure(runs: list[Event]) -> list[Event]:
    for position, run in enumerate(runs):
        if run.failed:
            return runs[position:]
    return runs


def _run(runs: list[Event]) -> Run:
    command = one_line(_command(runs[0]), _COMMAND_WIDTH)
    failures = [run for run in runs if run.failed]
    if not failures:
        return Run(command, PASSED if runs[-1].passed else NOT_KNOWN)
    cause = one_line(causes.headline(failures[-1].output), _CAUSE_WIDTH)
    if runs[-1].passed:
        return Run(command, MENDED, cause)
    return Run(command, FAILED if runs[-1].failed else RETRIED, cause)


def _of_run(run: Run) -> str:
    if run.outcome == PASSED:
        return f"`{run.command}` passed."
    cause = f" ({run.cause})" if run.cause else ""
    return f"`{run.command}` failed{cause}{_SEQUELS.get(run.outcome, '')}."


def _of_edit(edit: LineEdit) -> str:
    return f"{edit.path}: `{edit.before}` became `{edit.after}`."
