"""What other conversations did in the same checkout while a turn ran."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from git_mem import files
from git_mem.capture.events import Event, TurnWork
from git_mem.capture.in_hook import shell, spool, tool_use
from git_mem.capture.in_hook.payloads import mapping
from git_mem.frozen import Frozen
from git_mem.workspace import Workspace


class OthersWork(Frozen):
    files: set[str]
    commits: set[str]  # their subjects


def since(workspace: Workspace, work: TurnWork) -> OthersWork:
    found = OthersWork(set(), set())
    for event in _events(workspace.store.home, work):
        is_meanwhile = event.root == work.last.root and event.at >= work.started
        if not is_meanwhile or event.failed:
            continue
        if event.action == tool_use.EDIT:
            found.files.update(event.paths)
        elif event.action == tool_use.RUN:
            found.commits.add(shell.commit_subject(event.text))
            if shell.writes(event.text) and not shell.commits(event.text):
                found.files.update(shell.arguments(event.text))
    for run in work.commands:
        found.commits.discard(shell.commit_subject(run.text))
        if shell.writes(run.text) and not shell.commits(run.text):
            found.files.difference_update(shell.arguments(run.text))
    return found


def _events(home: str, work: TurnWork) -> Iterator[Event]:
    own = f".{spool.tag(work.last.session)}."
    for path in chain(spool.queued_files(home), spool.processed_files(home)):
        # A hook may be writing the file, and damage is reported with its own turn.
        with suppress(OSError, ValueError, RecursionError):
            if own not in path and os.path.getmtime(path) >= int(work.started) - 1:
                for line in files.content(path).splitlines():
                    yield Event.of(mapping(json.loads(line)))
