"""A memory goes where the work that it is about goes."""

import os
import time
from contextlib import closing
from pathlib import Path

import pytest

from git_mem.adoption import placement
from git_mem.model import Draft
from git_mem.workspace import Workspace
from tests.adoption.test_long_lived import standing, switch
from tests.sandbox import UNHOOKED, Repo, pointer, sql

JJ = Path(__file__).parents[2] / ".tools/jj/bin"


@pytest.mark.parametrize("options", [("-f", "risky.txt"), ()])
def test_a_note_about_uncommitted_work_lands_only_with_its_commit(repo, options):
    tree = repo.worktree("a")
    tree.commit("tidy.txt")
    tree.write("risky.txt", "draft\n")
    tree.add("note", *options)
    tree.git("add", tree.write("other.txt", "other\n"))
    tree.git("commit", "-qm", "Something else")
    tree.commit("risky.txt")
    repo.git("merge", "-q", "a~")
    assert pointer("note") is None
    repo.git("merge", "-q", "a")
    assert pointer("note") == "shop"


@pytest.mark.parametrize("move", ["commit", "rebase", "pull"])
def test_a_note_does_not_land_while_its_edits_are_still_uncommitted(hosted, move):
    repo, forge = hosted
    tree = repo.worktree("a")
    tree.commit("tidy.txt")
    tree.git("push", "-qu", "origin", "a")
    tree.write("app.txt", "draft\n" + (tree.path / "app.txt").read_text())
    tree.add("note", "-f", "app.txt")
    if move == "commit":
        tree.git("commit", "-qm", "Tidy more", tree.write("tidy.txt", "more\n"))
    elif move == "rebase":
        repo.commit("other.txt")
        tree.git("rebase", "-q", "--autostash", "main")
    else:
        forge.git("pull", "-q", "origin", "a")
        forge.set_line(30, "reviewed")
        forge.git("push", "-q", "origin", "HEAD:a")
        tree.git("pull", "-q", "--autostash")
    repo.git("merge", "-q", "a")
    assert pointer("note") is None
    tree.commit("app.txt")
    repo.git("merge", "-q", "a")
    assert pointer("note") == "shop"


def test_a_note_lands_with_edits_that_were_committed_and_pushed_without_hooks(hosted):
    repo, _ = hosted
    tree = repo.worktree("a")
    tree.commit("tidy.txt")
    tree.write("app.txt", "draft\n")
    tree.add("note", "-f", "app.txt")
    tree.git(*UNHOOKED, "commit", "-qam", "Draft")
    tree.git("push", "-q", "origin", "a")
    repo.git("merge", "-q", "a")
    assert pointer("note") == "shop"


def test_a_stray_file_does_not_hold_a_note_back(repo):
    tree = repo.worktree("a")
    tree.commit("a.txt")
    tree.write("scratch.log", "noise\n")
    tree.add("note")
    repo.git("merge", "-q", "a")
    assert pointer("note") == "shop"


def test_an_old_edit_that_commits_leave_out_does_not_hold_a_note_back(repo):
    tree = repo.worktree("a")
    tree.commit("a.txt")
    last_week = time.time() - 7 * 24 * 3600
    os.utime(tree.write("app.txt", "my own settings\n"), (last_week, last_week))
    tree.add("note")
    repo.git("merge", "-q", "a")
    assert pointer("note") == "shop"


def test_a_worktree_that_was_never_checked_out_has_no_edits_to_wait_for(repo):
    tree = repo.worktree("a")
    tree.commit("a.txt")
    repo.git("worktree", "remove", tree.path)
    repo.git("worktree", "add", "-q", "--no-checkout", tree.path, "a")
    tree.add("note")
    repo.git("merge", "-q", "a")
    assert pointer("note") == "shop"


def test_a_note_about_edits_on_the_trunk_goes_with_the_branch_that_commits_them(repo):
    repo.write("a.txt", "draft\n")
    repo.add("note", "-f", "a.txt")
    repo.add("general")
    switch(repo, "-c", "a")
    repo.commit("a.txt", message="Finish")
    switch(repo, "main")
    assert repo.titles() == ["general"]
    repo.git("merge", "-q", "a")
    assert "note" in repo.titles()


@pytest.mark.parametrize("update", [["fetch"], ["pull", "--autostash"]])
def test_a_teammates_commit_to_the_same_file_does_not_keep_a_note_on_the_trunk(hosted, update):
    repo, forge = hosted
    repo.write("app.txt", "draft\n" + (repo.path / "app.txt").read_text())
    repo.add("note", "-f", "app.txt")
    forge.set_line(30, "theirs")
    forge.git("push", "-q")
    repo.git(*update, "-q")
    switch(repo, "-c", "a")
    repo.commit("a.txt")
    switch(repo, "main")
    assert "note" not in repo.titles()


@pytest.mark.parametrize("filed_late", [False, True])
def test_a_turn_on_the_trunk_goes_with_the_branch_that_commits_its_edits(repo, filed_late):
    head = repo.git("rev-parse", "HEAD")
    moment = placement.Moment("main", head, time.time() - 1, edited=("a.txt",))
    repo.write("a.txt", "draft\n")
    switch(repo, "-c", "a")
    if filed_late:
        repo.commit("a.txt")
    with closing(Workspace.open(str(repo.path))) as workspace:
        ref = placement.record(workspace, Draft(title="turn"), moment)
        placement.follow_edits(workspace, [ref], moment)
    if not filed_late:
        repo.commit("a.txt")
    switch(repo, "main")
    assert "turn" not in repo.titles()
    repo.git(*UNHOOKED, "merge", "-q", "a")
    assert "turn" in repo.titles()


