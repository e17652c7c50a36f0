"""Checks of the program's surroundings: git, the settings and the man page."""

import difflib
import os
from collections.abc import Iterator

from git_mem.config import SETTINGS
from git_mem.doctor import man_pages
from git_mem.doctor.environment import Environment
from git_mem.doctor.findings import FAILURE, FIX, OK, WARNING, Finding, explained
from git_mem.errors import InputError
from git_mem.git import hook_config

_EVERY_MERGE_TEST = (2, 39)


def git(environment: Environment) -> Iterator[Finding]:
    version = hook_config.version(os.getcwd())
    if tuple(int(part) for part in version.split(".")[:2]) < _EVERY_MERGE_TEST:
        message = f"{version} cannot recognise a squash whose files the trunk had also changed"
        yield Finding(WARNING, message, "upgrade to git 2.39 or later")
    else:
        yield Finding(OK, version)


def settings(environment: Environment) -> Iterator[Finding]:
    problems = [*_unreadable(environment), *_misspelt(environment)]
    yield from problems or [Finding(OK, "all are understood")]


def man_page(environment: Environment) -> Iterator[Finding]:
    message = "`git mem --help` will find no page"
    if not man_pages.has_reader():
        yield Finding(WARNING, "man is not installed", "install it, or use `git mem -h`")
    elif page := man_pages.found():
        yield Finding(OK, page)
    elif not (pages := man_pages.shipped()):
        yield Finding(WARNING, message, "reinstall git mem, or use `git mem -h`")
    elif all((man_pages.personal_folder() / page.name).exists() for page in pages):
        yield Finding(WARNING, message, f"add {man_pages.personal_folder().parent} to MANPATH")
    else:
        remedy = f"{FIX} to link the pages into {man_pages.personal_folder()}"
        yield Finding(WARNING, message, remedy, man_pages.link)


def _unreadable(environment: Environment) -> Iterator[Finding]:
    for name, (default, _) in SETTINGS.items():
        try:
            if default.isdigit():
                environment.settings.number(name)
            elif default in ("true", "false"):
                environment.settings.flag(name)
        except InputError as error:
            yield explained(FAILURE, str(error))


def _misspelt(environment: Environment) -> Iterator[Finding]:
    known = {name.lower(): name for name in SETTINGS}
    given = (key.removeprefix("mem.") for key in environment.settings.git if key.startswith("mem."))
    for name in given:
        if name not in known and (close := difflib.get_close_matches(name, known, 1, 0.8)):
            remedy = f"set mem.{known[close[0]]} instead, with git config"
            yield Finding(WARNING, f"mem.{name} is not a setting", remedy)
