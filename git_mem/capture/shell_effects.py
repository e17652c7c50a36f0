"""Asking git what a turn changed that its events do not name, as with shell commands."""

import os
import re
from contextlib import suppress
from itertools import pairwise

from git_mem import dates
from git_mem.capture import neighbours
from git_mem.capture.events import TurnWork
from git_mem.capture.in_hook import intake, shell, tool_use
from git_mem.errors import GitError
from git_mem.frozen import replace
from git_mem.git import history
from git_mem.git.gitdir import GitDir
from git_mem.git.history import Commit
from git_mem.git.repository import HEADS, Repository
from git_mem.redact import redact
from git_mem.turn import MadeCommit
from git_mem.workspace import Workspace

_MOST_COMMITS = 20
_MOST_MOVES = 100
_WRITING = ("commit:", "commit (initial):", "commit (amend):", "revert:")
_MOST_FILES = 200
_FILE = r"[\w./\\-]*\w"
_FILE_CLOCK_SECONDS = 0.01  # a file's time comes from a coarser clock than an event's


def with_effects(workspace: Workspace, work: TurnWork) -> TurnWork:
    if _names_an_ignored_change(work):
        work = replace(work, tells_of_more=True)
    commits = _commits(workspace.repo, work)
    saved = _saved_while_commands_ran(work)
    if not commits and not saved:
        return work
    others = neighbours.since(workspace, work)
    touched: list[str] = []
    made = []
    for commit in commits:
        subject = redact(commit.message).strip().partition("\n")[0]
        if subject not in others.commits:
            touched += commit.changes
            made.append(MadeCommit(subject, dates.from_epoch(commit.time)))
    own = [path for path in dict.fromkeys(touched + saved) if path not in others.files]
    return replace(work, touched=own[:_MOST_FILES], commits=made)


def _names_an_ignored_change(work: TurnWork) -> bool:
    """Whether its closing words name a file that git ignores, and that it may have written."""
    root = work.last.root
    words = [word for word in re.findall(_FILE, work.closing) if "." in word or "/" in word]
    began = work.started - _FILE_CLOCK_SECONDS
    written = []
    for path in intake.relative(words, root, root):
        file = os.path.join(root, path)
        with suppress(OSError):
            if os.path.isfile(file) and os.path.getmtime(file) >= began:
                written.append(path)
    tree = GitDir.around(root)
    try:
        return bool(tree and tree.ignores_any(written))
    except GitError:
        return True


def _saved_while_commands_ran(work: TurnWork) -> list[str]:
    """A command began some time after the event before it, and ended at its own."""
    periods = []
    times = [work.started, *(event.at for event in work.events)]
    for (before, ended), event in zip(pairwise(times), work.events, strict=True):
        if event.action == tool_use.RUN and _may_write_its_own(event.text):
            periods.append((max(before - _FILE_CLOCK_SECONDS, work.started), ended))
    saved = []
    for path, at in (work.last.uncommitted or {}).items():
        if any(start <= at <= end for start, end in periods):
            saved.append(path)
    return saved


def _may_write_its_own(command: str) -> bool:
    """A merge or a rebase that stops leaves other people's changes uncommitted."""
    if shell.brings_commits(command):
        return False
    return shell.may_rewrite_files(command)


def _commits(repo: Repository, work: TurnWork) -> list[Commit]:
    """Those written here during the turn, and not merely pulled, merged or rebased onto in it."""
    tip = work.last.commit
    if not tip or tip == work.base or not any(shell.commits(run.text) for run in work.commands):
        return []
    excluded = [work.base] if work.base else []
    started = int(work.started)
    try:
        gained = history.commits(repo, [tip], excluded, limit=_MOST_COMMITS, since=started)
        recent = [each for each in gained if len(each.parents) < 2 and each.time >= started]
        written = _written_here(repo, work) if recent else set()
    except GitError:
        return []
    # Where no log is kept, as under jj, nothing but the commands can tell.
    if written is None and not any(shell.brings_commits(run.text) for run in work.commands):
        return recent
    typed = {shell.commit_subject(run.text) for run in work.commands}
    return [each for each in recent if _identity(each) in (written or ()) or each.subject in typed]


def _written_here(repo: Repository, work: TurnWork) -> set[tuple[str, int, str]] | None:
    """By the reflogs, if they tell of the turn. A branch's outlasts its worktree."""
    refs = ["HEAD"] if repo.root == work.last.root else []
    if work.last.branch:
        refs.append(HEADS + work.last.branch)
    moves = [move for ref in refs for move in history.reflog(repo, ref, _MOST_MOVES)]
    if not any(oid == work.last.commit and not why.startswith("export") for oid, why in moves):
        return None
    oids = {oid for oid, why in moves if why.startswith(_WRITING)}
    return set(
        map(_identity, history.in_range(repo, sorted(oids), ["--no-walk", "--ignore-missing"]))
    )


def _identity(commit: Commit) -> tuple[str, int, str]:
    """What a rebase keeps."""
    return commit.email, commit.time, commit.subject
