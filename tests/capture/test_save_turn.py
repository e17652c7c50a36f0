import pytest

from tests.capture.agent import Agent, flush, memories, titles
from tests.sandbox import Repo

pytestmark = pytest.mark.usefixtures("replayed_hooks")


@pytest.fixture
def repo(tmp_path):
    return Repo(Repo.create(tmp_path / "shop").path, quick=True).init()


def test_a_turn_is_filed_where_it_happened_though_the_worktree_has_gone(repo):
    tree = repo.worktree("topic")
    Agent(tree).fix("zebra")
    tree.commit("app.txt")
    repo.git("worktree", "remove", tree.path)

    flush(repo)
    assert titles(repo) == titles(repo, "summary") == []

    repo.squash("topic")
    assert titles(repo) == ["Fixed the zebra crash"]
    assert titles(repo, "summary") == ["Fix the zebra crash"]


def test_a_turn_that_is_filed_after_its_branch_was_renamed_and_merged_is_adopted(repo, agent):
    repo.git("switch", "-qc", "topic")
    repo.commit("app.txt")
    agent.fix("zebra")
    repo.git("branch", "-m", "better")
    repo.git("switch", "-q", "main")
    repo.squash("better")
    repo.git("branch", "-D", "better")

    flush(repo)

    assert [memory.merged_into_project for memory in memories(repo)] == ["shop"]


def test_a_detached_worktrees_turn_is_seen_only_there(repo):
    tree = repo.worktree("spike")
    tree.git("switch", "-q", "--detach")

    Agent(tree).fix("zebra")
    flush(repo)

    assert titles(repo) == []
    assert [memory.project for memory in memories(tree)] == ["shop/spike"]


def test_an_edit_that_reaches_into_another_worktree_belongs_to_its_branch(repo, agent):
    tree = repo.worktree("topic")

    agent.turn("Fix the zebra crash", "Fixed the zebra crash.", tree.path / "app.txt")
    flush(repo)

    assert titles(repo) == []
    assert [memory.files_modified for memory in memories(tree)] == [("app.txt",)]


def test_work_that_is_given_a_branch_mid_turn_goes_with_it(repo, agent):
    agent.prompt("Fix the zebra crash")
    repo.write("app.txt", "one\n")
    agent.edit()
    agent.run("git switch -c topic")
    agent.run("git commit -qam 'Count stripes' && git switch -q main")
    agent.stop("Fixed the zebra crash.")
    flush(repo)

    assert titles(repo) == []
    repo.squash("topic")
    assert [(m.branch, m.files_modified) for m in memories(repo)] == [("topic", ("app.txt",))]


@pytest.mark.parametrize(
    "merge", ["git merge topic", "git merge --squash topic && git commit -m T"]
)
def test_a_turn_that_merges_its_own_branch_is_adopted_once(repo, agent, merge):
    agent.prompt("Fix the zebra crash")
    agent.run("git switch -c topic")
    repo.write("app.txt", "one\n")
    agent.edit()
    for command in ("git commit -qam 'Count stripes'", "git switch main", merge):
        agent.run(command)
    agent.stop("Fixed the zebra crash.")
    flush(repo)

    assert [(m.branch, m.merged_into_project) for m in memories(repo)] == [("topic", "shop")]


def test_git_is_asked_what_the_shell_changed_and_not_what_the_user_had(repo, agent):
    repo.write("mine.txt", "the user's own draft")

    agent.prompt("Add the two files")
    agent.run("echo a > a.txt && git add a.txt && git commit -qm 'Add the letter a'")
    agent.run("sleep 0.02; echo b | tee b.txt; rm README")
    agent.stop("Done.")
    flush(repo)

    (memory,) = memories(repo)
    assert set(memory.files_modified) == {"a.txt", "b.txt", "README"}
    assert memory.title == "Add the letter a"


def test_a_conversation_has_one_summary_which_grows(repo, agent):
    for animal in ("zebra", "okapi"):
        agent.fix(animal)
        flush(repo)

    (summary,) = memories(repo, "summary")
    assert (summary.id, summary.request) == (1, "Fix the zebra crash")
    assert summary.completed == "Fixed the zebra crash\nFixed the okapi crash"


def test_an_adopted_summary_never_tells_of_work_that_has_not_landed(repo):
    tree = repo.worktree("topic")
    tree.commit("a.txt")
    Agent(tree).fix("zebra")
    flush(repo)
    repo.git("merge", "-q", "topic")

    tree.commit("b.txt")
    Agent(tree).fix("okapi")
    flush(repo)

    assert titles(repo, "summary") == ["Fix the zebra crash"]
    assert "okapi" not in memories(repo, "summary")[0].body
    assert len(memories(tree, "summary")) == 2


def test_a_summary_waits_for_the_latest_work_that_it_tells_of(repo):
    tree = repo.worktree("topic")
    first = tree.commit("a.txt")
    Agent(tree).fix("zebra")
    tree.commit("b.txt")
    Agent(tree).fix("okapi")
    flush(repo)

    repo.git("merge", "-q", first)

    assert titles(repo) == ["Fixed the zebra crash"]
    assert titles(repo, "summary") == []


def test_two_conversations_at_once_are_kept_apart(repo):
    one, other = Agent(repo, "one"), Agent(repo, "../other")
    one.prompt("Fix the zebra crash")
    other.fix("okapi")
    one.edit("zebra.py")
    one.stop("Done.")
    flush(repo)

    assert {memory.title: memory.files_modified for memory in memories(repo)} == {
        "Fix the zebra crash": ("zebra.py",),
        "Fixed the okapi crash": ("app.txt",),
    }


def test_what_is_left_to_do_is_not_the_title_of_what_was_done(repo):
    agent = Agent(repo)
    agent.prompt("carry on")
    agent.edit("app.txt")
    agent.stop("Half done.\n\nRemaining:\n- Remove the old importer, but only after the backfill")
    flush(repo)
    assert titles(repo) == ["Changed app.txt"]
