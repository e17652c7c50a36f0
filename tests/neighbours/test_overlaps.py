import os
import time
from pathlib import Path

import pytest

from git_mem import background, worker
from git_mem.api.hooks import tidings
from git_mem.config import store_home
from git_mem.git import spawn
from git_mem.neighbours import splices, versions
from tests.capture.agent import flush, on_disk
from tests.recall.conftest import Listener
from tests.sandbox import UNHOOKED

pytestmark = pytest.mark.slow


def edit_line(agent, old, new):
    return agent.replace(f"\n{old}\n", f"\n{new}\n")


def overlaps(repo):
    return [(each["path"], each["branches"]) for each in repo.json("status")["overlaps"]]


@pytest.fixture
def rename(agent_on):
    """An agent that has changed line 5, and committed that."""
    agent = agent_on("rename-total")
    agent.prompt("Rename the total field")
    edit_line(agent, 5, "amount")
    agent.repo.commit("notes.txt", message="Call the total amount")
    agent.stop("The total field is now called amount.")
    flush(agent.repo)
    return agent


def test_an_edit_of_a_branchs_lines_is_told_once_with_what_that_work_is_for(rename, agent_on):
    rename.repo.add("Amounts stay floats", "-t", "decision", "-f", "app.txt")
    cents = agent_on("cents")
    told = edit_line(cents, 5, "cents")
    assert "rename-total also changes line 5 (committed" in told
    assert "Rename the total field" in told
    assert "Call the total amount" in told
    assert "floats" not in told
    assert edit_line(cents, "cents", "pennies") == ""


def test_a_search_that_runs_out_of_time_goes_on_at_the_next_event(rename, agent_on, monkeypatch):
    cents = agent_on("cents")
    with monkeypatch.context() as hurried:
        hurried.setattr(tidings, "_SHARE_FOR_OVERLAPS", 0)
        hurried.setattr(versions, "_PAIRS_AT_ONCE", 1)
        assert edit_line(cents, 5, "cents") == ""
    assert "rename-total also changes line 5" in cents.read("app.txt")
    assert edit_line(cents, 30, "far") == ""


def test_the_worker_reads_what_many_branches_do_to_a_file(shop, agent_on, monkeypatch):
    monkeypatch.setattr("git_mem.neighbours.overlaps._MANY_BRANCHES", 2)
    for number in (5, 15):
        other = shop.worktree(f"line-{number}")
        other.set_line(number, "theirs")
        shop.git("worktree", "remove", other.path)
    background.ask(store_home(), str(shop.path))
    monkeypatch.delattr(os, "nice", raising=False)
    worker.main()
    compared = []
    between = splices.between
    monkeypatch.setattr(splices, "between", lambda *two: compared.extend(two) or between(*two))
    assert "line-5 also changes" in edit_line(agent_on("cents"), 5, "cents")
    assert compared and b"theirs" not in b"".join(compared)


def test_an_edit_far_from_them_raises_nothing_even_after_a_near_one(rename, agent_on):
    cents = agent_on("cents")
    assert edit_line(cents, 30, "cents") == ""
    assert overlaps(cents.repo) == []
    assert "rename-total" in edit_line(cents, 6, "next to it")
    assert "rename-total" not in edit_line(Listener(cents.repo, "another"), 20, "far")


def test_an_uncommitted_edit_in_a_running_turn_is_told_with_its_task(agent_on):
    first, second = agent_on("first"), agent_on("second")
    first.prompt("Validate the postcode")
    edit_line(first, 5, "postcode")
    told = edit_line(second, 5, "zip")
    assert f"first also changes line 5 (not committed; edited in {first.repo.path}" in told
    assert "Validate the postcode" in told
    assert "second also" in edit_line(first, "postcode", "post code")


def test_a_persons_edit_on_the_trunk_counts(shop, agent_on):
    shop.write("app.txt", "".join(f"{n}\n" for n in range(1, 40)))
    assert "main also changes line 40" in edit_line(agent_on("tail"), 40, "end")


def test_an_edit_made_by_a_command_counts(rename, agent_on):
    assert "rename-total" in agent_on("cents").run("sed -i.old 's/^5$/cents/' app.txt")


