"""A teammate's unlanded memories are seen on their branch, and adopted when it lands."""

import json

import pytest

from git_mem.adoption import received_lines
from git_mem.model import Filters
from git_mem.view import View
from tests.sync.branching import (  # noqa: F401
    NOTE,
    change_line,
    host,
    pull,
    push_branch,
    share_and_vanish,
    trunk_only,
)
from tests.sync.team import Mate, sync_all

# ruff: noqa: F811
pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("host")]


def check_out(mate, *names):
    mate.git("fetch", "-q")
    mate.git("switch", "-q", *names)


def rebase_on_the_host(host):
    host.move_on()
    host.git("switch", "-qC", "gzip", "origin/gzip")
    host.git("rebase", "-q", "main")
    host.git("push", "-qf", "origin", "gzip")


def test_they_are_seen_on_that_branch_under_any_name_and_nowhere_else(ana, ben):
    share_and_vanish(ana)
    ben.sync()
    assert NOTE not in [m.title for m in ben.view().with_dead_ends().recent(Filters())]
    assert [line["standing"] for line in ben.json("status")["lines"]] == ["open"]
    check_out(ben, "-c", "review", "origin/gzip")
    assert ben.sees() == ["Allow padding", "Begin", "Make line 3 say padded", NOTE]
    change_line(ben, 3, "reviewed")
    assert NOTE in ben.sees()
    check_out(ben, "--detach", "origin/gzip")
    assert NOTE in ben.sees()
    check_out(ben, "--no-track", "-c", "gzip", "main")
    ben.commit("other.txt")
    assert NOTE not in ben.sees()


def test_they_are_seen_on_a_branch_that_had_gone_on_before_they_arrived(ana, ben):
    push_branch(ana)
    check_out(ben, "gzip")
    ben.view()
    change_line(ben, 3, "reviewed")
    ben.view()
    ana.sync(branch=True), ben.sync()
    assert ben.sees().count(NOTE) == ben.sees().count("Allow padding") == 1


@pytest.mark.parametrize("synced_first", [True, False])
def test_they_are_seen_on_a_branch_that_was_rebased_without_them(host, ana, ben, synced_first):
    share_and_vanish(ana)
    rebase_on_the_host(host)
    if synced_first:
        ben.sync()
    check_out(ben, "gzip")
    ben.view()
    if not synced_first:
        ben.sync()
    assert ben.sees().count(NOTE) == ben.sees().count("Allow padding") == 1


@pytest.mark.parametrize("synced_with", ["origin", "fork"])
def test_a_forks_request_brings_them_to_its_worktree(hub, host, ana, ben, tmp_path, synced_with):
    hub.git("clone", "-q", "--bare", hub.path, tmp_path / "fork.git")
    for mate in (ana, ben):
        mate.git("remote", "add", "fork", tmp_path / "fork.git")
    push_branch(ana, remote="fork")
    hub.git("fetch", "-q", tmp_path / "fork.git", "gzip:refs/pull/7/head")
    ana.sync(synced_with, branch=True)
    ben.sync(synced_with, pull_only=True)
    worktree = ben.mem("worktree", "add", "review", "--pr", "7").strip()
    assert NOTE in [memory.title for memory in View.open(worktree).recent(Filters())]
    assert NOTE not in ben.sees()

    host.git("fetch", "-q", "origin", "refs/pull/7/head:request")
    host.land("squash", source="request")
    pull(ben)
    assert NOTE in ben.sees()


@pytest.mark.parametrize("moved_on", [False, True])
@pytest.mark.parametrize("how", ["merge", "squash", "rebase"])
def test_a_clone_that_never_fetched_the_branch_adopts_them(hub, host, ana, how, moved_on):
    early, late = trunk_only(hub, "early"), trunk_only(hub, "late")
    share_and_vanish(ana)
    early.sync()
    if moved_on:
        host.move_on(5)
    host.land(how)
    host.move_on(25)
    pull(early), pull(late)
    assert "Adopted" in late.mem("sync", "--pull-only")
    fresh = trunk_only(hub, "fresh")
    fresh.sync(pull_only=True)
    for mate in (early, late, fresh):
        assert mate.sees().count(NOTE) == mate.sees().count("Allow padding") == 1


@pytest.mark.parametrize("fetches", [True, False])
def test_a_closed_branch_is_not_adopted_when_another_takes_its_name(hub, host, ana, ben, fetches):
    mate = ben if fetches else trunk_only(hub)
    share_and_vanish(ana)
    pull(mate), mate.sync()
    host.close()
    host.move_on()
    host.git("switch", "-qc", "gzip")
    change_line(host, 9, "padded")
    host.commit("gzip.py", "pad\n", "Allow padding")
    host.git("push", "-q", "origin", "gzip")
    if fetches:
        check_out(mate, "gzip")
        assert NOTE not in mate.sees()
    host.land("squash")
    pull(mate), mate.sync()
    assert NOTE not in mate.sees()
    assert "abandoned" not in mate.mem("status")


