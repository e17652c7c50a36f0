"""Repeatable, exactly reversible edits of a repository's `info/exclude` and `info/attributes`.

Our lines live in one marked section. Its first line notes what had to be made to hold it, so that
removing the last of them gives back the original bytes, or no file at all.
"""

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress

from git_mem import files
from git_mem.git.repository import Repository

_BEGIN, _END = "# Added by git mem", "# End of git mem"
_MADE_FOLDER, _MADE_FILE, _MADE_NEWLINE = " (new folder)", " (new file)", " (after a newline)"
_SECTION = re.compile(rf"^{_BEGIN}([^\r\n]*)\r?\n(.*?)^{_END}\r?(?:\n|\Z)", re.M | re.S)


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
    return _ours(_read(_path(repo, name)))


def _edit(repo: Repository, name: str, change: Callable[[list[str]], list[str]]) -> None:
    ours = added(repo, name)
    if change(ours) == ours:
        return
    from filelock import FileLock

    path = _path(repo, name)
    with FileLock(os.path.join(repo.common_dir, "git-mem-info.lock")):
        text = _read(path)
        section = _SECTION.search(text)
        note = section[1] if section else _what_is_missing(path, text)
        if section:
            before, after = text[: section.start()], text[section.end() :]
        else:
            before, after = text + "\n" * (note == _MADE_NEWLINE), ""
        if lines := change(_ours(text)):
            _write(path, before + "\n".join([_BEGIN + note, *lines, _END, after]))
        elif section:
            _restore(path, before, after, note)


def _what_is_missing(path: str, text: str) -> str:
    if not os.path.exists(path):
        return _MADE_FILE if os.path.isdir(os.path.dirname(path)) else _MADE_FOLDER
    return _MADE_NEWLINE if text and not text.endswith("\n") else ""


def _restore(path: str, before: str, after: str, note: str) -> None:
    if note == _MADE_NEWLINE and not after:
        _write(path, before.removesuffix("\n"))
    elif before or after or note not in (_MADE_FILE, _MADE_FOLDER):
        _write(path, before + after)
    else:
        os.remove(path)
        if note == _MADE_FOLDER:
            with suppress(OSError):  # something else lives there now
                os.rmdir(os.path.dirname(path))


def _path(repo: Repository, name: str) -> str:
    return os.path.realpath(os.path.join(repo.common_dir, "info", name))


def _ours(text: str) -> list[str]:
    section = _SECTION.search(text)
    return re.findall(r"[^\r\n]+", section[2]) if section else []


def _read(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read())
    except FileNotFoundError:
        return ""


def _write(path: str, text: str) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    files.replace(path, os.fsencode(text))
