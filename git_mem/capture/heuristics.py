"""The observer that needs no model: a turn's own words, and what its commands showed. Pure."""

from collections.abc import Iterator

from git_mem.capture import wording
from git_mem.capture.events import Event, TurnWork
from git_mem.capture.in_hook import shell
from git_mem.capture.modes import Mode
from git_mem.model import Draft
from git_mem.text import count, one_line

_REQUEST_WIDTH, _COMMAND_WIDTH, _FACT_WIDTH, _EDIT_WIDTH = 300, 100, 300, 100
_MOST_OF_A_KIND = 5
_MOST_FILES = 200
# How much an agent must say for a turn that used no tool to be worth a memory.
_LEAST_UNAIDED = 200


def is_empty(work: TurnWork) -> bool:
    """Whether nothing was changed, found out or decided."""
    if work.changed_something or any(run.failed and _matters(run) for run in work.commands):
        return False
    if not wording.gist(work.closing, 2):
        return True
    is_grounded = work.steps or wording.is_decision(work.closing)
    return not is_grounded and len(work.closing) < _LEAST_UNAIDED


def observe(work: TurnWork, mode: Mode) -> list[Draft]:
    """One observation, or none if the mode passes over its type."""
    changed, commits = work.changed_something, _commits(work)
    if changed:
        commit = commits[0] if len(commits) == 1 else ""
        title, prompt_free = wording.title_of_change(work.request, work.closing, commit)
        repaired = any(runs[-1].failed < runs[0].failed for runs in _attempts(work))
        kind = wording.type_of_change(work.request, work.closing, commit, repaired=repaired)
    else:
        title, prompt_free = wording.title_of_finding(work.request, work.closing)
        kind = "decision" if wording.is_decision(work.closing) else "discovery"
    if kind in mode.skip:
        return []
    if not title:
        title, prompt_free = _untitled(work), True
    concepts = wording.concepts(kind, work.closing, changed=changed)
    observation = Draft(
        type=mode.nearest(kind),
        title=title,
        prompt_free_title=prompt_free,
        subtitle=one_line(work.request, _REQUEST_WIDTH),
        narrative=work.closing or "The turn ended before the agent explained its work.",
        facts=tuple(one_line(fact, _FACT_WIDTH) for fact in _facts(work, commits)),
        concepts=tuple(concept for concept in concepts if concept in mode.concepts),
        files_read=work.files_read[:_MOST_FILES],
        files_modified=work.files_modified[:_MOST_FILES],
    )
    return [observation]


def _facts(work: TurnWork, commits: list[str]) -> Iterator[str]:
    yield from [_outcome(runs) for runs in _attempts(work)][-_MOST_OF_A_KIND:]
    yield from list(filter(None, map(_small_edit, work.edits)))[:_MOST_OF_A_KIND]
    yield from (f"A subagent reported: {report}" for report in work.reports[:_MOST_OF_A_KIND])
    yield from (f"Committed: {subject}" for subject in commits[:_MOST_OF_A_KIND])


def _commits(work: TurnWork) -> list[str]:
    typed = (shell.commit_subject(run.text) for run in work.commands if not run.failed)
    return list(dict.fromkeys(work.commits or filter(None, typed)))


def _attempts(work: TurnWork) -> list[list[Event]]:
    """The runs of each command that is a check or has failed, from its first failure if any."""
    runs: dict[str, list[Event]] = {}
    for run in work.commands:
        runs.setdefault(run.text, []).append(run)
    return [
        each[next((at for at, run in enumerate(each) if run.failed), 0) :]
        for each in runs.values()
        if any(map(_matters, each))
    ]


def _matters(run: Event) -> bool:
    return shell.is_check(run.text) or (run.failed and not shell.only_looks(run.text))


def _outcome(runs: list[Event]) -> str:
    command = f"`{one_line(runs[0].text, _COMMAND_WIDTH)}`"
    failures = [run for run in runs if run.failed]
    if not failures:
        return f"{command} passed."
    cause = one_line(shell.cause(failures[-1].output), _COMMAND_WIDTH + 50)
    failed = f"{command} failed ({cause})" if cause else f"{command} failed"
    return f"{failed}." if runs[-1].failed else f"{failed}, then passed."


def _small_edit(edit: Event) -> str:
    """A one-line change is its own best description; a larger one is left to git."""
    lines = edit.text.split("\n")
    if len(edit.paths) != 1 or [line[:1] for line in lines] != ["-", "+"]:
        return ""
    before, after = (line[1:].strip() for line in lines)
    is_short = max(len(before), len(after)) <= _EDIT_WIDTH and before != after
    return f"{edit.paths[0]}: `{before}` became `{after}`." if is_short else ""


def _untitled(work: TurnWork) -> str:
    if files := work.files_modified:
        others = f" and {count(len(files) - 1, 'other file')}" if files[1:] else ""
        return wording.headline(f"Changed {files[0]}{others}")
    ran = one_line(work.commands[-1].text) if work.commands else ""
    return wording.headline(f"Ran {ran}" if ran else "Worked on the project")
