"""Keeping Claude Code's local settings out of `git status`."""

import os
import re

from git_mem.errors import InputError
from git_mem.git import info_files
from git_mem.git.repository import Repository
from git_mem.setup.agents.destinations import local_target


def main_checkout(repo: Repository) -> Repository | None:
    """The worktree whose local settings apply in all the others. A bare repository has none."""
    main = repo.main_worktree()
    return main if main.has_worktree else None


def is_tracked(main: Repository) -> bool:
    path = _settings_path(main)
    return bool(path and main.git("--literal-pathspecs", "ls-files", "-z", "--", path))


def exclude(main: Repository) -> None:
    info_files.add(main, "exclude", _patterns(main))


def include(main: Repository) -> None:
    info_files.remove(main, "exclude", _patterns(main))


def _patterns(main: Repository) -> list[str]:
    path = _settings_path(main)
    if not path:
        return []
    return ["/" + re.sub(r"[*?\[\\]", r"\\\g<0>", path)]


def _settings_path(main: Repository) -> str | None:
    """Where the settings really are, since the file or its folder may be a link."""
    try:
        return main.relative(os.path.realpath(local_target(main.root).file))
    except InputError:
        return None
