"""A branch's memories join the project when, and only when, its work lands."""

import pytest

from tests.sandbox import UNHOOKED, Repo, pointer, sql


def test_the_hook_says_what_it_adopted_in_one_line(repo):
    repo.feature("a")
    repo.commit("x.txt")
    said = repo.squash("a")
    commit = repo.git("rev-parse", "--short=7", "HEAD")
    assert said == f"git mem: adopted 3 memories from a (squash {commit})\n"
    assert sql("SELECT project, merged_into_project FROM observations WHERE title = 'note-a'") == [
        ("shop/a", "shop")
    ]
    assert repo.run("git", "commit", "-q", "--allow-empty", "-m", "Nothing").stderr == ""


@pytest.mark.parametrize(("option", "how"), [("--ff-only", "fast-forward"), ("--no-ff", "merge")])
def test_a_merge_adopts_and_records_how(repo, option, how):
    repo.feature("a")
    assert "note-a" not in repo.titles()
    repo.git("merge", "-q", option, "a")
    assert pointer("note-a") == "shop"
    shown = repo.json("log")
    assert sorted(memory["title"] for memory in shown) == ["Begin a", "Finish a", "note-a"]
    assert {memory["adoption"]["how"] for memory in shown} == {how}


def test_an_octopus_adopts_each_branch_and_no_other(repo):
    for name in "abc":
        repo.feature(name)
    said = repo.run("git", "merge", "-q", "--no-ff", "a", "b").stderr
    assert said.count("git mem") == 1
    assert [pointer(f"note-{name}") for name in "abc"] == ["shop", "shop", None]


def test_a_branch_without_commits_is_never_adopted(repo):
    tree = repo.worktree("a")
    tree.add("note-a")
    repo.commit("x.txt")
    tree.git("merge", "-q", "main")
    repo.git("merge", "-q", "a")
    assert "note-a" not in repo.titles()
    tree.commit("a.txt")
    repo.git("merge", "-q", "a")
    assert pointer("note-a") == "shop"


def test_a_fix_picked_from_the_trunk_is_not_the_branchs_work_landing(repo):
    tree = repo.worktree("a")
    tree.add("note-a")
    fix = repo.set_line(5, "fixed")
    tree.git("cherry-pick", "-x", fix)
    assert "note-a" not in repo.titles()


def test_a_late_memory_is_adopted_at_once_only_if_the_tree_is_clean(repo):
    tree = repo.feature("a")
    repo.squash("a")
    assert tree.add("wrap-up")["merged_into_project"] == "shop"
    tree.write("a.txt", "more to come\n")
    assert tree.add("unfinished")["merged_into_project"] is None


def test_a_new_file_is_unfinished_work_even_if_status_hides_it(repo):
    tree = repo.feature("a")
    repo.squash("a")
    repo.git("config", "status.showUntrackedFiles", "no")
    tree.write("new.txt", "more to come\n")
    assert tree.add("unfinished")["merged_into_project"] is None


def test_only_the_merged_part_of_a_branch_is_adopted(repo):
    tree = repo.worktree("a")
    first = tree.commit("one.txt")
    tree.add("early")
    tree.commit("two.txt")
    tree.add("late")
    repo.git("merge", "-q", first)
    assert (pointer("early"), pointer("late")) == ("shop", None)


def test_a_merge_that_discards_the_work_adopts_nothing(repo):
    repo.git("switch", "-qc", "a")
    repo.set_line(5, "ours")
    repo.add("note-a")
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "-s", "ours", "a")
    repo.set_line(30, "later")
    assert repo.titles() == ["Set line 30 to later"]


@pytest.mark.parametrize("style", ["--ff-only", "--no-ff"])
def test_a_branch_that_changes_nothing_has_not_landed(repo, style):
    tree = repo.worktree("a")
    tree.commit("a.txt")
    tree.add("note-a")
    tree.git("rm", "-q", "a.txt")
    tree.git("commit", "-qm", "Take it out again")
    repo.git("merge", "-q", style, "a")
    assert pointer("note-a") is None


