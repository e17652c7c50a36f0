"""Reading and replacing context files. Like `blocks`, this keeps to Python 3.7."""

from __future__ import annotations

import os
from contextlib import suppress
from fnmatch import fnmatchcase

from git_mem.files import DRAFT_SUFFIX, replace

SHARED_NAMES = ("CLAUDE.md", "AGENTS.md", "GEMINI.md")
LOCAL_NAME = "CLAUDE.local.md"
NAMES = (*SHARED_NAMES, LOCAL_NAME)
# A context file's next version, which a writer that is killed leaves beside it.
DRAFTS = "*.md.*git-mem*"
_DRAFT_ENDING = f".????????{DRAFT_SUFFIX}"


def is_context_file(path: str) -> bool:
    return os.path.basename(path) in NAMES


def is_draft(path: str) -> bool:
    stem, extension, ending = os.path.basename(path).partition(".md")
    return stem + extension in NAMES and fnmatchcase(ending, _DRAFT_ENDING)


def has_filter_rules(root: str, path: str) -> bool:
    """Whether a .gitattributes file above `path` may give it a filter."""
    parts = path.split("/")
    for depth in range(len(parts)):
        if b"filter" in (read(os.path.join(root, *parts[:depth], ".gitattributes")) or b""):
            return True
    return False


def read(path: str) -> bytes | None:
    """A regular file's bytes. None for anything else, symbolic links included."""
    if os.path.islink(path) or not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        return file.read()


def swap(path: str, old: bytes | None, new: bytes | None) -> bool:
    """Change a file from `old` to `new`, where None is no file.

    Returns False, having done nothing, if someone has changed it since `old` was read.
    """
    if new is not None:
        return replace(path, new, only_if=lambda: read(path) == old)
    if read(path) != old:
        return False
    os.remove(path)
    return True


def prune(root: str, folder: str) -> None:
    """Remove `folder` and its parents while they are empty. Like git, spare the user's own."""
    current_folder = os.path.realpath(os.environ.get("GIT_PREFIX") or ".")
    with suppress(OSError):
        while folder and os.path.normpath(os.path.join(root, folder)) != current_folder:
            os.rmdir(os.path.join(root, folder))
            folder = os.path.dirname(folder)
