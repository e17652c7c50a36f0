"""Taking the edits that a turn undid out of its work. Pure."""

import posixpath
import re
from collections.abc import Collection, Sequence

from git_mem.capture.events import Event, TurnWork
from git_mem.capture.in_hook import shell, tool_use
from git_mem.frozen import replace

_CREATORS = ("Write", "write_file", "apply_patch")
_EVERYTHING = "."
_GIT_WRITES = r"\bgit +(?:commit|mv|rm|stash)\b"


def without_undone(work: TurnWork) -> TurnWork:
    standing: list[Event] = []  # the edits since the last commit
    undone: list[Event] = []
    for step in work.steps:
        if step.failed:
            continue
        if step.action == tool_use.EDIT:
            opposite = _opposite(step, standing)
            if opposite:
                standing.remove(opposite)
                undone += [opposite, step]
            else:
                standing.append(step)
        elif step.action == tool_use.RUN:
            gone = _put_back(work, step, _paths(standing), _created(standing))
            undone += [edit for edit in standing if edit.paths and set(edit.paths) <= gone]
            standing = [edit for edit in standing if edit not in undone]
            if shell.commits(step.text):
                standing = []
    if not undone:
        return work
    # Its place in time and in git is kept, since it may be the turn's last event.
    events = []
    for event in work.events:
        is_undone = any(event is edit for edit in undone)
        events.append(replace(event, action=tool_use.READ, text="") if is_undone else event)
    left = replace(work, events=events)
    changed = {*_paths(left.edits), *(work.last.uncommitted or ())}
    restored = [path for path in _paths(undone) if path not in changed]
    touched = [path for path in work.touched if path not in restored or work.commits]
    return replace(left, touched=touched, undone=restored)


def put_back(work: TurnWork, paths: Collection[str], *, by_edits: Collection[str]) -> set[str]:
    """Which of an earlier turn's uncommitted files this turn put back.

    Its commands may tell. So does an edit to one of `by_edits`, unless git shows otherwise.
    """
    if any(shell.commits(run.text) for run in work.commands):
        return set()
    gone = set()
    for run in work.commands:
        if not run.failed:
            gone |= _put_back(work, run, paths, ())
    edited = set(_paths(work.edits))
    return (gone - edited | edited.intersection(by_edits)).difference(work.last.uncommitted or ())


def _opposite(edit: Event, earlier: Sequence[Event]) -> Event | None:
    before, after = _sides(edit)
    for other in reversed(earlier):
        if other.paths == edit.paths and before != after and _sides(other) == (after, before):
            return other
    return None


def _sides(edit: Event) -> tuple[list[str], list[str]]:
    lines = edit.text.split("\n")
    removed = [line[1:] for line in lines if line.startswith("-")]
    added = [line[1:] for line in lines if line.startswith("+")]
    return removed, added


def _paths(edits: Sequence[Event]) -> list[str]:
    paths: list[str] = []
    for edit in edits:
        paths += edit.paths
    return list(dict.fromkeys(paths))


def _created(edits: Sequence[Event]) -> list[str]:
    return _paths([edit for edit in edits if edit.tool in _CREATORS and not _sides(edit)[0]])


def _put_back(
    work: TurnWork, run: Event, paths: Collection[str], created: Collection[str]
) -> set[str]:
    """Which of the edited `paths` a command left as they were before, or removed if `created`."""
    gone = set()
    uncommitted = work.last.uncommitted
    for stage in shell.stages(run.text):
        gone |= _named(_discarded(stage), paths, run.root)
        if stage[0] == "rm":
            gone |= _named(stage[1:], created, run.root)
    # However a command wrote to a file, git tells if that left it as it was.
    git_tells = uncommitted is not None and work.last.commit == work.base
    if git_tells and shell.writes(run.text) and not re.search(_GIT_WRITES, run.text):
        gone |= _named(shell.arguments(run.text), paths, run.root)
    return gone.difference(uncommitted or ())


def _discarded(stage: list[str]) -> list[str]:
    """The files and folders whose edits a git command throws away."""
    if stage[:2] == ["git", "reset"] and "--hard" in stage:
        return [_EVERYTHING]
    only_unstages = "--staged" in stage and "--worktree" not in stage
    if stage[:2] == ["git", "restore"] and not only_unstages:
        return stage[2:]
    if stage[:2] == ["git", "checkout"] and not {"-b", "-B", "--ours", "--theirs"} & set(stage):
        # A lone word may be a branch, whatever folder has the same name.
        return [word for word in stage[2:] if "--" in stage or "." in word or word.endswith("/")]
    return []


def _named(words: Sequence[str], paths: Collection[str], root: str) -> set[str]:
    names = [posixpath.normpath(word.removeprefix(f"{root}/")) for word in words]
    found = set()
    for path in paths:
        for name in names:
            if name == _EVERYTHING or f"/{name}/" in f"/{path}/":
                found.add(path)
    return found
