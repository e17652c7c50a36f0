"""Checks of the program's surroundings: git, the settings and the man page."""

import difflib
import os
from collections.abc import Iterator
from functools import partial

from git_mem import files
from git_mem.config import SETTINGS
from git_mem.doctor import html_page, man_pages
from git_mem.doctor.environment import Environment
from git_mem.doctor.findings import FAILURE, FIX, OK, WARNING, Finding, explained
from git_mem.errors import InputError
from git_mem.git import hook_config
from git_mem.recall.occasion import enabled_moments
from git_mem.setup import prerequisites


def git(environment: Environment) -> Iterator[Finding]:
    shortcoming = prerequisites.check_git()
    if shortcoming:
        yield explained(WARNING, shortcoming)
    else:
        yield Finding(OK, hook_config.version(os.getcwd()))


def settings(environment: Environment) -> Iterator[Finding]:
    problems = [*_unreadable(environment), *_misspelt(environment)]
    yield from problems
    if not problems:
        yield Finding(OK, "all are understood")


def man_page(environment: Environment) -> Iterator[Finding]:
    if html_page.is_wanted(environment.settings):
        yield _html_page(environment)
        return
    if not man_pages.has_reader():
        yield Finding(WARNING, "man is not installed", "install it, or use `git mem -h`")
        return
    page = man_pages.found()
    if page:
        yield Finding(OK, page)
    else:
        yield _missing_man_page()


def _html_page(environment: Environment) -> Finding:
    message = "`git mem --help` will find no page, or an old one"
    page = html_page.path(environment.settings)
    sources = [each for each in man_pages.shipped() if each.name == "git-mem.1"]
    if not (page and sources):
        return Finding(WARNING, message, "use `git mem -h`")
    content = html_page.from_man_page(sources[0].read_text("utf-8")).encode()
    if files.content(page) == content:
        return Finding(OK, str(page))
    remedy = f"{FIX} to write {page}, as an administrator if need be, or use `git mem -h`"
    return Finding(WARNING, message, remedy, partial(html_page.write, page, content))


def _missing_man_page() -> Finding:
    message = "`git mem --help` will find no page"
    pages = man_pages.shipped()
    if not pages:
        return Finding(WARNING, message, "reinstall git mem, or use `git mem -h`")
    folder = man_pages.personal_folder()
    if all((folder / page.name).exists() for page in pages):
        return Finding(WARNING, message, f"add {folder.parent} to MANPATH")
    return Finding(WARNING, message, f"{FIX} to link the pages into {folder}", man_pages.link)


def _unreadable(environment: Environment) -> Iterator[Finding]:
    for name, (default, _) in SETTINGS.items():
        try:
            if default.isdigit():
                environment.settings.number(name)
            elif default in ("true", "false"):
                environment.settings.flag(name)
            elif name == "recall":
                enabled_moments(environment.settings)
        except InputError as error:
            yield explained(FAILURE, str(error))


def _misspelt(environment: Environment) -> Iterator[Finding]:
    known = {name.lower(): name for name in SETTINGS}
    for key in environment.settings.git:
        name = key.removeprefix("mem.")
        if not key.startswith("mem.") or name in known:
            continue
        close = difflib.get_close_matches(name, known, n=1, cutoff=0.8)
        if close:
            remedy = f"set mem.{known[close[0]]} instead, with git config"
            yield Finding(WARNING, f"mem.{name} is not a setting", remedy)
