"""Reading `PATH`, `PATH:LINE` and `PATH:FIRST-LAST`."""

import os
import re

from git_mem.errors import InputError, NotFoundError
from git_mem.git.repository import Repository
from git_mem.paths import native
from git_mem.text import count

_SPAN = re.compile(r"(.+?):(-?\d{1,18})(?:[-,](\d{1,18})|:\d+)?:?", re.ASCII | re.DOTALL)

Span = tuple[int, int]


def parse(repo: Repository, target: str, folder: str) -> tuple[str, Span | None]:
    """The path from the root and the lines, which exist, for a target as typed in `folder`."""
    typed, span = _split(native(target), folder)
    path = repo.relative(os.path.realpath(os.path.join(folder, typed)))
    if span:
        _check_span(repo, path, span)
    return path, span


def _split(target: str, folder: str) -> tuple[str, Span | None]:
    if os.path.lexists(os.path.join(folder, target)):
        return target, None
    match = _SPAN.fullmatch(target)
    if match:
        return match[1], (int(match[2]), int(match[3] or match[2]))
    path, _, rest = target.rpartition(":")
    if path and os.path.lexists(os.path.join(folder, path)):
        raise InputError(f"{rest!r} is not a line number; write {path}:12 or {path}:12-20")
    return target, None


def _check_span(repo: Repository, path: str, span: Span) -> None:
    file = os.path.join(repo.root, path)
    if not os.path.isfile(file):
        raise NotFoundError(f"{path} is not a file here; leave out the line for its memories")
    with open(file, "rb") as opened:
        length = len(opened.readlines())
    first, last = span
    if not 1 <= first <= min(last, length):
        asked = f"line {first}" if first == last else f"lines {first}-{last}"
        raise InputError(f"{path} has {count(length, 'line')}, so it has no {asked}")
