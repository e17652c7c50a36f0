"""Repeatable, exactly reversible edits of a repository's `info/exclude` and `info/attributes`."""

import os
from collections.abc import Callable, Iterable

from git_mem import files
from git_mem.git.repository import Repository
from git_mem.locks import Lock
from git_mem.sections import IN_RULES


def add(repo: Repository, name: str, lines: Iterable[str]) -> None:
    """Put `lines` in the file `name`, which is `exclude` or `attributes`."""
    wanted = list(lines)
    _edit(repo, name, lambda ours: list(dict.fromkeys([*ours, *wanted])))


def remove(repo: Repository, name: str, lines: Iterable[str]) -> None:
    """Take out lines that `add` put in. The user's own copies of them stay."""
    unwanted = set(lines)
    _edit(repo, name, lambda ours: [line for line in ours if line not in unwanted])


def added(repo: Repository, name: str) -> list[str]:
    """The lines that `add` has put in the file."""
    return IN_RULES.lines(files.content(_path(repo, name)))


def _edit(repo: Repository, name: str, change: Callable[[list[str]], list[str]]) -> None:
    ours = added(repo, name)
    if change(ours) == ours:
        return
    with Lock(os.path.join(repo.common_dir, "git-mem-info.lock"), f"editing info/{name}"):
        lines = change(added(repo, name))
        if lines:
            IN_RULES.put(_path(repo, name), lines)
        else:
            IN_RULES.take_out(_path(repo, name))


def _path(repo: Repository, name: str) -> str:
    return os.path.realpath(os.path.join(repo.common_dir, "info", name))
