"""Each commit is one memory, through amends, rebases and resets."""

import time

import pytest

from git_mem.adoption.commit_drafts import type_of
from tests.sandbox import Repo, sql

pytestmark = pytest.mark.usefixtures("replayed_hooks")


@pytest.mark.parametrize(
    ("subject", "kind"),
    [
        ("Fix a deadlock in the pool", "bugfix"),
        ("fix(auth)!: expire sessions", "bugfix"),
        ("pool: fixed the leak", "bugfix"),
        ("[SHOP-12] Prevent double charges", "bugfix"),
        ("Work around a crash on Windows", "bugfix"),
        ("feat: dark mode", "feature"),
        ("Added a test for the crash", "feature"),
        ("Rename Cart to Basket", "refactor"),
        ("Switch to Postgres", "decision"),
        ("docs: fix a typo", "change"),
        ('Revert "Fix the bug"', "change"),
        ("Bump the fixtures", "change"),
    ],
)
def test_a_commit_is_typed_from_its_message(subject, kind):
    assert type_of(subject) == kind


def test_history_is_read_once_and_a_range_can_be_named(tmp_path):
    repo = Repo.create(tmp_path / "shop")
    repo.commit(
        "a.py", message="Fix the pool\n\nIt leaked.\n\nSigned-off-by: Dev <dev@example.com>"
    )
    repo.commit("b.py")
    repo.init()
    assert repo.json("import", "--from", "git", "HEAD~2..HEAD~")["imported"] == 1
    (memory,) = repo.json("log")
    assert (memory["type"], memory["narrative"]) == ("bugfix", "It leaked.")
    assert (memory["files_modified"], memory["author"]) == (["a.py"], "Dev")
    assert repo.json("import", "--from", "git")["imported"] == 2
    assert repo.json("import", "--from", "git")["imported"] == 0
    assert "nonesuch" in repo.refusal("import", "--from", "git", "nonesuch..HEAD")


@pytest.mark.parametrize("branch", ["main", "a"])
def test_an_amended_commit_keeps_its_memory(repo, branch):
    repo.git("checkout", "-qB", branch)
    repo.commit("a.txt", message="First wording")
    (before,) = repo.json("log")
    repo.git("commit", "-q", "--amend", "-m", "Second wording")
    repo.write("b.txt", "forgotten\n")
    repo.git("add", "b.txt")
    repo.git("commit", "-q", "--amend", "--no-edit")
    (after,) = repo.json("log")
    assert (after["id"], after["title"]) == (before["id"], "Second wording")
    assert after["commit"] == repo.git("rev-parse", "HEAD")
    assert after["files_modified"] == ["a.txt", "b.txt"]


def test_a_rebase_makes_no_duplicates(repo):
    tree = repo.feature("a")
    repo.commit("x.txt")
    tree.git("rebase", "-q", "main")
    repo.git("merge", "-q", "a")
    assert sql("SELECT count(*) FROM observations") == [(4,)]


def test_identical_commits_in_one_second_are_two_memories(repo):
    for _ in range(2):
        repo.git("commit", "-q", "--allow-empty", "-m", "Again", "--date", "2026-01-01T00:00:00Z")
    assert repo.titles() == ["Again", "Again"]


@pytest.mark.parametrize("branch", ["main", "a"])
def test_a_dropped_commit_is_hidden_until_it_comes_back(repo, branch):
    repo.git("checkout", "-qB", branch)
    repo.commit("kept.txt")
    tip = repo.commit("dropped.txt")
    repo.git("reset", "-q", "--hard", "HEAD~")
    assert repo.titles("--all") == ["Edit kept.txt"]
    repo.git("reset", "-q", "--hard", tip)
    assert repo.titles() == ["Edit dropped.txt", "Edit kept.txt"]


def test_a_commit_moved_from_the_trunk_to_a_branch_goes_with_it(repo):
    repo.commit("a.txt", message="Meant for a branch")
    repo.git("branch", "a")
    repo.git("reset", "-q", "--hard", "HEAD~")
    assert repo.titles() == []
    repo.squash("a")
    assert "Meant for a branch" in repo.titles()


def test_a_picked_commit_is_shown_once_and_adopts_nothing_else(repo):
    tree = repo.worktree("a")
    tree.commit("one.txt")
    picked = tree.commit("two.txt", message="Picked")
    tree.add("note-a")
    repo.git("cherry-pick", picked)
    assert repo.titles() == ["Picked"]
    repo.git("merge", "-q", "a")
    assert sorted(repo.titles("--all")) == ["Edit one.txt", "Picked", "note-a"]


def test_a_forgotten_commit_is_not_mined_again_even_rebased(repo):
    tree = repo.worktree("a")
    tree.commit("a.txt", message="The quokka incident")
    tree.mem("forget", "--yes", tree.json("log")[0]["id"])
    repo.commit("x.txt")
    tree.git("rebase", "-q", "main")
    repo.git("merge", "-q", "a")
    repo.mem("import", "--from", "git")
    assert "The quokka incident" not in repo.titles("--all")
    files = [file for file in (repo.path.parent / "store").rglob("*") if file.is_file()]
    assert not [file for file in files if b"quokka" in file.read_bytes()]


def test_redone_and_fixed_up_commits_land_as_one_memory(repo):
    tree = repo.worktree("a")
    tree.commit("a.txt", message="First try")
    tree.commit("a.txt", message="fixup! First try")
    tree.git("rebase", "-qi", "--autosquash", "main")
    tree.git("commit", "-q", "--amend", "--date=2020-01-01T00:00", "-m", "Second try")
    repo.git("merge", "-q", "a")
    assert repo.titles() == ["Second try"]


def test_a_commit_amended_in_both_message_and_content_lands_as_one_memory(repo):
    tree = repo.worktree("a")
    tree.commit("a.txt", message="First wording")
    tree.git("add", tree.write("b.txt", "more\n"))
    tree.git("commit", "-q", "--amend", "-m", "Second wording")
    repo.squash("a")
    assert repo.titles() == ["A title only", "Second wording"]


@pytest.mark.parametrize("order", ["trunk, then fork", "fork, then trunk", "branch, then trunk"])
def test_commits_with_one_title_and_second_are_told_apart_by_their_changes(
    repo, monkeypatch, order
):
    monkeypatch.setenv("GIT_AUTHOR_DATE", f"{int(time.time())} +0000")
    text = (repo.path / "app.txt").read_text()
    trunks = text.replace("\n5\n", "\n5\nretry\n")
    if order == "trunk, then fork":
        text = trunks
        repo.commit("app.txt", trunks, "Update")
    tree = repo.worktree("a")
    if order == "fork, then trunk":
        repo.commit("app.txt", trunks, "Update")
    tree.commit("app.txt", text.replace("\n30\n", "\n30\nretry\n"), "Update")
    tree.add("note")
    if order == "branch, then trunk":
        repo.commit("app.txt", trunks, "Update")
    assert repo.titles() == ["Update"]
    repo.squash("a")
    assert sorted(repo.titles()) == ["A title only", "Update", "Update", "note"]
