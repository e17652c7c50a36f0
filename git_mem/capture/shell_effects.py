"""Asking git what a turn's shell commands changed, since their events name no file."""

from contextlib import suppress
from dataclasses import replace

from git_mem.capture.events import TurnWork
from git_mem.capture.in_hook import shell
from git_mem.errors import GitError
from git_mem.git import history
from git_mem.git.history import Commit
from git_mem.git.repository import Repository
from git_mem.redact import redact

_MOST_COMMITS = 20
_MOST_FILES = 200


def with_effects(repo: Repository, work: TurnWork) -> TurnWork:
    commands = [run.text for run in work.commands]
    if all(shell.only_looks(command) for command in commands):
        return work
    commits = _commits(repo, work)
    committed = [path for commit in commits for path in commit.changes]
    uncommitted = (work.last.uncommitted or {}).items()
    touched = [*committed, *(path for path, at in uncommitted if at >= work.started)]
    return replace(
        work,
        touched=tuple(dict.fromkeys(touched))[:_MOST_FILES],
        commits=[redact(commit.message).strip().partition("\n")[0] for commit in commits],
    )


def _commits(repo: Repository, work: TurnWork) -> list[Commit]:
    """Those written during the turn, and not merely pulled or merged in it."""
    tip = work.last.commit
    if tip and tip != work.base:
        with suppress(GitError):
            gained = history.commits(repo, [tip], filter(None, [work.base]), limit=_MOST_COMMITS)
            return [c for c in gained if len(c.parents) < 2 and c.time >= int(work.started)]
    return []