@pytest.mark.parametrize("ending", ["committed", "discarded"])
def test_a_note_stays_on_the_trunk_if_its_edits_ended_there(repo, ending):
    repo.write("app.txt", "draft\n")
    repo.add("note", "-f", "app.txt")
    if ending == "committed":
        repo.commit("app.txt", "draft\n")
    else:
        repo.git(*UNHOOKED, "restore", "app.txt")
    switch(repo, "-c", "a")
    repo.commit("app.txt")
    switch(repo, "main")
    assert "note" in repo.titles()


def test_a_branchs_note_is_adopted_when_its_edits_are_committed_on_the_trunk(repo):
    switch(repo, "-c", "a")
    repo.write("app.txt", "draft\n")
    repo.add("note", "-f", "app.txt")
    switch(repo, "main")
    repo.commit("app.txt", "draft\n")
    repo.git("branch", "-qd", "a")
    assert "note" in repo.titles()


def test_an_old_stash_does_not_tie_a_note_to_later_work_on_its_file(repo):
    repo.write("README", "set aside\n")
    repo.git("stash", "-q", env={"GIT_COMMITTER_DATE": "2020-01-01T00:00:00Z"})
    repo.write("app.txt", "draft\n")
    repo.add("note", "-f", "app.txt")
    repo.git(*UNHOOKED, "restore", "app.txt")
    switch(repo, "-c", "a")
    repo.commit("app.txt")
    switch(repo, "main")
    assert "note" in repo.titles()


def test_a_note_about_stashed_edits_does_not_land_with_a_hotfix_to_the_same_file(repo):
    switch(repo, "-c", "a")
    repo.write("app.txt", "draft\n" + (repo.path / "app.txt").read_text())
    repo.add("note", "-f", "app.txt")
    repo.git("stash", "-q")
    switch(repo, "-c", "hotfix", "main")
    repo.set_line(30, "fixed")
    switch(repo, "main")
    repo.git("merge", "-q", "hotfix")
    assert pointer("note") is None
    switch(repo, "-c", "b")
    repo.git("stash", "pop", "-q")
    repo.commit("b.txt")
    switch(repo, "main")
    repo.git("merge", "-q", "b")
    assert pointer("note") == "shop"


def test_notes_of_a_branch_without_commits_go_with_the_branch_made_from_it(repo):
    switch(repo, "-c", "research")
    repo.add("findings")
    switch(repo, "-c", "build")
    assert "findings" in repo.titles()
    repo.commit("a.txt")
    switch(repo, "research")
    repo.add("afterthought")
    switch(repo, "-c", "unrelated", "main")
    repo.commit("b.txt")
    switch(repo, "main")
    repo.git("branch", "-qD", "research")
    repo.git("merge", "-q", "unrelated")
    assert pointer("findings") is None
    assert standing(repo, "research") == "open"
    repo.squash("build")
    assert (pointer("findings"), pointer("afterthought")) == ("shop", None)


@pytest.mark.parametrize("is_main_checked_out", [False, True])
def test_such_notes_go_with_a_new_worktree_if_its_origin_is_certain(repo, is_main_checked_out):
    switch(repo, "-c", "research")
    repo.add("findings")
    if is_main_checked_out:
        repo.git(*UNHOOKED, "worktree", "add", "-q", "../other", "main")
    assert ("findings" in repo.worktree("build").titles()) != is_main_checked_out


def test_such_notes_still_follow_after_an_export_and_import(repo, monkeypatch):
    switch(repo, "-c", "research")
    repo.add("findings")
    switch(repo, "-c", "build")
    repo.commit("a.txt")
    switch(repo, "main")
    exported = repo.mem("export", "--all-projects")
    monkeypatch.setenv("GIT_MEM_HOME", str(repo.path.parent / "second"))
    Repo(repo.path.parent).mem("import", "-", stdin=exported)
    assert sql("SELECT written_after FROM checkpoints") == [(repo.git("rev-parse", "main"),)]
    repo.git("merge", "-q", "build")
    assert pointer("findings") == "shop"


@pytest.mark.full
@pytest.mark.parametrize("head", ["main", "--detach"])
@pytest.mark.parametrize("style", ["while editing", "after committing"])
def test_only_the_jj_change_that_lands_is_adopted(repo, monkeypatch, style, head):
    monkeypatch.setenv("PATH", f"{JJ}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("JJ_USER", "Dev")
    monkeypatch.setenv("JJ_EMAIL", "dev@example.com")
    switch(repo, head)
    repo.run("jj", "git", "init", "--colocate")
    for name in ("dropped", "kept", "open"):
        repo.run("jj", "new", "main", "-m", f"Try {name}")
        repo.write("a.txt", f"{name}\n")
        repo.run("jj", "bookmark", "create", name, "-r", "@")
        if style == "after committing":
            repo.run("jj", "new")
        repo.add(name)
        repo.write("a.txt", f"{name}\n" * (2 if style == "while editing" else 1))
    repo.run("jj", "new", "kept")
    repo.mem("status")
    repo.run("jj", "bookmark", "set", "main", "-r", "kept")
    repo.mem("adopt")
    assert [pointer(name) for name in ("dropped", "kept", "open")] == [None, "shop", None]