def test_a_merge_without_the_last_commit_adopts_only_the_earlier_ones(hub, host, ana):
    cy = trunk_only(hub)
    push_branch(ana)
    ana.git("rm", "-q", "gzip.py")
    ana.git("commit", "-qm", "Take the file out again")
    ana.note("The file was a mistake")
    ana.git("push", "-q")
    ana.sync(branch=True), cy.sync()
    host.land("squash", source="origin/gzip~")
    pull(cy)
    assert NOTE in cy.sees() and "The file was a mistake" not in cy.sees()


def test_they_follow_a_forced_push_and_a_commit_that_it_dropped_stays_out(hub, host, ana):
    cy = trunk_only(hub)
    push_branch(ana)
    ana.commit("okapi.txt", message="Add the okapi")
    ana.git("push", "-q")
    ana.sync(branch=True), cy.sync()
    ana.git("reset", "-q", "--hard", "HEAD~")
    ana.write("gzip.py", "another way\n")
    ana.git("commit", "-qa", "--amend", "--no-edit")
    ana.git("push", "-qf")
    sync_all(ana, cy)
    host.land("squash")
    pull(cy)
    assert cy.sees() == ["A title only", "Allow padding", "Begin", "Make line 3 say padded", NOTE]


def test_a_branch_that_is_renamed_stays_open_and_lands(hub, host, ana, ben):
    share_and_vanish(ana)
    ben.sync()
    hub.git("branch", "-m", "gzip", "zip")
    pull(ben), ben.sync()
    assert "open  zip  3 memories" in ben.mem("status")
    host.land("squash", "zip")
    pull(ben)
    assert NOTE in ben.sees()


def test_the_lower_branch_of_a_stack_lands_without_the_upper(hub, host, ana):
    cy = trunk_only(hub)
    push_branch(ana)
    ana.sync(branch=True)
    ana.git("switch", "-qc", "upper")
    ana.note("Upper")
    ana.commit("upper.txt")
    ana.git("push", "-qu", "origin", "upper")
    ana.sync(branch=True), cy.sync()
    host.land("squash")
    pull(cy)
    assert NOTE in cy.sees() and "Upper" not in cy.sees()
    host.land("squash", "upper")
    pull(cy)
    assert "Upper" in cy.sees()


@pytest.mark.parametrize("how", ["merge", "squash"])
def test_a_shallow_clone_adopts_them_once_it_has_the_landing(hub, host, ana, how):
    share_and_vanish(ana)
    host.land(how)
    host.move_on()
    cy = Mate.join(hub, "cy", "--depth=1")
    cy.sync(pull_only=True)
    cy.git("fetch", "-q", "--unshallow")
    assert NOTE in cy.sees()


def test_a_branch_with_a_file_that_cannot_be_named_lands_only_as_a_whole(hub, host, ana, ben):
    cy = trunk_only(hub)
    pull(ana)
    ana.git("switch", "-qc", "gzip")
    ana.commit("Hq3xK9mVb2Lw7RtY5nJs8PdC.txt", message="Add a file")
    change_line(ana, 3, "padded")
    ana.note(NOTE)
    ana.git("push", "-qu", "origin", "gzip")
    ana.sync(branch=True), cy.sync()
    host.catch_up()
    change_line(host, 3, "padded")
    host.git("push", "-q")
    pull(cy), pull(ben), ben.sync()
    assert NOTE not in cy.sees() + ben.sees()
    host.land("squash")
    pull(ben), sync_all(ben, cy)
    assert NOTE in cy.sees()


def test_a_branch_that_went_on_without_its_author_is_followed(host, ana, ben):
    share_and_vanish(ana)
    ben.sync()
    host.catch_up()
    host.git("switch", "-q", "gzip")
    host.commit("gzip.py", "rewritten\n")
    host.git("push", "-q")
    pull(ben), ben.view()
    host.land("squash")
    pull(ben)
    assert NOTE in ben.sees()


