"""A line is one life of a branch or detached worktree, and may be stacked on another."""

import pytest

from tests.sandbox import UNHOOKED, Repo, pointer, sql

pytestmark = pytest.mark.usefixtures("replayed_hooks")


def states(repo):
    return {line["branch"]: line["state"] for line in repo.json("status")["lines"]}


def test_a_renamed_branch_is_the_same_line_and_a_copy_is_not(repo):
    tree = repo.feature("a")
    tree.git("branch", "-m", "b")
    tree.git("branch", "-c", "copy")
    tree.git("commit", "-q", "--amend", "-m", "Reworded")
    assert tree.add("renamed")["project"] == "shop/b"
    assert "from b (squash" in repo.squash("b")
    assert pointer("note-a") == pointer("renamed") == "shop"


def test_a_reused_name_is_a_new_line(repo):
    repo.git("switch", "-qc", "fix")
    repo.commit("old.txt")
    repo.add("deleted")
    repo.git("switch", "-q", "main")
    repo.git("branch", "-qD", "fix")
    repo.git("switch", "-qc", "fix")
    repo.commit("old.txt")
    repo.add("reset")
    repo.git("checkout", "-qB", "fix", "main")
    repo.commit("new.txt")
    repo.add("new")
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "fix")
    assert sorted(repo.titles()) == ["Edit new.txt", "new"]


def test_a_deleted_branch_that_is_checked_out_again_resumes_its_line(repo):
    repo.git("switch", "-qc", "a")
    tip = repo.commit("a.txt")
    repo.add("note-a")
    repo.git("switch", "-q", "main")
    repo.git("branch", "-qD", "a")
    assert states(repo) == {"a": "abandoned"}
    repo.git("switch", "-qc", "a", tip)
    assert "note-a" in repo.titles()
    assert sql("SELECT count(*) FROM lines") == [(1,)]


def test_status_tells_open_from_landed_and_abandoned(repo):
    for name in "abc":
        repo.feature(name)
    repo.squash("a")
    repo.git("worktree", "remove", repo.path.parent / "b")
    repo.git("branch", "-qD", "b")
    assert states(repo) == {"a": "landed", "b": "abandoned", "c": "open"}


def test_a_memory_made_in_the_middle_of_a_rebase_is_the_branchs(repo):
    tree = repo.worktree("a")
    tree.set_line(5, "theirs")
    repo.set_line(5, "ours")
    tree.run("git", "rebase", "main", check=False)
    assert tree.add("while resolving")["project"] == "shop/a"


def test_a_detached_worktree_is_a_line_that_a_new_branch_continues(repo):
    repo.git("worktree", "add", "-q", "--detach", repo.path.parent / "scratch")
    tree = Repo(repo.path.parent / "scratch")
    assert tree.add("before any commit")["project"] == "shop/scratch"
    tree.git("switch", "-qc", "named")
    tree.commit("a.txt")
    repo.squash("named")
    assert pointer("before any commit") == "shop"


def test_looking_at_an_old_commit_makes_no_line(repo):
    repo.commit("x.txt")
    repo.git("switch", "-q", "--detach", "HEAD~")
    assert repo.titles() == ["Edit x.txt"]
    assert sql("SELECT * FROM lines") == []


def test_a_stacked_branch_reads_its_parent_up_to_the_fork_and_lands_it(repo):
    parent = repo.feature("a")
    child = parent.worktree("b")
    assert "note-a" in child.titles()
    child.commit("b.txt")
    child.commit("a.txt")
    parent.commit("later.txt")
    parent.add("after the fork")
    assert "after the fork" not in child.titles()
    repo.commit("x.txt")
    child.git("rebase", "-q", "main")
    assert child.titles().count("Begin a") == 1
    repo.squash("b")
    assert (pointer("note-a"), pointer("after the fork")) == ("shop", None)


def test_a_parent_landing_adopts_nothing_of_a_child_without_commits(repo):
    child = repo.feature("a").worktree("b")
    child.add("note-b")
    repo.git("merge", "-q", "a")
    child.add("after the merge")
    assert (pointer("note-a"), pointer("note-b"), pointer("after the merge")) == (
        "shop",
        None,
        None,
    )


def test_a_child_moved_off_its_parent_no_longer_lands_it(repo):
    child = repo.feature("a").feature("b")
    child.git("rebase", "-q", "--onto", "main", "a")
    assert "note-a" not in child.titles()
    repo.squash("b")
    assert (pointer("note-a"), pointer("note-b")) == (None, "shop")


def test_a_line_squashed_into_another_lands_with_it_unless_it_was_reverted(repo):
    host = repo.feature("host")
    for name in ("kept", "reverted"):
        repo.feature(name)
        host.squash(name, f"Take {name}")
    host.git("revert", "--no-edit", "HEAD")
    host.commit("kept.txt")
    assert "with host" in repo.squash("host")
    assert (pointer("note-kept"), pointer("note-reverted")) == ("shop", None)


def test_the_trunk_can_be_named(repo):
    repo.git("config", "mem.trunk", "develop")
    repo.git("switch", "-qc", "develop")
    assert repo.add("on the trunk")["project"] == "shop"
    repo.feature("a")
    repo.squash("a")
    assert pointer("note-a") == "shop"


@pytest.mark.posix("file names that Windows forbids")
def test_odd_names_and_bytes_are_followed(repo):
    tree = repo.worktree("app.txt.Größe")
    tree.commit("caf\udce9 *.txt", message="Caf\udce9")
    tree.add("note")
    repo.commit("x.txt")
    repo.git(*UNHOOKED, "merge", "-q", "--squash", "app.txt.Größe")
    repo.git("commit", "-qm", "Squash")
    assert pointer("note") == "shop"


def test_a_trunk_of_no_usual_name_is_followed_through_a_rename(tmp_path):
    repo = Repo.create(tmp_path / "shop", "-b", "dev").init()
    repo.feature("a")
    repo.git("branch", "-m", "stable")
    repo.squash("a")
    assert (repo.json("status")["trunk"], pointer("note-a")) == ("stable", "shop")
