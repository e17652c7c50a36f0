"""Bare repositories with worktrees, where git insists that bare ones are named explicitly."""

import pytest

from git_mem.errors import GitError
from git_mem.git.repository import Repository
from tests.sandbox import Repo, empty_store

pytestmark = pytest.mark.slow


def bare(tmp_path, name):
    """A bare clone, and its worktree of main."""
    empty_store()
    hub = Repo.create(tmp_path / "seed").clone(tmp_path / name, "--bare")
    hub.git("remote", "remove", "origin")
    if hub.path.name == ".bare":
        (hub.path.parent / ".git").write_text("gitdir: ./.bare\n")
    hub.git("worktree", "add", "-q", tmp_path / "tree", "main")
    hub.git("config", "--global", "safe.bareRepository", "explicit")
    return Repo(tmp_path / "tree")


@pytest.mark.parametrize(
    ("name", "folder"),
    [
        ("hub/.bare", "hub/.claude/worktrees"),
        ("hub/.git", "hub/.claude/worktrees"),
        ("hub.git", "hub.worktrees"),
    ],
)
def test_worktrees_are_made_outside_the_git_directory_and_land(tmp_path, name, folder):
    tree = bare(tmp_path, name).init("--agent", "claude")
    made = Repo(tree.mem("worktree", "add", "a"))
    assert made.path == tmp_path / folder / "a"
    made.commit("a.txt")
    made.add("note-a")
    tree.git("merge", "-q", "worktree-a")
    tree.mem("worktree", "remove", "a")
    tree.mem("adopt", "--all-projects")
    assert not made.path.exists()
    assert (tree.json("status")["project"], tree.titles()[0]) == ("hub", "note-a")


def test_a_bare_repository_that_came_in_a_checkout_is_still_refused(tmp_path):
    bare(tmp_path, "hub.git")
    embedded = Repo(tmp_path / "seed").clone(tmp_path / "tree" / "embedded", "--bare")
    with pytest.raises(GitError, match="bare repository"):
        Repository.discover(str(embedded.path))