@pytest.mark.parametrize("first", ["ana", "ben"])
def test_a_second_senders_memories_land_with_the_firsts(hub, host, ana, ben, first):
    cy = trunk_only(hub)
    push_branch(ana)
    check_out(ben, "-c", "mine", "origin/gzip")
    ben.commit("gzip.py", "rewritten\n", "Pad another way")
    ben.note("Zeroes only")
    ben.git("push", "-q", "origin", "mine:gzip")
    ana.git("fetch", "-q")
    for mate in (ana, ben) if first == "ana" else (ben, ana):
        mate.sync(branch=True), cy.sync()
    ana.git("pull", "-q"), ana.sync()
    assert "Zeroes only" in ana.sees()
    host.land("squash")
    pull(cy)
    assert cy.sees().count(NOTE) == cy.sees().count("Zeroes only") == 1
    assert cy.sees().count("Allow padding") == 1


def test_a_reviewer_with_no_commit_can_share_a_note(hub, host, ana, ben):
    push_branch(ana)
    check_out(ben, "--detach", "origin/gzip")
    ben.note("Zeroes only")
    ben.sync(branch=True), ana.sync()
    assert "Zeroes only" in ana.sees()
    host.land("squash")
    pull(ana)
    assert "Zeroes only" in ana.sees()


@pytest.mark.parametrize("how", ["merge", "squash", "rebase"])
def test_nothing_is_doubled_once_the_author_sends_the_adoption(hub, host, ana, ben, how):
    push_branch(ana)
    ana.sync(branch=True), ben.sync()
    host.move_on()
    host.land(how)
    pull(ana), pull(ben)
    sync_all(ben, ana, ben, ana)
    fresh = trunk_only(hub)
    fresh.sync()
    for mate in (ana, ben, fresh):
        assert len(mate.sees()) == len(set(mate.sees())) and NOTE in mate.sees()
        assert not (mate.sync().sent or mate.sync().received)
    assert hub.history().count(NOTE) == 1


def test_a_revert_withdraws_them_even_if_whoever_saw_the_merge_is_gone(hub, host, ana, ben):
    early = trunk_only(hub, "early")
    share_and_vanish(ana)
    host.land("squash")
    pull(ben), ben.sync(), early.sync()
    assert NOTE in early.sees()
    host.revert()
    pull(early), pull(ben)
    fresh = trunk_only(hub, "fresh")
    fresh.sync(pull_only=True)
    for mate in (early, ben, fresh):
        assert NOTE not in mate.sees()


def test_an_undo_holds_for_a_clone_that_comes_later(hub, host, ana, ben):
    share_and_vanish(ana)
    host.land("squash")
    pull(ben), ben.sync()
    ben.adopt("gzip", undo=True)
    ben.sync()
    fresh = trunk_only(hub)
    sync_all(fresh, ben)
    assert NOTE not in fresh.sees() + ben.sees()


def test_what_they_supersede_is_hidden_on_the_branch_and_then_everywhere(host, ana, ben):
    ana.note("Padding is an error")
    push_branch(ana)
    ana.note("Only zeroes are legal", supersedes=["Padding is an error", NOTE])
    ana.sync(branch=True), ben.sync()
    assert "Padding is an error" in ben.sees()
    check_out(ben, "gzip")
    assert {"Padding is an error", NOTE}.isdisjoint(ben.sees())
    host.land("squash")
    pull(ben)
    assert {"Padding is an error", NOTE}.isdisjoint(ben.sees())
    assert "Only zeroes are legal" in ben.sees()


def test_a_shallow_clone_that_lacks_the_fork_keeps_working(hub, host, ana):
    share_and_vanish(ana)
    host.move_on()
    cy = Mate.join(hub, "cy", "--depth=1", "--no-single-branch")
    cy.sync()
    host.move_on(3)
    pull(cy)
    assert NOTE not in cy.sees()
    cy.mem("status")
    cy.git("switch", "-q", "gzip")
    assert NOTE in cy.sees()


def test_a_sync_that_is_killed_is_finished_by_the_next(hub, host, ana, monkeypatch):
    share_and_vanish(ana)
    host.land("squash")
    cy = trunk_only(hub)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(received_lines, "take_up", lambda *_: 1 / 0)
        cy.sync()
    cy.sync()
    assert cy.sees().count(NOTE) == 1


@pytest.mark.parametrize(
    "damage",
    [
        {"tip": "--output=x"},
        {"base": "main"},
        {"seq": 0},
        {"holds": ["HEAD"]},
        {"changes": [{"path": "../x", "before": "", "after": "100644 " + "a" * 40}]},
        {"changes": [{"path": "x", "before": "", "after": ""}]},
    ],
)
def test_a_damaged_checkpoint_is_skipped(hub, ana, ben, damage):
    push_branch(ana)
    ana.sync(branch=True)
    sound = json.loads(hub.git("show", f"{ana.ref}:00000001.jsonl").splitlines()[-1])
    hub.publish(sound | damage)
    assert [each.ref for each in ben.sync().skipped] == ["refs/git-mem/v1/other"]
