"""Generated files that `git add -A` would stage at a time when no hook can clean the commit."""

import glob
import os
from collections.abc import Collection
from contextlib import suppress

from git_mem.folders import blocks, files, state
from git_mem.folders.state import FolderState
from git_mem.frozen import replace
from git_mem.git import index
from git_mem.git.repository import Repository


def withdraw_generated(repo: Repository) -> None:
    """Delete the untracked files that hold only a block. The next refresh brings them back."""
    with state.locked(repo):
        saved = FolderState.load(repo.git_dir)
        generated = {}
        for folder in saved.shown:
            for name in files.SHARED_NAMES:
                data = files.read(os.path.join(repo.root, folder, name))
                if blocks.is_generated(data):
                    generated[f"{folder}/{name}"] = data
        waiting = set(saved.waiting)
        for path in _untracked(repo, generated):
            if files.swap(os.path.join(repo.root, path), generated[path], None):
                waiting.add(os.path.dirname(path))
                files.prune(repo.root, os.path.dirname(path))
        if waiting != set(saved.waiting):
            replace(saved, waiting=sorted(waiting)).save(repo.git_dir)


def remove_drafts(repo: Repository, folders: Collection[str] | None = None) -> None:
    """Delete what a killed writer left in `folders`, or anywhere. The caller has the lock."""
    if folders is None:
        listing = index.named(repo, [files.DRAFTS], in_ignored_folders=False)
        drafts = [path for path, entry in listing.items() if entry is None]
    else:
        found = []
        for folder in folders:
            for name in glob.glob(files.DRAFTS, root_dir=os.path.join(repo.root, folder)):
                found.append(f"{folder}/{name}")
        drafts = _untracked(repo, found)
    for path in filter(files.is_draft, drafts):
        with suppress(OSError):
            os.remove(os.path.join(repo.root, path))


def _untracked(repo: Repository, paths: Collection[str]) -> list[str]:
    if not paths:
        return []
    listing = index.under(repo, paths)
    return [path for path in paths if listing.get(path) is None]
