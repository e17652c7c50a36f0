"""Asking git what a turn's shell commands changed, since their events name no file."""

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
    if all(shell.only_looks(run.text) for run in work.commands):
        return work
    touched: list[str] = []
    subjects = []
    for commit in _commits(repo, work):
        touched += commit.changes
        subjects.append(redact(commit.message).strip().partition("\n")[0])
    for path, at in (work.last.uncommitted or {}).items():
        if at >= work.started:
            touched.append(path)
    return replace(work, touched=tuple(dict.fromkeys(touched))[:_MOST_FILES], commits=subjects)


def _commits(repo: Repository, work: TurnWork) -> list[Commit]:
    """Those written during the turn, and not merely pulled or merged in it."""
    tip = work.last.commit
    if not tip or tip == work.base:
        return []
    excluded = [work.base] if work.base else []
    try:
        gained = history.commits(repo, [tip], excluded, limit=_MOST_COMMITS)
    except GitError:
        return []
    return [each for each in gained if len(each.parents) < 2 and each.time >= int(work.started)]
