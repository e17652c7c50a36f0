"""An adoption lasts as long as the trunk holds the work, unless the user says otherwise."""

import pytest

from tests.sandbox import UNHOOKED, Repo, pointer

pytestmark = pytest.mark.usefixtures("replayed_hooks")


@pytest.fixture
def squashed(repo):
    repo.feature("a")
    repo.squash("a")
    assert pointer("note-a") == "shop"
    return repo


def test_a_revert_withdraws_and_reverting_that_adopts_again(squashed):
    said = squashed.run("git", "revert", "--no-edit", "HEAD").stderr
    assert "withdrew 3 memories from a (revert " in said
    assert pointer("note-a") is None
    squashed.git("revert", "--no-edit", "HEAD")
    assert pointer("note-a") == "shop"


def test_reverting_a_merge_commit_withdraws(repo):
    repo.feature("a")
    repo.git("merge", "-q", "--no-ff", "a")
    repo.git("revert", "--no-edit", "-m", "1", "HEAD")
    repo.commit("a.txt")
    assert pointer("note-a") is None


def test_merging_again_after_a_revert_adopts_only_the_new_work(repo):
    tree = repo.feature("a")
    repo.git("merge", "-q", "--no-ff", "a")
    repo.git("revert", "--no-edit", "-m", "1", "HEAD")
    tree.commit("b.txt")
    tree.add("later")
    repo.git("merge", "-q", "a")
    assert (pointer("note-a"), pointer("later")) == (None, "shop")
    repo.git("revert", "--no-edit", "HEAD~")
    assert pointer("note-a") == "shop"


def test_naming_a_branch_without_memories_adopts_none(repo):
    repo.git("branch", "blank")
    assert repo.json("adopt", "--branch", "blank")["adopted_observations"] == 0


def test_an_exact_undo_withdraws_whatever_it_is_called(repo):
    tree = repo.worktree("a")
    tree.set_line(5, "five")
    tree.add("note-a")
    repo.set_line(30, "moved on")
    repo.squash("a")
    repo.git("revert", "--no-commit", "HEAD")
    repo.git("commit", "-qm", "Drop the experiment")
    assert pointer("note-a") is None


def test_later_deleting_a_new_file_is_no_revert(squashed):
    squashed.git("rm", "-q", "a.txt")
    squashed.git("commit", "-qm", "Retire the old module")
    assert pointer("note-a") == "shop"


@pytest.mark.parametrize("pruned", [False, True])
def test_a_reset_withdraws_even_once_gc_has_run(squashed, pruned):
    squashed.git("reset", "-q", "--hard", "HEAD~")
    if pruned:
        squashed.git("reflog", "expire", "--expire=now", "--all")
        squashed.git("update-ref", "-d", "ORIG_HEAD")
        squashed.git("gc", "-q", "--prune=now")
    assert not {"note-a", "Begin a", "A title only"} & set(squashed.titles())


def test_a_reset_withdraws_nothing_that_the_remote_trunk_holds(hosted):
    repo, _ = hosted
    repo.feature("a")
    repo.squash("a")
    repo.git("push", "-q")
    repo.git("reset", "-q", "--hard", "HEAD~")
    assert "note-a" in repo.titles()


def test_a_clone_that_never_had_the_merge_withdraws_nothing(hosted, tmp_path):
    repo, _ = hosted
    repo.feature("a")
    repo.squash("a")
    second = Repo(tmp_path / "shop.git").clone(tmp_path / "second").init()
    second.commit("x.txt")
    second.git("reset", "-q", "--hard", "HEAD~")
    assert "note-a" in second.titles()


def test_a_shallow_fetch_withdraws_nothing(hosted):
    repo, forge = hosted
    repo.feature("a")
    repo.squash("a")
    repo.git("push", "-q")
    forge.git("pull", "-q")
    forge.commit("x.txt")
    forge.commit("x.txt")
    forge.git("push", "-q")
    repo.git("fetch", "-q", "--depth=1")
    repo.git("reset", "-q", "--hard", "origin/main")
    assert "note-a" in repo.titles()


