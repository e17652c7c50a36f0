"""The drafts of context files that a writer which was killed has left behind."""

import glob
import os
from collections.abc import Collection
from contextlib import suppress

from git_mem.folders import files
from git_mem.git import index
from git_mem.git.repository import Repository


def remove_drafts(repo: Repository, folders: Collection[str] | None = None) -> None:
    """Delete what a killed writer left in `folders`, or anywhere. The caller has the lock."""
    if folders is None:
        listing = index.named(repo, [files.DRAFTS], in_ignored_folders=False)
        found = list(listing)
    else:
        found = []
        for folder in folders:
            for name in glob.glob(files.DRAFTS, root_dir=os.path.join(repo.root, folder)):
                found.append(f"{folder}/{name}")
        listing = index.under(repo, found) if found else {}
    drafts = [path for path in found if listing.get(path) is None]
    for path in filter(files.is_draft, drafts):
        with suppress(OSError):
            os.remove(os.path.join(repo.root, path))