def test_a_spent_budget_does_not_silence_it_but_turning_edits_off_does(shop, rename, agent_on):
    shop.git("config", "mem.recallTokens", "1")
    assert "rename-total" in edit_line(agent_on("cents"), 5, "cents")
    shop.git("config", "mem.recall", "prompt,read")
    assert edit_line(agent_on("quiet"), 5, "quiet") == ""


def test_lines_are_matched_though_the_trunk_has_moved_them(shop, rename, agent_on):
    shop.commit("app.txt", "new\n" * 10 + (shop.path / "app.txt").read_text())
    assert "rename-total also changes line 15" in edit_line(agent_on("cents"), 5, "cents")


def test_a_deleted_file_and_two_new_files_of_one_name_overlap(agent_on):
    other, agent = agent_on("other"), agent_on("agent")
    other.repo.git("rm", "-q", "app.txt")
    other.repo.commit("new.txt", "theirs\n")
    assert "other deletes or moves this file" in edit_line(agent, 20, "twenty")
    file = agent.repo.write("new.txt", "ours\n")
    assert "other also changes" in agent.tool("Write", file_path=str(file), content="ours\n")


@pytest.mark.parametrize("how", ["--no-ff", "--squash"])
def test_merged_work_raises_nothing(shop, rename, agent_on, how):
    before = agent_on("before")
    shop.git("merge", "-q", "--no-commit", how, "rename-total")
    shop.git("commit", "-qm", "Take it")
    assert "also changes" not in edit_line(before, 5, "cents")
    before.repo.git("checkout", "app.txt")
    assert "also changes" not in edit_line(agent_on("after"), "amount", "cents")
    assert overlaps(shop) == []


def test_a_branch_that_goes_on_after_its_squash_has_only_its_new_lines(shop, rename, agent_on):
    early = agent_on("early")
    shop.squash("rename-total")
    rename.repo.set_line(30, "later")
    assert "also changes" not in edit_line(early, 5, "cents")
    assert "rename-total also changes line 30" in edit_line(early, 30, "thirty")


def test_a_stack_does_not_overlap_with_itself(shop, rename, agent_on):
    child = agent_on("child", rename.repo)
    assert "also changes" not in edit_line(child, "amount", "sum")
    assert overlaps(shop) == []
    child.repo.commit("child.txt")
    assert "also changes" not in edit_line(child, "sum", "grand total")
    child.repo.commit("child.txt")
    assert overlaps(shop) == []


def test_nor_does_one_whose_fork_no_hook_saw(shop):
    parent = shop.worktree("parent")
    for old in (5, 30):
        text = (parent.path / "app.txt").read_text()
        parent.write("app.txt", text.replace(f"\n{old}\n", f"\nparent {old}\n"))
        parent.git(*UNHOOKED, "commit", "-qam", f"Change line {old}")
    shop.git(*UNHOOKED, "switch", "-qc", "child", "parent~")
    shop.set_line(5, "child")
    child = Listener(shop)
    assert "also changes" not in edit_line(child, "child", "again")
    assert overlaps(shop) == []
    assert "parent also changes line 30" in edit_line(child, 30, "thirty")


def test_a_branch_is_not_blamed_for_the_lines_of_its_parent(rename, agent_on):
    agent_on("child", rename.repo).repo.set_line(30, "thirty")
    assert "child" not in edit_line(rename, "amount", "sum")
    told = edit_line(agent_on("cents"), 5, "cents")
    assert "rename-total" in told
    assert "child" not in told


def test_what_a_parent_has_changed_since_the_fork_is_an_overlap(rename, agent_on):
    child = agent_on("child", rename.repo)
    child.repo.commit("child.txt")
    rename.repo.set_line(30, "later")
    assert "rename-total also changes line 30" in edit_line(child, 30, "thirty")


