"""The observer that needs no model: a turn's own words, and what its commands showed. Pure."""

from collections.abc import Iterator

from git_mem.capture import wording
from git_mem.capture.events import Event, TurnWork
from git_mem.capture.in_hook import shell
from git_mem.capture.modes import Mode
from git_mem.model import Draft
from git_mem.store import causes
from git_mem.text import count, one_line

_REQUEST_WIDTH = 300
_COMMAND_WIDTH = 100
_FACT_WIDTH = 300
_EDIT_WIDTH = 100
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
    changed = work.changed_something
    commits = _commits(work)
    if changed:
        commit = commits[0] if len(commits) == 1 else ""
        title, prompt_free = wording.title_of_change(work.request, work.closing, commit)
        repaired = any(runs[0].failed and not runs[-1].failed for runs in _attempts(work))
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
    for runs in _attempts(work)[-_MOST_OF_A_KIND:]:
        yield _outcome(runs)
    small_edits = [fact for fact in map(_small_edit, work.edits) if fact]
    yield from small_edits[:_MOST_OF_A_KIND]
    for report in work.reports[:_MOST_OF_A_KIND]:
        yield f"A subagent reported: {report}"
    for subject in commits[:_MOST_OF_A_KIND]:
        yield f"Committed: {subject}"


def _commits(work: TurnWork) -> list[str]:
    typed = []
    for run in work.commands:
        subject = shell.commit_subject(run.text)
        if subject and not run.failed:
            typed.append(subject)
    return list(dict.fromkeys(work.commits or typed))


def _attempts(work: TurnWork) -> list[list[Event]]:
    """The runs of each command that is a check or has failed, from its first failure if any."""
    by_command: dict[str, list[Event]] = {}
    for run in work.commands:
        by_command.setdefault(run.text, []).append(run)
    return [_from_first_failure(runs) for runs in by_command.values() if any(map(_matters, runs))]


def _from_first_failure(runs: list[Event]) -> list[Event]:
    for position, run in enumerate(runs):
        if run.failed:
            return runs[position:]
    return runs


def _matters(run: Event) -> bool:
    return shell.is_check(run.text) or (run.failed and not shell.only_looks(run.text))


def _outcome(runs: list[Event]) -> str:
    command = f"`{one_line(runs[0].text, _COMMAND_WIDTH)}`"
    failures = [run for run in runs if run.failed]
    if not failures:
        return f"{command} passed."
    cause = one_line(causes.headline(failures[-1].output), _COMMAND_WIDTH + 50)
    sentence = f"{command} failed"
    if cause:
        sentence += f" ({cause})"
    if not runs[-1].failed:
        sentence += ", then passed"
    return f"{sentence}."


def _small_edit(edit: Event) -> str:
    """A one-line change is its own best description; a larger one is left to git."""
    lines = edit.text.split("\n")
    if len(edit.paths) != 1 or len(lines) != 2:
        return ""
    removed, added = lines
    if not (removed.startswith("-") and added.startswith("+")):
        return ""
    before = removed[1:].strip()
    after = added[1:].strip()
    if before == after or max(len(before), len(after)) > _EDIT_WIDTH:
        return ""
    return f"{edit.paths[0]}: `{before}` became `{after}`."


def _untitled(work: TurnWork) -> str:
    files = work.files_modified
    if len(files) > 1:
        return wording.headline(f"Changed {files[0]} and {count(len(files) - 1, 'other file')}")
    if files:
        return wording.headline(f"Changed {files[0]}")
    if work.commands and work.commands[-1].text.strip():
        return wording.headline(f"Ran {one_line(work.commands[-1].text)}")
    return "Worked on the project"
