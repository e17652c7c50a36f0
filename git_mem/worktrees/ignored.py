"""The ignored files in a worktree that someone would miss. Git deletes them without asking."""

import filecmp
import os
from collections.abc import Iterator

from git_mem import files
from git_mem.folders import blocks
from git_mem.folders.files import is_context_file, is_draft
from git_mem.git import worktrees
from git_mem.git.repository import Repository
from git_mem.sections import IN_SCRIPTS

# Their tools make them again unasked, or from a manifest. A build folder may hold a result.
_REMADE = (
    "__pycache__",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    "node_modules",
    ".DS_Store",
)
_VIRTUAL_ENVIRONMENT = "pyvenv.cfg"


def first_to_miss(tree: Repository, main: Repository) -> str | None:
    """Its path from the worktree's root."""
    for top in worktrees.ignored(tree):
        for path in _files_at(tree.root, top):
            here, there = os.path.join(tree.root, path), os.path.join(main.root, path)
            if not (_is_ours(here) or _is_a_copy(here, there)):
                return path
    return None


def _files_at(root: str, path: str) -> Iterator[str]:
    """A link is passed over, since what it points to stays."""
    absolute = os.path.join(root, path)
    if os.path.basename(path) in _REMADE or os.path.islink(absolute):
        return
    if os.path.isfile(absolute):
        yield path
    elif os.path.isdir(absolute):
        try:
            names = sorted(os.listdir(absolute))
        except OSError:
            yield path
            return
        if _VIRTUAL_ENVIRONMENT not in names:
            for name in names:
                yield from _files_at(root, f"{path}/{name}")


def _is_ours(path: str) -> bool:
    try:
        if is_context_file(path):
            return blocks.is_generated(files.content(path))
        if path.endswith("lefthook-local.yml"):
            return not IN_SCRIPTS.without(files.content(path))
    except OSError:
        return False
    return is_draft(path)


def _is_a_copy(path: str, original: str) -> bool:
    """As of a `.env` that was copied in. The main checkout may only link to this very file."""
    try:
        is_apart = os.path.realpath(path) != os.path.realpath(original)
        return is_apart and filecmp.cmp(path, original, shallow=False)
    except OSError:
        return False
