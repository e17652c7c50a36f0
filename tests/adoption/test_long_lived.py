"""Work that is merged into develop or a release branch has landed there, and is not abandoned."""

from contextlib import closing

import pytest

from git_mem.adoption import dead_ends
from git_mem.adoption.reconcile import reconcile
from git_mem.workspace import Workspace
from tests.sandbox import UNHOOKED, pointer, sql


def standing(repo, branch):
    (line,) = [line for line in repo.json("status")["lines"] if line["branch"] == branch]
    return line["standing"]


def dead_end_lines(repo):
    with closing(Workspace.open(str(repo.path))) as workspace:
        return dead_ends.find(workspace, reconcile(workspace)[0])


def switch(repo, *arguments):
    repo.git(*UNHOOKED, "switch", "-q", *arguments)
    repo.mem("hook", "post-checkout")


@pytest.mark.parametrize(("option", "has_commits"), [("--no-ff", True), ("--ff-only", False)])
def test_work_merged_into_develop_waits_there_and_lands_with_it(repo, option, has_commits):
    switch(repo, "-c", "develop")
    if has_commits:
        repo.commit("develop.txt")
    switch(repo, "-c", "a")
    repo.commit("a.txt")
    repo.add("note")
    switch(repo, "develop")
    repo.git("merge", "-q", option, "a")
    repo.git("branch", "-qD", "a")
    assert "note" in repo.titles()
    assert standing(repo, "a") == "landed in develop"
    assert repo.json("gc", "--dry-run") == []
    assert dead_end_lines(repo) == ()
    switch(repo, "main")
    assert "note" not in repo.titles()
    repo.squash("develop")
    assert pointer("note") == "shop"


def test_an_edited_squash_into_a_develop_that_is_only_on_the_host(hosted):
    repo, forge = hosted
    forge.git("switch", "-qc", "develop")
    forge.commit("old.txt", message="Old work")
    forge.git("push", "-qu", "origin", "develop")
    repo.git("fetch", "-q")
    switch(repo, "-c", "a", "origin/develop")
    text = "".join(f"statement {n}\n" for n in range(20))
    repo.commit("a.txt", text, "Mine")
    repo.add("note")
    assert sql("SELECT title FROM observations WHERE branch = 'a'") == [("Mine",), ("note",)]
    switch(repo, "main")
    repo.git("branch", "-qD", "a")
    forge.commit("a.txt", text.replace("statement 7", "edited"))
    forge.git("push", "-q")
    repo.git("fetch", "-q")
    assert standing(repo, "a") == "landed in develop"
    switch(repo, "develop")
    assert "note" in repo.titles()
    forge.git("push", "-q", "origin", "develop:main")
    repo.git("fetch", "-q")
    repo.mem("adopt")
    assert pointer("note") == "shop"


@pytest.mark.parametrize("how", ["--no-ff", "--squash"])
def test_work_lands_in_any_branch_of_the_host_that_takes_it_in(hosted, how):
    repo, forge = hosted
    forge.git("switch", "-qc", "epic/payments")
    forge.set_line(30, "theirs")
    forge.git("push", "-q", "origin", "HEAD", "HEAD:bystander")
    repo.git("fetch", "-q")
    switch(repo, "-c", "a")
    repo.set_line(5, "mine")
    switch(repo, "main")
    forge.git("pull", "-q", how, "--no-commit", repo.path, "a")
    forge.git("commit", "-qm", "A title")
    forge.git("push", "-q", "origin", "HEAD")
    repo.git("fetch", "-q")
    repo.git("branch", "-qD", "a")
    assert standing(repo, "a") == "landed in epic/payments"
    assert repo.json("gc", "--dry-run") == []
    assert sql("SELECT name FROM lines ORDER BY id") == [("a",), ("epic/payments",)]


def test_a_branch_has_not_landed_in_one_stacked_on_it(repo):
    repo.feature("a").feature("b")
    assert standing(repo, "a") == "open"


def test_a_partly_landed_branch_is_neither_abandoned_nor_a_dead_end(repo):
    switch(repo, "-c", "a")
    repo.commit("a.txt")
    repo.commit("b.txt")
    switch(repo, "main")
    repo.squash("a~")
    repo.git("branch", "-qD", "a")
    assert standing(repo, "a") == "partly landed"
    assert dead_end_lines(repo) == ()