def test_a_merge_across_a_rename_on_the_trunk_is_adopted(repo):
    tree = repo.worktree("a")
    tree.set_line(5, "five")
    tree.add("note-a")
    repo.git("mv", "app.txt", "moved.txt")
    repo.git("commit", "-qm", "Move it")
    repo.squash("a")
    assert pointer("note-a") == "shop"


def test_work_committed_and_merged_without_hooks_is_adopted_by_the_next_read(repo):
    tree = repo.worktree("a")
    tree.add("note-a")
    tree.write("a.txt", "a\n")
    tree.git("add", "a.txt")
    tree.git(*UNHOOKED, "commit", "-qm", "Add a")
    repo.git(*UNHOOKED, "merge", "-q", "a")
    assert sorted(repo.titles()) == ["Add a", "note-a"]


def test_a_branch_from_before_init_keeps_its_messages_through_a_squash(tmp_path):
    repo = Repo.create(tmp_path / "shop")
    repo.worktree("a").commit("a.txt", message="Retry because the gateway drops sockets")
    repo.init().squash("a")
    assert "Retry because the gateway drops sockets" in repo.titles()


class TestLocalSquash:
    @pytest.fixture
    def conflicted(self, repo):
        tree = repo.worktree("a")
        tree.set_line(5, "theirs")
        tree.add("note-a")
        repo.set_line(5, "ours")
        assert repo.run("git", "merge", "--squash", "a", check=False).returncode == 1
        return repo

    def resolve(self, repo):
        repo.commit("app.txt", repo.git("show", "HEAD:app.txt").replace("ours", "both"), "Squash")

    def test_resolved_by_hand_is_adopted_and_survives_an_amend(self, conflicted):
        self.resolve(conflicted)
        assert pointer("note-a") == "shop"
        said = conflicted.run("git", "commit", "-q", "--amend", "-m", "Reworded").stderr
        assert said == ""
        (note,) = [memory for memory in conflicted.json("log") if memory["title"] == "note-a"]
        assert note["adoption"]["commit"] == conflicted.git("rev-parse", "HEAD")

    def test_resolved_by_dropping_all_of_the_work_is_not_adopted(self, conflicted):
        conflicted.git("checkout", "--ours", "app.txt")
        conflicted.commit("other.txt")
        assert pointer("note-a") is None

    def test_abandoned_is_noticed_while_something_else_is_staged(self, conflicted):
        conflicted.git("add", conflicted.write("other.txt", "other\n"))
        conflicted.git("restore", "-SW", "app.txt")
        conflicted.set_line(30, "unrelated")
        assert pointer("note-a") is None

    def test_committed_in_parts_is_adopted_with_the_last(self, repo):
        tree = repo.worktree("a")
        for name in "xyz":
            tree.commit(name)
        tree.add("note-a")
        repo.git("merge", "-q", "--squash", "a")
        repo.git("commit", "-qm", "Most of it", "x", "y")
        assert pointer("note-a") is None
        repo.git("commit", "-qm", "The rest")
        assert pointer("note-a") == "shop"

    @pytest.mark.parametrize("way_out", ["reset -q --hard", "restore -SW .", "checkout -qf"])
    def test_abandoned_is_not_ended_by_the_next_commit_to_that_file(self, conflicted, way_out):
        conflicted.git(*way_out.split())
        conflicted.set_line(30, "unrelated")
        assert pointer("note-a") is None


