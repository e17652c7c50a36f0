"""Checks of the program's surroundings: git, the settings and the man page."""

import difflib
import os
from collections.abc import Iterator

from git_mem.config import SETTINGS
from git_mem.doctor.findings import FAILURE, FIX, OK, WARNING, Finding, explained
from git_mem.doctor.subject import Subject
from git_mem.errors import InputError
from git_mem.git import hooking
from git_mem.setup import manual

_EVERY_MERGE_TEST = (2, 39)


def git(subject: Subject) -> Iterator[Finding]:
    version = hooking.version(os.getcwd())
    if tuple(int(part) for part in version.split(".")[:2]) < _EVERY_MERGE_TEST:
        message = f"{version} cannot recognise a squash whose files the trunk had also changed"
        yield Finding(WARNING, message, "upgrade to git 2.39 or later")
    else:
        yield Finding(OK, version)


def settings(subject: Subject) -> Iterator[Finding]:
    problems = [*_unreadable(subject), *_misspelt(subject)]
    yield from problems or [Finding(OK, "all are understood")]


def man_page(subject: Subject) -> Iterator[Finding]:
    message = "`git mem --help` will find no page"
    if not manual.has_reader():
        yield Finding(WARNING, "man is not installed", "install it, or use `git mem -h`")
    elif page := manual.found():
        yield Finding(OK, page)
    elif not (pages := manual.shipped()):
        yield Finding(WARNING, message, "reinstall git mem, or use `git mem -h`")
    elif all((manual.personal_folder() / page.name).exists() for page in pages):
        yield Finding(WARNING, message, f"add {manual.personal_folder().parent} to MANPATH")
    else:
        remedy = f"{FIX} to link the pages into {manual.personal_folder()}"
        yield Finding(WARNING, message, remedy, manual.link)


def _unreadable(subject: Subject) -> Iterator[Finding]:
    for name, (default, _) in SETTINGS.items():
        try:
            if default.isdigit():
                subject.settings.number(name)
            elif default in ("true", "false"):
                subject.settings.flag(name)
        except InputError as error:
            yield explained(FAILURE, str(error))


def _misspelt(subject: Subject) -> Iterator[Finding]:
    known = {name.lower(): name for name in SETTINGS}
    given = (key.removeprefix("mem.") for key in subject.settings.git if key.startswith("mem."))
    for name in given:
        if name not in known and (close := difflib.get_close_matches(name, known, 1, 0.8)):
            remedy = f"set mem.{known[close[0]]} instead, with git config"
            yield Finding(WARNING, f"mem.{name} is not a setting", remedy)
