"""Where a repository's worktrees for agents live, and what they are called."""

from __future__ import annotations

import os
import re
from contextlib import suppress

from git_mem.errors import InputError
from git_mem.frozen import Frozen, replace
from git_mem.git import gitdir, worktrees
from git_mem.git.repository import Repository
from git_mem.locks import Lock
from git_mem.paths import real_path
from git_mem.workspace import Workspace

FOLDER = ".claude/worktrees"
TEMPORARY = ("agent-", "wf_", "bridge-", "job-")
_SLUG = r"(?!.*\.\.|.*\.lock$|.*\.$)\w[\w.-]{0,63}"


class WorktreeFolder(Frozen):
    workspace: Workspace  # of the main checkout, which outlasts any worktree that is removed
    root: str
    # Git fails, rather than waits, when two processes add or remove worktrees at once.
    lock: Lock

    @classmethod
    def of(cls, workspace: Workspace) -> WorktreeFolder:
        name = f"worktrees-{workspace.clone.id}.lock"
        path = os.path.join(workspace.store.home, "locks", name)
        lock = Lock(path, "adding or removing a worktree", worktrees.CHECKOUT_SECONDS)
        main = workspace.repo.main_worktree()
        root = _root(main)
        return cls(replace(workspace, repo=main), root, lock)

    def path(self, slug: str) -> str:
        if not re.fullmatch(_SLUG, slug):
            raise InputError(
                f"{slug!r} cannot name a worktree and its branch; use up to 64 letters and digits, "
                "with dots, hyphens or underscores between them"
            )
        return os.path.join(self.root, slug)

    def holds(self, path: str) -> bool:
        return os.path.dirname(path) == self.root

    def tidy(self) -> None:
        """Leave no empty folders behind."""
        with suppress(OSError):
            os.rmdir(self.root)
            os.rmdir(os.path.dirname(self.root))


def _root(main: Repository) -> str:
    """Never inside the git directory, where agents refuse to edit and tools do not look."""
    folder = main.root if main.has_worktree else gitdir.main_folder(main.common_dir)
    if folder == main.common_dir:
        return folder.removesuffix(".git") + ".worktrees"
    return real_path(os.path.join(folder, FOLDER))


def branch_for(slug: str) -> str:
    return f"worktree-{slug}"


def new_slug() -> str:
    return f"agent-{os.urandom(4).hex()}"