class TestHostingSite:
    @pytest.fixture
    def pushed(self, hosted):
        repo, forge = hosted
        repo.git("switch", "-qc", "a")
        repo.set_line(5, "one")
        repo.add("note-a")
        repo.set_line(6, "two")
        repo.git("push", "-qu", "origin", "a")
        repo.git("switch", "-q", "main")
        forge.git("fetch", "-q")
        return repo, forge

    def test_a_squash_is_recognised_after_branch_and_objects_are_gone(self, pushed):
        repo, forge = pushed
        forge.squash("origin/a")
        forge.git("push", "-q", "origin", "main", ":a")
        repo.git("branch", "-qD", "a")
        repo.git("update-ref", "-d", "refs/remotes/origin/a")
        repo.git("reflog", "expire", "--expire=now", "--all")
        repo.git("gc", "-q", "--prune=now")
        repo.git("pull", "-q")
        assert pointer("note-a") == "shop"

    def test_a_squash_into_a_file_that_moved_on_writes_no_objects(self, pushed):
        repo, forge = pushed
        forge.set_line(30, "before")
        forge.squash("origin/a")
        forge.set_line(5, "after")
        forge.git("push", "-q")
        repo.git("fetch", "-q")
        objects = repo.git("count-objects", "-v")
        (change,) = repo.json("adopt")["changes"]
        assert (change["how"], change["evidence"]) == ("squash", "merge-tree")
        assert repo.git("count-objects", "-v") == objects

    def test_a_rebase_makes_no_second_memory_of_each_commit(self, pushed):
        repo, forge = pushed
        forge.commit("x.txt")
        forge.git("cherry-pick", "main..origin/a")
        forge.git("push", "-q")
        repo.commit("mine.txt")
        assert "(rebase " in repo.run("git", "pull", "-q", "--rebase").stderr
        assert sorted(repo.titles("--all")) == [
            "Edit mine.txt",
            "Edit x.txt",
            "Set line 5 to one",
            "Set line 6 to two",
            "note-a",
        ]

    def test_a_reviewers_commit_lands_what_was_pushed_and_nothing_later(self, pushed):
        repo, forge = pushed
        repo.git("switch", "-q", "a")
        repo.commit("unpushed.txt")
        repo.add("later")
        repo.git("switch", "-q", "main")
        forge.git("switch", "-q", "a")
        forge.set_line(5, "reviewed")
        forge.git("switch", "-q", "main")
        forge.squash("a")
        forge.git("push", "-q", "origin", "main", "a")
        repo.git("pull", "-q")
        assert (pointer("note-a"), pointer("later")) == ("shop", None)
        assert "Set line 5 to reviewed" in repo.titles()

    def test_a_stale_remote_branch_says_nothing_of_a_new_one_with_its_name(self, pushed):
        repo, forge = pushed
        repo.git("branch", "-qD", "a")
        repo.git("switch", "-qc", "a", "--no-track")
        repo.commit("new.txt")
        repo.add("new")
        repo.git("switch", "-q", "main")
        forge.squash("origin/a")
        forge.git("push", "-q")
        repo.git("pull", "-q")
        assert (pointer("note-a"), pointer("new")) == ("shop", None)

    def test_another_clone_adopts_for_one_that_has_been_deleted(self, pushed, tmp_path):
        _, forge = pushed
        forge.squash("origin/a")
        forge.git("push", "-q")
        second = Repo(tmp_path / "shop.git").clone(tmp_path / "second").init()
        assert "note-a" in second.titles()

    def test_anothers_edited_squash_is_only_suggested_and_only_once(self, hosted):
        repo, forge = hosted
        text = "".join(f"statement {n}\n" for n in range(20))
        tree = repo.worktree("a")
        tree.commit("a.txt", text)
        tree.add("note-a")
        forge.git("config", "user.name", "Other")
        forge.git("config", "user.email", "other@example.com")
        forge.commit("a.txt", text.replace("statement 7", "edited"))
        forge.git("push", "-q")
        assert "git mem adopt --branch a" in repo.run("git", "pull", "-q").stderr
        forge.commit("a.txt", text.replace("statement 7", "edited again"))
        forge.git("push", "-q")
        assert repo.run("git", "pull", "-q").stderr == ""
        assert pointer("note-a") is None
        assert [line["state"] for line in repo.json("status")["lines"]] == ["probably landed"]
        assert "git mem adopt --branch a" in repo.mem("adopt")

    def test_a_merge_driver_cannot_make_unmerged_work_look_landed(self, pushed):
        repo, _ = pushed
        repo.git("config", "merge.ours.driver", "true")
        repo.commit(".gitattributes", "app.txt merge=ours\n")
        repo.set_line(30, "unrelated")
        assert pointer("note-a") is None
