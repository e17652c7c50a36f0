"""Keeping blocks out of git's sight: a clean filter in mode `on`, an exclusion in mode `local`.

The filter is given to every file with a context file's name, so that a block stays hidden when its
file or folder is moved. But `info/attributes` outranks the project's own rules, so where those give
a context file LFS or git-crypt, it goes only to the files with a block.
"""

import os
from collections.abc import Collection

from git_mem import config, isolation
from git_mem.config import Settings
from git_mem.folders import blocks, files
from git_mem.git import index, info_files, path_rules
from git_mem.git.repository import Repository

DRIVER = "git-mem"
KEY = f"filter.{DRIVER}.process"
_BY_NAME = [f"{name} filter={DRIVER}" for name in files.SHARED_NAMES]
# Git dies if a filter does not greet it. This greeting offers nothing, so files pass unfiltered.
_FALLBACK = r"{ printf '0016git-filter-server\n000eversion=2\n00000000'; cat >/dev/null; }"


def command() -> str:
    """Starts the filter from this installation, else from PATH, else lets git go on without it."""
    return _command(isolation.flags())


def is_sound(settings: Settings) -> bool:
    """Whether git would start this installation's filter."""
    return settings.get(KEY) in [_command(flags) for flags in isolation.EVERY_CHOICE]


def _command(flags: list[str]) -> str:
    import shlex

    own = shlex.join([config.interpreter().replace(os.sep, "/"), *isolation.arguments(flags)])
    arguments = "hook filter 2>/dev/null"
    return f"{own} {arguments} || git-mem {arguments} || {_FALLBACK}"


def prepare(repo: Repository, settings: Settings, mode: str) -> None:
    """Install what `mode` needs, if it is missing: the mode may have been set with git config."""
    if mode == "on" and not settings.get(KEY):
        repo.configure(KEY, command())
    if mode != "off":
        info_files.add(repo, "exclude", [files.DRAFTS])
    if mode == "local":
        info_files.add(repo, "exclude", [files.LOCAL_NAME])


def excludes_local_files(repo: Repository) -> bool:
    return files.LOCAL_NAME in info_files.added(repo, "exclude")


def remove(repo: Repository) -> None:
    ours = [line for line in info_files.added(repo, "attributes") if line.endswith(f"={DRIVER}")]
    info_files.remove(repo, "attributes", ours)
    info_files.remove(repo, "exclude", [files.LOCAL_NAME, files.DRAFTS])
    repo.configure(KEY, None)


def cover_by_name(repo: Repository, *, look_again: bool) -> None:
    """Give the filter to every context file, if that switches no other filter off."""
    if not look_again and set(_BY_NAME) <= set(info_files.added(repo, "attributes")):
        return
    present = index.named(repo, files.SHARED_NAMES, in_ignored_folders=False)
    if other_filters(repo, present):
        info_files.remove(repo, "attributes", _BY_NAME)
    else:
        info_files.add(repo, "attributes", _BY_NAME)


def cover(repo: Repository, paths: Collection[str]) -> None:
    info_files.add(repo, "attributes", map(_rule, paths))


def uncover(repo: Repository, paths: Collection[str]) -> None:
    if paths:
        info_files.remove(repo, "attributes", [*_BY_NAME, *map(_rule, paths)])


def hand_over(repo: Repository, path: str, data: bytes, *, is_cleaning: bool) -> bytes:
    """Put `data` through the filter that the project has lately given to a path that has ours."""
    uncover(repo, [path])
    try:
        if path_rules.filters(repo, [path]).get(path) == DRIVER:  # by a rule of the user's own
            return data
        if not is_cleaning:
            return repo.raw("cat-file", "--filters", f"--path={path}", index.store(repo, data))
        blob = repo.raw("hash-object", "-w", "--stdin", f"--path={path}", stdin=data)
        return repo.raw("cat-file", "blob", blob.decode().strip())
    finally:
        if blocks.holds(files.read(os.path.join(repo.root, path))):
            cover(repo, [path])  # until a refresh takes the block out


def other_filters(repo: Repository, paths: Collection[str]) -> dict[str, str]:
    """The filter, other than ours, that each of `paths` has or would have but for ours."""
    found = path_rules.filters(repo, paths)
    to_recheck = [
        path
        for path in paths
        if found.get(path) == DRIVER and files.has_filter_rules(repo.root, path)
    ]
    if to_recheck:
        found |= path_rules.project_filters(repo, to_recheck)
    return {path: driver for path, driver in found.items() if driver != DRIVER}


def _rule(path: str) -> str:
    return f"{path_rules.pattern(path)} filter={DRIVER}"
