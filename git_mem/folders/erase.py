"""Striking forgotten memories from the blocks in a worktree, whatever the mode is now.

A refresh would pass over shared blocks, those of a mode that has been turned off, and any that an
agent is using.
"""

import html
import os
import posixpath
import re
from collections.abc import Callable
from functools import partial

from git_mem.errors import GitError
from git_mem.folders import blocks, edits, files, state, strays
from git_mem.folders.edits import Edit
from git_mem.folders.state import FolderState
from git_mem.git import index, objects
from git_mem.git.repository import Repository

# Takes a row's id and title, and whether this worktree's own refresh wrote the row.
IsForgotten = Callable[[int, str, bool], bool]

_ROW = re.compile(r"\| *#(\d{1,15}) *\|[^|]*\|[^|]*\|([^|]*?)(?: \(by [^|]*\))? *\|[^|]*\|")
_EMPTY_DAY = r"(?m)^### [\d-]+\n\n\|.*\n\|.*\n\n"


def erase(repo: Repository, is_forgotten: IsForgotten) -> list[str]:
    """Returns the files whose committed versions have the text too."""
    has_refreshed = os.path.isdir(os.path.join(repo.git_dir, state.FOLDER))
    if not (has_refreshed or _plan(repo, is_forgotten)):
        return []
    with state.locked(repo):
        strays.remove_drafts(repo)
        done = edits.apply(repo, _plan(repo, is_forgotten))
    for edit in done:
        if edit.is_held_back:
            raise GitError(f"{os.path.join(repo.root, edit.path)}: {edit.reason}")
    heads = objects.at_head(repo, [edit.path for edit in done if edit.entry])
    return [path for path, head in heads.items() if blocks.holds(head)]


def _plan(repo: Repository, is_forgotten: IsForgotten) -> list[Edit]:
    shown = FolderState.load(repo.git_dir).shown
    listing = index.named(repo, files.NAMES, in_ignored_folders=False)
    # A folder may have been ignored since its block was written.
    paths = {f"{folder}/{name}" for folder in shown for name in files.NAMES}.union(listing)
    plan = []
    for path in sorted(paths):
        data = files.read(os.path.join(repo.root, path))
        if data and blocks.mentions(data):
            own = shown.get(posixpath.dirname(path), [])
            new = _struck(data, partial(_must_go, is_forgotten, own))
            if new != data:
                action = edits.DELETE if new is None else edits.UPDATE
                plan.append(Edit(path, action, old=data, new=new, entry=listing.get(path)))
    return plan


def _must_go(is_forgotten: IsForgotten, own: list[int], line: str) -> bool:
    row = _ROW.fullmatch(line.strip())
    if row is None:
        return False
    return is_forgotten(int(row[1]), html.unescape(row[2].strip()), int(row[1]) in own)


def _struck(data: bytes, must_go: Callable[[str], bool]) -> bytes | None:
    try:
        lines = blocks.body(data)
        kept = [line for line in lines if not must_go(line)]
        if kept == lines:
            return data
        if not any(_ROW.fullmatch(line.strip()) for line in kept):
            return blocks.remove(data)
        return blocks.write(data, re.sub(_EMPTY_DAY, "", "\n".join(kept)).split("\n"))
    except blocks.BlockError:
        # Where the block ends is in doubt, as in a merge conflict, but its rows are still ours.
        rows = data.splitlines(keepends=True)
        return b"".join(row for row in rows if not must_go(row.decode(errors="replace")))