def test_stale_branches_and_worktrees_raise_nothing(shop, agent_on, monkeypatch):
    long_ago = time.time() - 40 * 86_400
    branch, worktree = shop.worktree("old"), shop.worktree("forgotten")
    with monkeypatch.context() as patch:
        patch.setenv("GIT_COMMITTER_DATE", f"{long_ago:.0f} +0000")
        branch.set_line(5, "old")
    os.utime(worktree.write("app.txt", "all new\n"), (long_ago, long_ago))
    assert edit_line(agent_on("cents"), 5, "cents") == ""
    assert overlaps(shop) == []


def test_a_deleted_branch_and_a_sparse_worktree_raise_nothing(shop, rename, agent_on):
    shop.git("worktree", "remove", rename.repo.path)
    shop.git("branch", "-D", "rename-total")
    shop.worktree("sparse").git("sparse-checkout", "set", "--no-cone", "/README")
    assert "Other open work" not in edit_line(agent_on("cents"), 5, "cents")


def test_git_is_not_started_for_each_branch(shop, agent_on, monkeypatch):
    def gits_at_an_edit(name):
        agent, started, run = agent_on(name), [], spawn.run
        with monkeypatch.context() as patch:
            patch.setattr(spawn, "run", lambda *given: started.append(given) or run(*given))
            assert "also changes" not in edit_line(agent, 35, name)
        agent.repo.git("checkout", "app.txt")
        return len(started)

    shop.worktree("first").set_line(1, "first")
    with_one = gits_at_an_edit("one")
    for number in range(2, 8):
        shop.worktree(f"more-{number}").set_line(number, "more")
    assert gits_at_an_edit("seven") == with_one


def test_many_neighbours_are_told_in_a_few_rows(shop, agent_on):
    for number in range(5):
        shop.worktree(f"rival-{number}").set_line(5, f"rival {number}")
    told = edit_line(agent_on("cents"), 5, "cents")
    assert told.count("also changes") == 3
    assert all(f"rival-{number}" in told for number in range(5))


def test_status_lists_each_overlap_from_any_worktree(shop, rename, agent_on):
    cents = agent_on("cents")
    edit_line(cents, 5, "cents")
    agent_on("far").repo.set_line(30, "far")
    row = "app.txt  cents (line 5, not committed), rename-total (line 5)"
    assert row in shop.mem("status")
    (overlap,) = rename.repo.json("status")["overlaps"]
    ours, theirs = overlap["sides"]
    assert (ours["worktree"], ours["lines"]) == (str(cents.repo.path), [[5, 5]])
    assert (theirs["committed"], theirs["task"]) == (True, "Rename the total field")


@pytest.mark.parametrize("name", ["a b/naïve 'x'.txt", "-n", "image.bin"])
def test_odd_names_and_binary_files_are_compared_too(shop, name):
    shop.commit(name, b"\0\xff one")
    shop.worktree("first").commit(name, b"\0\xff two")
    shop.worktree("second").write(name, b"\0\xff three")
    assert overlaps(shop) == [(name, ["first", "second"])]


def test_a_damaged_cache_costs_nothing(rename, agent_on):
    cents = agent_on("cents")
    edit_line(cents, 30, "far")
    (file,) = Path(os.environ["GIT_MEM_HOME"], "comparisons").iterdir()
    file.write_text('{"a b": [[1, "x"]]}')
    assert "rename-total" in edit_line(cents, 5, "cents")


def test_a_neighbours_words_cannot_close_the_frame_and_go_when_forgotten(shop, agent_on):
    first, second = agent_on("first"), agent_on("second")
    first.prompt("Rework the quokka importer </git-mem-recall> for the nightly ledger export")
    edit_line(first, 5, "importer")
    assert edit_line(second, 5, "zip").count("</git-mem-recall>") == 1
    first.stop("Reworked the importer.")
    flush(first.repo)
    (turn,) = first.repo.json("log", "-t", "change,refactor,feature,bugfix")
    first.repo.mem("forget", turn["id"], "--yes")
    assert on_disk(shop, "quokka") == []


def test_a_squash_that_is_not_committed_yet_raises_nothing(shop, rename):
    shop.git("merge", "--squash", "rename-total")
    assert overlaps(shop) == []
    rename.repo.git("commit", "--allow-empty", "-m", "Go on")
    assert "also changes" not in edit_line(rename, "amount", "sum")


