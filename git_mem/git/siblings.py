"""All of a repository's worktrees as repositories, without starting git for each."""

import os

from git_mem import files
from git_mem.git import gitdir
from git_mem.git.repository import Repository


def of(repo: Repository) -> list[Repository]:
    """Each worktree that is on the disk, beginning with `repo` itself."""
    common = repo.common_dir
    roots = {repo.git_dir: repo.root}
    if not _is_bare(common):
        roots.setdefault(common, gitdir.main_folder(common))
    linked = os.path.join(common, "worktrees")
    for name in files.listing(linked):
        git_dir = os.path.join(linked, name)
        link = os.path.join(git_dir, gitdir.read(git_dir, "gitdir"))
        if os.path.isfile(link):
            roots.setdefault(git_dir, os.path.dirname(os.path.realpath(link)))
    found = [Repository(root, git_dir, common, repo.timeout) for git_dir, root in roots.items()]
    return [each for each in found if each.has_worktree]


def _is_bare(git_dir: str) -> bool:
    """A bare repository may be called .git too, with its worktrees in the folder around it."""
    return not os.path.exists(os.path.join(git_dir, "index"))