def test_what_gc_archived_returns_if_its_work_lands(repo):
    switch(repo, "-c", "a")
    repo.commit("a.txt", message="Collected")
    tip = repo.commit("a.txt", message="Archived by hand")
    repo.mem("archive", repo.json("log")[0]["ref"])
    switch(repo, "main")
    repo.git("branch", "-qD", "a")
    assert "Archived 1 memory" in repo.mem("gc", "--yes")
    repo.git("merge", "-q", tip)
    assert repo.titles() == ["Collected"]


def test_undoing_an_adoption_does_not_make_landed_work_abandoned(repo):
    switch(repo, "-c", "a")
    repo.commit("a.txt")
    switch(repo, "main")
    repo.squash("a")
    repo.git("branch", "-qD", "a")
    repo.mem("adopt", "--undo")
    assert repo.json("gc", "--dry-run") == []


def merge_into_develop(repo, how):
    """Merge a feature with the memory `note`. Returns the arguments that revert it."""
    switch(repo, "-c", "develop")
    repo.commit("develop.txt")
    switch(repo, "-c", "a")
    repo.commit("a.txt")
    repo.add("note")
    switch(repo, "develop")
    if how == "--squash":
        repo.squash("a")
    else:
        repo.git("merge", "-q", how, "a")
    merge = repo.git("rev-parse", "HEAD")
    repo.commit("develop.txt")
    return ["revert", "--no-edit", "-m1", merge]


def release(repo):
    switch(repo, "main")
    repo.git("merge", "-q", "--no-ff", "develop")
    switch(repo, "develop")


@pytest.mark.parametrize("how", ["--no-ff", "--squash", "--ff-only"])
def test_work_reverted_in_develop_lands_only_once_it_is_put_back(repo, how):
    repo.git(*merge_into_develop(repo, how))
    release(repo)
    assert pointer("note") is None
    repo.git("revert", "--no-edit", "HEAD")
    assert "note" in repo.titles()
    release(repo)
    assert pointer("note") == "shop"


def test_reverted_work_does_not_land_with_a_branch_that_had_caught_up_with_it(repo):
    revert = merge_into_develop(repo, "--squash")
    switch(repo, "-c", "b", "main")
    repo.commit("b.txt")
    repo.git("merge", "-q", "develop")
    switch(repo, "develop")
    repo.git(*revert)
    repo.git("merge", "-q", "b")
    release(repo)
    assert pointer("note") is None


def test_a_revert_in_develop_counts_though_the_host_dropped_its_message(repo):
    repo.git(*merge_into_develop(repo, "--squash"), "--no-commit")
    repo.git("commit", "-qm", 'Revert "A title only" (#2)')
    release(repo)
    assert pointer("note") is None


@pytest.mark.parametrize("how", ["--no-ff", "--squash"])
@pytest.mark.parametrize("where", ["main", "develop"])
def test_reverting_one_feature_of_a_release_withdraws_it(repo, how, where):
    revert = merge_into_develop(repo, how)
    release(repo)
    assert pointer("note") == "shop"
    switch(repo, where)
    repo.git(*revert)
    release(repo)
    assert pointer("note") is None


def test_a_hotfix_stays_adopted_when_only_develops_copy_is_reverted(repo):
    switch(repo, "-c", "hotfix")
    repo.set_line(3, "fixed")
    repo.add("note")
    switch(repo, "-c", "develop", "main")
    repo.set_line(30, "new")
    repo.squash("hotfix")
    switch(repo, "main")
    repo.squash("hotfix")
    switch(repo, "develop")
    repo.git("revert", "--no-edit", "HEAD")
    release(repo)
    assert pointer("note") == "shop"


def test_work_has_not_landed_in_a_branch_that_was_reset_to_the_trunk(repo):
    merge_into_develop(repo, "--no-ff")
    repo.git("reset", "-q", "--hard", "main")
    assert standing(repo, "a") == "open"


def test_a_branch_that_develop_took_without_its_last_commit_is_not_abandoned(repo):
    merge_into_develop(repo, "--squash")
    switch(repo, "a")
    repo.commit("last.txt")
    switch(repo, "main")
    repo.git("branch", "-qD", "a")
    assert standing(repo, "a") == "partly landed"
    assert repo.json("gc", "--dry-run") == []
    assert dead_end_lines(repo) == ()
