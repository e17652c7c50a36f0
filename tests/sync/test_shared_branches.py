"""What goes of a branch that has not landed, and how it is taken back."""

import pytest

from git_mem.sync import rule
from tests.capture.agent import Agent, enrolled, flush, no_worker  # noqa: F401
from tests.sync.branching import NOTE, change_line, host, pull, push_branch  # noqa: F401
from tests.sync.team import sync_all

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("host")]


def test_a_plain_sync_sends_nothing_of_a_pushed_branch_and_says_so(hub, ana):
    push_branch(ana)
    for _ in range(2):
        said = ana.mem("sync", "--yes")
        assert "1 memory on gzip" in said and "git mem sync --branch" in said
        assert "Kept" not in said
    assert "gzip" not in hub.history()
    ana.sync(branch=True)
    assert "gzip" not in ana.mem("sync")


def test_it_needs_the_first_yes_and_a_dry_run_lists_what_would_go(hub, ana):
    push_branch(ana)
    assert NOTE in ana.mem("sync", "--branch", "--dry-run").partition("Would send")[2]
    assert "needs a yes" in ana.call("sync", "--branch", check=False).stderr
    assert "leave out --pull-only" in ana.refusal("sync", "--branch", "--pull-only")
    assert hub.writers() == []


def test_nothing_goes_of_a_branch_that_is_not_pushed(hub, ana):
    ana.branch("okapi")
    ana.git("switch", "-q", "okapi")
    assert "its branch is pushed to origin" in ana.mem("sync", "--yes", "--branch")
    assert hub.writers() == []


def test_work_that_is_ahead_of_the_remote_waits_with_its_notes(hub, ana):
    push_branch(ana)
    ana.commit("okapi.txt", message="Begin on the okapi")
    ana.note("The okapi is next")
    ana.write("gzip.py", "edited\n")
    ana.note("The walrus is uncommitted", files_modified=("gzip.py",))
    assert {each.reason for each in ana.sync(branch=True).staying} == {rule.BRANCH_UNPUSHED}
    assert NOTE in hub.history() and "okapi" not in hub.history()

    ana.git("push", "-q")
    ana.sync()
    assert "The okapi is next" not in hub.history()
    ana.sync(branch=True)
    assert "The okapi is next" in hub.history() and "walrus" not in hub.history()


def test_only_the_current_branch_goes_and_none_that_it_is_stacked_on(hub, ana):
    push_branch(ana)
    ana.git("switch", "-qc", "upper")
    ana.commit("upper.txt")
    ana.note("Upper")
    ana.git("push", "-qu", "origin", "upper")
    ana.sync(branch=True)
    assert "Upper" in hub.history() and NOTE not in hub.history()


def test_a_branch_that_is_only_begun_on_a_teammates_is_neither_sent_nor_landed(hub, host, ana, ben):  # noqa: F811
    push_branch(ben)
    ana.git("fetch", "-q")
    ana.git("switch", "-qc", "upper", "--no-track", "origin/gzip")
    ana.note("The okapi is next")
    ana.sync(branch=True)
    host.land("squash")
    pull(ana), ana.sync()
    assert "okapi" not in hub.history() and "The okapi is next" not in ana.sees()


def test_the_notes_of_the_empty_branch_that_it_was_made_from_go_with_it(hub, ana, ben):
    ana.git("switch", "-qc", "worktree-x")
    ana.note("Before any commit")
    ana.git("switch", "-qc", "fix")
    ana.commit("fix.txt")
    ana.git("push", "-qu", "origin", "fix")
    ana.sync(branch=True), ben.sync()
    ben.git("fetch", "-q")
    ben.git("switch", "-q", "fix")
    assert "Before any commit" in ben.sees()


def test_the_rule_and_the_gate_still_decide(hub, ana):
    push_branch(ana)
    ana.note("The okapi is local", local=True)
    ana.note("Staging takes Zq8xK2mVb7Lw9RtY4nHs6PdC")
    ana.commit("Hq3xK9mVb2Lw7RtY5nJs8PdC.txt", message="Add a file")
    ana.git("push", "-q")
    assert len(ana.sync(branch=True).held_back) == 2
    assert NOTE in hub.history()
    for word in ("okapi", "Zq8x", "Hq3x"):
        assert word not in hub.history()