def test_undo_outlasts_detection_but_not_later_work(squashed):
    assert squashed.json("adopt", "--undo")["withdrawn_observations"] == 3
    tree = Repo(squashed.path.parent / "a")
    assert tree.add("just after")["merged_into_project"] is None
    tree.commit("more.txt")
    tree.add("later")
    squashed.squash("a")
    assert (pointer("note-a"), pointer("later")) == (None, "shop")
    squashed.mem("adopt", "--branch", "a")
    assert pointer("note-a") == "shop"


def test_a_manual_adoption_stands_and_taking_it_back_allows_the_real_merge(repo):
    repo.feature("a")
    assert repo.json("adopt", "--branch", "a")["adopted_observations"] == 3
    repo.squash("a")
    repo.git("reset", "-q", "--hard", "HEAD~")
    assert "note-a" in repo.titles()
    repo.mem("adopt", "--undo", "--branch", "a")
    assert pointer("note-a") is None
    repo.squash("a")
    assert pointer("note-a") == "shop"


def test_a_dry_run_changes_neither_store_nor_repository(repo):
    repo.feature("a")
    repo.git(*UNHOOKED, "merge", "-q", "a")
    repo.git("branch", "b", repo.git("commit-tree", "-p", "HEAD", "-m", "B", "HEAD~^{tree}"))
    config = repo.git("config", "--local", "--list")
    assert "Would adopt 3 observations from a (fast-forward" in repo.mem("adopt", "--dry-run")
    assert pointer("note-a") is None
    assert repo.git("config", "--local", "--list") == config


def test_adopting_everywhere_goes_on_past_a_missing_repository(repo, tmp_path):
    lost = Repo.create(tmp_path / "lost").init()
    last = Repo.create(tmp_path / "z" / "last").init()
    last.feature("a")
    last.git(*UNHOOKED, "merge", "-q", "a")
    lost.path.rename(tmp_path / "elsewhere")
    assert "lost" in Repo(tmp_path).refusal("adopt", "--all-projects")
    assert pointer("note-a") == "last"


def test_each_withdrawal_names_the_revert_that_caused_it(repo):
    tree = repo.worktree("a")
    commits = [tree.commit("a.txt"), tree.commit("b.txt")]
    repo.git("merge", "-q", "--no-ff", "a")
    for commit in reversed(commits):
        said = repo.run("git", "revert", "--no-edit", commit).stderr
        assert f"(revert {repo.git('rev-parse', 'HEAD')[:7]})" in said


@pytest.mark.parametrize(("names_another", "expected"), [(False, None), (True, "shop")])
def test_a_revert_is_known_by_its_title_unless_it_names_another_commit(
    squashed, names_another, expected
):
    namesake = squashed.commit("other.txt", message="A title only")
    body = f"This reverts commit {namesake}." if names_another else ""
    squashed.commit("a.txt", message=f'Revert "A title only"\n\n{body}')
    assert pointer("note-a") == expected


def test_an_adoption_that_is_undone_and_redone_keeps_its_evidence(repo):
    tree = repo.feature("a")
    repo.squash("a")
    (before,) = [each["adoption"] for each in repo.json("log") if each["title"] == "note-a"]
    tree.commit("more.txt")
    tree.add("later")
    repo.mem("adopt", "--undo", "--branch", "a")
    repo.mem("adopt", "--branch", "a")
    now = {each["title"]: each["adoption"] for each in repo.json("log")}
    assert now["note-a"] | {"at": ""} == before | {"at": ""}
    assert now["later"]["how"] == "manual"
    repo.git("revert", "--no-edit", "HEAD")
    assert (pointer("note-a"), pointer("later")) == (None, "shop")


def test_so_does_one_that_has_no_checkpoint(repo):
    repo.git("switch", "-qc", "a")
    repo.write("a.txt", "carried over\n")
    repo.add("note", "-f", "a.txt")
    repo.git("switch", "-q", "main")
    commit = repo.commit("a.txt", "carried over\n")
    repo.mem("adopt", "--undo")
    (change,) = repo.json("adopt", "--branch", "a")["changes"]
    assert (change["how"], change["commit"]) == ("committed on the trunk", commit)
