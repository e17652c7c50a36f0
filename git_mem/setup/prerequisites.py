"""What git mem needs and its installer cannot see to: git, SQLite, and a place that lasts."""

import re
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from git_mem.errors import GitError, InputError, StoreError
from git_mem.git import hook_config

OLDEST_GIT = "2.26"
OLDEST_SQLITE = "3.30"
_EXTENSIONS = {"FTS5": "CREATE VIRTUAL TABLE t USING fts5(a)", "JSON": "SELECT json('1')"}
# What a git before each version cannot do.
_SHORTCOMINGS = {
    "2.31": "cannot sync, and misses some squashes",
    "2.39": "cannot recognise a squash whose files the trunk had also changed",
}


def check_git() -> str | None:
    """Raises GitError if it is too old to use. Returns what a somewhat old one cannot do."""
    version = hook_config.version(".")
    if _numbers(version) < _numbers(OLDEST_GIT):
        raise GitError(
            f"git {version} is too old, as git mem needs {OLDEST_GIT} or later; upgrade git"
        )
    for needed, shortcoming in _SHORTCOMINGS.items():
        if _numbers(version) < _numbers(needed):
            return f"{version} {shortcoming}; upgrade to git 2.39 or later"
    return None


def check_sqlite() -> None:
    found = f"{sys.executable} has SQLite {sqlite3.sqlite_version}"
    remedy = "reinstall git mem with another Python, such as one from `uv python install`"
    if sqlite3.sqlite_version_info < _numbers(OLDEST_SQLITE):
        raise StoreError(f"{found}, and git mem needs {OLDEST_SQLITE} or later; {remedy}")
    with closing(sqlite3.connect(":memory:")) as db:
        for name, statement in _EXTENSIONS.items():
            try:
                db.execute(statement)
            except sqlite3.OperationalError:
                raise StoreError(f"{found} without {name}, which git mem needs; {remedy}") from None


def check_installation() -> None:
    """Hooks start the Python that installed them, and fall silent once it is gone."""
    # uv and pipx mark their caches so. A lasting environment may have the mark too, but inside it.
    for folder in Path(sys.prefix).parents:
        if (folder / "CACHEDIR.TAG").is_file():
            raise InputError(
                f"this git mem runs from the cache {folder}, as under uvx or `pipx run`, so hooks "
                "that start it would stop when that is cleared; install it with `uv tool install` "
                "or `pipx install` and run `git mem init`, or, in a clone that will not outlast "
                "the cache, run `init --throwaway`"
            )


def _numbers(version: str) -> tuple[int, ...]:
    """Builds add words, as in 2.45.1.windows.1 and 2.46.GIT."""
    return tuple(int(digits) for digits in re.findall(r"\d+", version))