def test_a_turn_goes_only_once_the_remote_has_its_commit(hub, ana, ben):
    push_branch(ana)
    agent = Agent(ana)
    agent.prompt("Is the okapi deal on?")
    agent.stop("The okapi deal is on, because the board has agreed to it.")
    flush(ana)
    agent = Agent(ana, "second")
    agent.prompt("Fix the blasted totals")
    ana.write("app.txt", "one\n")
    agent.edit("app.txt", "rounded_twice", "rounded_once")
    agent.run("git commit -qam 'Round totals once'")
    agent.stop("Totals were rounded twice, because the walrus helper rounded too.")
    flush(ana)
    ana.sync(branch=True)
    assert "walrus" not in hub.history()

    ana.git("push", "-q")
    ana.sync(branch=True), ben.sync()
    assert "walrus" in hub.history()
    for word in ("okapi", "blasted", "rounded_twice"):
        assert word not in hub.history()
    ben.git("fetch", "-q")
    ben.git("switch", "-q", "gzip")
    assert ben.sees().count("Round totals once") == 1


def test_the_setting_shares_what_this_user_pushed_and_not_what_they_review(hub, ana, ben):
    push_branch(ben, "theirs")
    ana.git("config", "mem.syncBranches", "true")
    ana.branch("unpushed")
    ana.branch("mine")
    ana.git("push", "-q", "origin", "mine:renamed")
    ana.git("fetch", "-q")
    ana.git("switch", "-q", "theirs")
    ana.note("Ben has got this wrong")
    assert [each.branch for each in ana.sync().left_behind] == ["theirs"]
    assert "note-mine" in hub.history()
    assert "unpushed" not in hub.history() and "wrong" not in hub.history()


def test_a_remote_with_the_code_gets_nothing_of_a_branch_that_went_elsewhere(hub, ana, tmp_path):
    for name in ("private", "memories"):
        hub.git("init", "-q", "--bare", tmp_path / name)
        ana.git("remote", "add", name, tmp_path / name)
    push_branch(ana, remote="private")
    for remote in ("origin", "memories"):
        assert [each.title for each in ana.sync(remote, branch=True).outgoing] == ["Begin"]
    ana.git("push", "-q", "origin", "gzip")
    assert ana.sync("memories", branch=True).sent.memories == 3


def test_an_adoption_by_hand_of_unmerged_work_stays_here(ana, ben):
    push_branch(ana)
    ana.sync(branch=True)
    ana.adopt("gzip")
    sync_all(ana, ben)
    assert NOTE not in ben.sees()


def test_forgetting_reaches_the_remote_and_teammates(hub, ana, ben):
    push_branch(ana)
    ana.sync(branch=True), ben.sync()
    ana.forget(NOTE)
    sync_all(ana, ben)
    assert NOTE not in hub.history() and "checkpoint" in hub.history()
    assert NOTE not in [memory.title for memory in ben.memories()]

    ana.forget("Allow padding"), ana.forget("Make line 3 say padded")
    ana.sync()
    assert "gzip" not in hub.history()


def test_an_edit_travels_with_a_plain_sync_and_a_rewrite_drops_the_earlier_text(hub, ana, ben):
    push_branch(ana)
    ana.sync(branch=True)
    ana.edit(NOTE, title="Padding is allowed")
    ana.sync(rewrite=True), ben.sync()
    assert NOTE not in hub.history()
    assert ben.memory("Padding is allowed").adoption is None


def test_a_rewrite_takes_off_a_branch_that_was_closed(hub, host, ana):  # noqa: F811
    push_branch(ana)
    ana.sync(branch=True)
    assert not ana.sync(rewrite=True).overshared
    host.close()
    assert len(ana.sync(rewrite=True).overshared) == 3
    assert NOTE not in hub.history() and "gzip" not in hub.history()


def test_a_rewrite_takes_off_a_commit_that_was_forced_away(hub, ana):
    push_branch(ana)
    ana.commit("okapi.txt", message="Add the okapi")
    ana.git("push", "-q")
    ana.sync(branch=True)
    ana.git("reset", "-q", "--hard", "HEAD~")
    ana.git("push", "-qf")
    ana.sync(rewrite=True)
    assert NOTE in hub.history() and "okapi" not in hub.history()


def test_sync_lists_the_pins_that_arrive_once(ana, ben):
    ana.mem("add", "Never install into the walrus venv", "--pin")
    assert "arrived" not in ana.mem("sync", "--yes")
    assert len(ben.json("sync", "--dry-run")["pins"]) == 1
    said = ben.mem("sync")
    assert "1 pin arrived" in said and "walrus" in said and "git mem pin ID" in said
    assert "walrus" not in ben.mem("sync")
