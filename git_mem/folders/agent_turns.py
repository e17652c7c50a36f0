"""Which context files an agent has loaded. Rewriting one would break an edit in hand."""

import glob
import os
import posixpath
import time
from contextlib import suppress

from git_mem.folders.exclusions import lineage
from git_mem.git.repository import Repository

_ABANDONED_SECONDS = 30 * 60


def folders_in_use(repo: Repository) -> set[str]:
    """The folders of the files that a turn now running in this worktree has read or edited."""
    paths = []
    for mark in glob.glob(os.path.join(glob.escape(repo.git_dir), "git-mem-turns", "*")):
        with suppress(FileNotFoundError), open(mark, "rb") as file:
            if time.time() - os.fstat(file.fileno()).st_mtime < _ABANDONED_SECONDS:
                paths += file.read().splitlines()
    return {folder for path in paths for folder in lineage(posixpath.dirname(os.fsdecode(path)))}
