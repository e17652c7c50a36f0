import os
from pathlib import Path

import pytest

from git_mem.errors import GitError
from git_mem.git import gitdir
from git_mem.git.gitdir import GitDir
from tests.sandbox import Repo

NEWER_GIT = Path(__file__).parents[2] / ".tools" / "git" / "bin"


def head(repo):
    return GitDir.around(str(repo.path / "no" / "such" / "folder")).head()


def test_head_is_read_whether_loose_packed_detached_or_unborn(tmp_path):
    repo = Repo.create(tmp_path / "shop")
    tree, commit = repo.worktree("topic"), repo.git("rev-parse", "HEAD")
    assert (head(repo), head(tree)) == (("main", commit), ("topic", commit))

    repo.git("pack-refs", "--all")
    assert head(tree) == ("topic", commit)
    tree.git("switch", "-q", "--detach")
    assert head(tree) == (None, commit)
    tree.git("switch", "-q", "--orphan", "fresh")
    assert head(tree) == ("fresh", None)


def test_a_rebase_is_still_work_on_its_branch(tmp_path):
    repo = Repo.create(tmp_path / "shop")
    tree = repo.worktree("topic")
    tree.set_line(1, "ours")
    repo.set_line(1, "theirs")

    tree.git("rebase", "main", check=False)

    assert head(tree)[0] == "topic"


@pytest.mark.full
def test_head_is_read_from_a_reftable(tmp_path, monkeypatch):
    assert (NEWER_GIT / "git").exists()
    monkeypatch.setenv("PATH", f"{NEWER_GIT}{os.pathsep}{os.environ['PATH']}")
    repo = Repo.create(tmp_path / "shop", "--ref-format=reftable", "--object-format=sha256")

    assert head(repo.worktree("topic")) == ("topic", repo.git("rev-parse", "HEAD"))


def test_a_pruned_worktree_is_no_part_of_the_repository_around_it(tmp_path):
    repo = Repo.create(tmp_path / "shop")
    repo.write("old/.git", f"gitdir: {repo.path}/.git/worktrees/old\n")

    assert GitDir.around(str(repo.path / "old")) is None


@pytest.mark.posix("a shell script as a program")
def test_a_git_that_hangs_is_given_up_on(tmp_path, monkeypatch):
    (tmp_path / "git").write_text("#!/bin/sh\nexec sleep 60\n")
    (tmp_path / "git").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(gitdir, "_SECONDS", 0.05)

    with pytest.raises(GitError, match="did not answer"):
        GitDir(str(tmp_path), str(tmp_path)).uncommitted()