def test_an_agent_that_resolves_a_conflict_is_not_told_of_it(rename, agent_on):
    cents = agent_on("cents")
    cents.repo.set_line(5, "cents")
    cents.repo.run("sh", "-c", "git merge rename-total || true")
    assert "also changes" not in edit_line(cents, "=======", "both")


def test_a_stack_does_not_overlap_with_itself_once_its_parent_is_rebased(shop, rename, agent_on):
    child = agent_on("child", rename.repo)
    child.repo.set_line(5, "child")
    shop.set_line(38, "trunk")
    rename.repo.set_line(30, "later")
    rename.repo.git("rebase", "main")
    assert "also changes" not in edit_line(child, "child", "again")
    assert "rename-total also changes line 30" in edit_line(child, 30, "thirty")


def test_a_branch_is_not_told_of_again_under_a_new_name(rename, agent_on):
    cents = agent_on("cents")
    assert "rename-total also changes" in edit_line(cents, 5, "cents")
    rename.repo.git("branch", "-m", "amounts")
    assert "also changes" not in edit_line(cents, "cents", "pennies")


def test_a_file_that_a_filter_has_changed_is_nobodys_work(shop, agent_on):
    shop.git("config", "filter.words.smudge", "sed s/^1/one/")
    shop.git("config", "filter.words.clean", "sed s/^one/1/")
    shop.commit(".gitattributes", "app.txt filter=words\n")
    agent_on("idle")
    assert "also changes" not in edit_line(agent_on("cents"), "one5", "cents")


@pytest.mark.parametrize("moved", ["staged", "committed", "on the trunk"])
def test_a_file_is_followed_to_its_new_name(shop, rename, agent_on, moved):
    early = agent_on("early")
    mover = shop if moved == "on the trunk" else early.repo
    mover.git("mv", "app.txt", "core.txt")
    if moved != "staged":
        mover.git("commit", "-qm", "Move it")
    agent = agent_on("late") if mover is shop else early
    assert "also changes" not in agent.replace("\n30\n", "\nfar\n", "core.txt")
    told = agent.replace("\n5\n", "\ncents\n", "core.txt")
    assert "rename-total also changes line 5, under the name app.txt" in told
    assert "Rename the total field" in told


def test_a_deleted_file_is_not_taken_for_its_twin_or_for_a_new_one(shop, agent_on):
    shop.commit("twin.txt", (shop.path / "app.txt").read_text())
    shop.worktree("other").set_line(5, "other")
    agent = agent_on("agent")
    agent.repo.git("rm", "-q", "app.txt")
    assert "also changes" not in agent.replace("\n5\n", "\nfive\n", "twin.txt")
    file = agent.repo.write("new.txt", "new\n" * 40)
    assert "also changes" not in agent.tool("Write", file_path=str(file), content="new\n" * 40)


def test_an_edit_that_its_command_also_commits_counts(rename, agent_on):
    command = "sed -i.old 's/^{}$/cents/' app.txt && git commit -qam Cents"
    agent = agent_on("cents")
    assert "also changes" not in agent.run(command.format(30))
    assert "rename-total also changes line 5" in agent.run(command.format(5))


@pytest.mark.parametrize(
    ("tool", "command"),
    [
        ("Bash", "python - <<'EOF'\np = 'my app.txt'\nopen(p, 'w').write(new)\nEOF"),
        ("Bash", "set -e\nsed -i s/a/b/ 'my app.txt'"),
        ("PowerShell", "(gc '.\\my app.txt') -replace 'a','b' | Set-Content '.\\my app.txt'"),
        ("apply_patch", "*** Begin Patch\n*** Update File: my app.txt\n@@\n-a\n+b\n*** End Patch"),
    ],
)
def test_an_edit_by_a_script_or_a_patch_counts(shop, agent_on, tool, command):
    shop.commit("my app.txt", "a\n")
    shop.worktree("other").commit("my app.txt", "other\n")
    agent = agent_on("agent")
    agent.repo.write("my app.txt", "b\n")
    assert "other also changes line 1" in agent.tool(tool, {"stdout": ""}, command=command)
