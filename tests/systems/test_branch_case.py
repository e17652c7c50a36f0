"""Where letter case is ignored, `git switch Main` succeeds, and HEAD then says `Main`."""

import pytest

from git_mem import paths
from git_mem.adoption.snapshot import RefSnapshot
from git_mem.capture.transcripts.locate import Locator
from git_mem.capture.transcripts.past_branches import PastBranches
from git_mem.git import worktrees
from git_mem.git.gitdir import GitDir
from git_mem.git.repository import Repository
from git_mem.workspace import Workspace
from tests.sandbox import pointer

pytestmark = pytest.mark.usefixtures("case_is_ignored")


def switch(repo, typed):
    repo.git("symbolic-ref", "HEAD", f"refs/heads/{typed}")


def opened(repo):
    return Repository.discover(str(repo.path))


def test_a_note_after_switching_to_the_trunk_in_another_case_is_the_trunks(repo):
    switch(repo, "Main")
    assert repo.add("A note")["branch"] == "main"
    switch(repo, "main")
    assert "A note" in repo.titles()


@pytest.mark.parametrize("typed", ["Fix/Cart", "FIX/cart", "fix/CART"])
def test_hooks_commands_and_the_list_of_worktrees_agree_on_the_name(repo, typed):
    repo.git("branch", "fix/Cart")
    switch(repo, typed)
    assert opened(repo).branch() == "fix/Cart"
    assert GitDir.around(str(repo.path)).head()[0] == "fix/Cart"
    assert worktrees.listed(opened(repo))[0].branch == "fix/Cart"


def test_a_rebase_keeps_the_name(repo):
    repo.git("switch", "-q", "--detach")
    repo.write(".git/rebase-merge/head-name", "refs/heads/Main\n")
    assert opened(repo).branch() == "main"


def test_a_commit_that_renames_the_branchs_file_does_not_rename_the_branch(repo):
    repo.git("pack-refs", "--all")
    tip = repo.commit("new.txt")
    heads = repo.path / ".git/refs/heads"
    (heads / "main").rename(heads / "Main")
    switch(repo, "Main")

    assert opened(repo).refs() == {"refs/heads/main": tip}
    assert repo.add("A note")["branch"] == "main"


def test_a_new_branch_whose_namesake_is_packed_is_another_branch(repo):
    repo.git("pack-refs", "--all")
    switch(repo, "Main")
    assert opened(repo).branch() == "Main"


def test_a_branch_may_be_named_in_another_case_in_options_and_settings(repo):
    repo.feature("cart")
    assert "note-cart" in repo.titles("--project", "shop/Cart")
    repo.mem("adopt", "--branch", "CART")
    assert pointer("note-cart") == "shop"
    repo.git("config", "mem.trunk", "Main")
    here = opened(repo)
    assert RefSnapshot.of(here, here.settings(), here.refs()).trunk == "main"


def test_a_transcript_may_name_the_branch_in_another_case(repo):
    locator = Locator(Workspace.open(str(repo.path)), "main", were_chosen=False)
    event = {"cwd": str(repo.path), "branch": "Main"}
    assert PastBranches(locator, "main").of(event, str(repo.path), 0) == "main"


@pytest.mark.parametrize("branch", ["main", "cart"])
def test_doctor_gives_back_the_notes_that_were_stranded(repo, branch, monkeypatch):
    repo.git("branch", "cart")
    with monkeypatch.context() as earlier:
        earlier.setattr(paths, "_IGNORES_CASE", False)
        switch(repo, branch.title())
        repo.add("A stranded note")
    switch(repo, branch)
    assert "A stranded note" not in repo.titles()

    (trunk,) = (each for each in repo.json("doctor", "--fix") if each["check"] == "trunk")

    assert trunk["fixed"]
    assert "A stranded note" in repo.titles()
    if branch != "main":
        repo.commit("cart.txt")
        repo.git("switch", "-q", "main")
        assert "A stranded note" not in repo.titles()
        repo.squash("cart")
        assert "A stranded note" in repo.titles()
