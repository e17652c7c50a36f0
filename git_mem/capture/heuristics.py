"""The observer that needs no model: a turn's own words, and what its commands showed. Pure."""

from collections.abc import Iterator, Sequence

from git_mem.capture import prose, remedies, reruns, statements, titles, wording
from git_mem.capture.events import Event, TurnWork
from git_mem.capture.in_hook import shell
from git_mem.capture.modes import Mode
from git_mem.model import Draft
from git_mem.store import causes
from git_mem.text import one_line

UNEXPLAINED = "The turn ended before the agent explained its work."

_COMMITTED = "Committed: "
_PUT_BACK = "Edited, and then put back as before: "
_COMMAND_WIDTH = 100
_FACT_WIDTH = 300
_EDIT_WIDTH = 100
_MOST_OF_A_KIND = 5
_MOST_FILES = 200
# In words, so that no language is favoured.
_LEAST_TO_JOIN = 3
_LEAST_SAID = 5
_LEAST_UNAIDED = 30


def is_empty(work: TurnWork) -> bool:
    """Whether nothing was changed or found out, and next to nothing was said."""
    return is_slight(work) and _words_said(work) < _LEAST_TO_JOIN


def is_slight(work: TurnWork) -> bool:
    """Whether it is too little for a memory of its own."""
    if work.changed_something or work.undone or _words_said(work) >= _LEAST_SAID:
        return False
    if any(run.failed and _matters(run) for run in work.commands):
        return False
    if len(prose.words(work.closing)) >= _LEAST_UNAIDED:
        return False
    is_prompted = bool(work.steps) or _words_said(work) > 1
    return not (is_prompted and statements.best(work.closing))


def observe(work: TurnWork, mode: Mode) -> list[Draft]:
    """One observation, or none if the mode passes over its type."""
    changed = work.changed_something
    own_title = titles.of(work)
    title = own_title or titles.last_resort(work)
    if changed:
        commit = work.commit_subjects[0] if len(work.commit_subjects) == 1 else ""
        repaired = any(runs[0].failed and not runs[-1].failed for runs in _attempts(work))
        kind = wording.type_of_change(
            work.request, work.closing, commit, title.text, repaired=repaired
        )
    else:
        kind = "decision" if wording.is_decision(work.closing) else "discovery"
    if kind in mode.skip:
        return []
    is_talk = kind == "discovery" and not (work.steps and work.closing)
    concepts = () if is_talk else wording.concepts(kind, work.closing, changed=changed)
    # What a turn read before it was broken off has led to nothing that could be recalled.
    read = work.files_read if work.closing or changed or work.undone else ()
    has_a_point = changed or own_title is not None
    observation = Draft(
        type=mode.nearest(kind),
        title=title.text,
        prompt_free_title=title.is_prompt_free,
        subtitle="\n".join(map(one_line, work.said)),
        narrative=work.closing or UNEXPLAINED,
        facts=tuple(one_line(fact, _FACT_WIDTH) for fact in _facts(work, has_a_point)),
        concepts=tuple(concept for concept in concepts if concept in mode.concepts),
        files_read=read[:_MOST_FILES],
        files_modified=work.files_modified[:_MOST_FILES],
    )
    return [observation]


def undoing_fact(paths: Sequence[str]) -> str:
    return one_line(_PUT_BACK + ", ".join(paths), _FACT_WIDTH)


def has_undone(memory: Draft) -> bool:
    return any(fact.startswith(_PUT_BACK) for fact in memory.facts)


def is_committed(memory: Draft) -> bool:
    return any(fact.startswith(_COMMITTED) for fact in memory.facts)


def committed_subject(fact: str) -> str:
    return fact.removeprefix(_COMMITTED) if fact.startswith(_COMMITTED) else ""


def is_routine(line: str) -> bool:
    """Whether many memories have this line, and it says nothing of any."""
    return line == UNEXPLAINED or line.endswith("` passed.")


def outliving(earlier: Sequence[str], later: Sequence[str]) -> tuple[str, ...]:
    """The earlier facts, less the checks that passed if a later turn ran checks of its own."""
    if not any(fact.startswith("`") for fact in later):
        return tuple(earlier)
    return tuple(fact for fact in earlier if not fact.endswith("` passed."))


def edit_fact(path: str, before: str, after: str) -> str:
    return one_line(f"{path}: `{before}` became `{after}`.", _FACT_WIDTH)


def is_edit_of(path: str, fact: str) -> bool:
    return fact.startswith(f"{path}: `")


def _words_said(work: TurnWork) -> int:
    return len(prose.words(" ".join(work.said)))


def _facts(work: TurnWork, has_a_point: bool) -> Iterator[str]:
    """A check that passed proves nothing unless the turn `has_a_point`: a change, or a finding."""
    for runs in _attempts(work)[-_MOST_OF_A_KIND:]:
        if has_a_point or runs[0].failed:
            yield _outcome(runs)
    for path, before, after in small_edits(work)[:_MOST_OF_A_KIND]:
        yield edit_fact(path, before, after)
    if work.undone:
        yield undoing_fact(work.undone)
    for report in work.reports[:_MOST_OF_A_KIND]:
        yield f"A subagent reported: {report}"
    for subject in work.commit_subjects[:_MOST_OF_A_KIND]:
        yield _COMMITTED + subject


def _attempts(work: TurnWork) -> list[list[Event]]:
    """The runs of each command that is a check or has failed, from its first failure if any."""
    by_command: dict[str, list[Event]] = {}
    for run in work.commands:
        if _has_an_outcome(run):
            by_command.setdefault(_command(run), []).append(run)
    return [_from_first_failure(runs) for runs in by_command.values() if any(map(_matters, runs))]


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


def _matters(run: Event) -> bool:
    if shell.is_check(run.text):
        return True
    return run.failed and not (shell.only_looks(run.text) or remedies.is_probe(_command(run)))


def _outcome(runs: list[Event]) -> str:
    command = f"`{one_line(_command(runs[0]), _COMMAND_WIDTH)}`"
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


def small_edits(work: TurnWork) -> list[tuple[str, str, str]]:
    """Each path, with a line before and after. A larger change is left to git to describe."""
    changes: list[tuple[str, str, str]] = []
    for edit in work.edits:
        lines = edit.text.split("\n")
        removed = [line[1:].strip() for line in lines if line.startswith("-")]
        added = [line[1:].strip() for line in lines if line.startswith("+")]
        for change in list(changes):
            path, first, interim = change
            if path in edit.paths and interim in removed and interim not in added:
                changes.remove(change)  # it did not last
                if len(removed) == 1:
                    removed = [first]
        if len(edit.paths) == len(removed) == len(added) == 1:
            changes.append((edit.paths[0], removed[0], added[0]))
    small = []
    for path, before, after in changes:
        if before != after and max(len(before), len(after)) <= _EDIT_WIDTH:
            small.append((path, before, after))
    return small
