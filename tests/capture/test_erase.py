import os

import pytest

from git_mem import background, worker
from git_mem.store import prompts
from tests.capture.agent import Agent, enrolled, flush, memories, on_disk, titles, workspace
from tests.sandbox import sql

REQUEST = "Retry the upload when the mirror is busy"


def test_forgetting_leaves_the_same_words_in_another_project_alone(repo, tmp_path):
    blog = enrolled(tmp_path / "blog")
    Agent(blog, "earlier").turn("Retry the zebra", "Done.")
    flush(blog)
    for each in (repo, blog):
        here = workspace(each)
        prompts.add_if_new(here.store, here.project.id, session="s", text=REQUEST, created_at="")
        Agent(each).turn(REQUEST, "Done.")

    repo.mem("forget", "--yes", repo.add("Retry")["id"])

    flush(repo)
    flush(blog)
    assert REQUEST in memories(blog)[-1].body + memories(blog)[-1].title
    assert not any("Retry" in memory.title + memory.body for memory in memories(repo))
    assert [text == REQUEST for (text,) in sql("SELECT text FROM prompts")] == [False, True]
    assert any(name.endswith(".jsonl") for name in on_disk(blog, "Retry the zebra"))


def cut_short(repo, ref):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("git_mem.traces.scrub", lambda *arguments: True)
        repo.mem("forget", "--yes", ref)


def serve(repo):
    background.ask(os.environ["GIT_MEM_HOME"], str(repo.path))
    worker.main()


@pytest.mark.parametrize(
    "upkeep",
    [flush, serve, lambda repo: repo.mem("gc", "--yes"), lambda repo: repo.refusal("forget", 1)],
    ids=["flush", "worker", "gc", "forget again"],
)
def test_a_forget_that_is_cut_short_is_finished_by_the_next_upkeep(repo, monkeypatch, upkeep):
    monkeypatch.setattr(os, "nice", lambda by: 0)
    Agent(repo).fix("quokka")
    flush(repo)
    Agent(repo, "other").turn("You said: Fixed the quokka crash", "Fixed the emu crash.")
    cut_short(repo, 1)
    assert background.has_requests(os.environ["GIT_MEM_HOME"])
    assert b"quokka" not in repr(sql("SELECT * FROM unfinished_erasures")).encode()

    upkeep(repo)

    assert not on_disk(repo, "quokka")
    flush(repo)
    assert titles(repo) == ["Fixed the emu crash"]


def test_a_personal_notes_words_leave_every_projects_queue(repo):
    note = repo.add("My locker opens to okapi lantern", "--global")
    Agent(repo).prompt("Is it so? My locker opens to okapi lantern")
    repo.mem("forget", "--yes", note["id"])
    assert not on_disk(repo, "okapi")


def test_a_turn_takes_its_beginning_and_its_commit_with_it(repo):
    agent = Agent(repo)
    agent.prompt("Fix the deploy, whose phrase is okapi")
    agent.run("echo a > a.txt && git add a.txt && git commit -qm 'Quote the phrase okapi'")
    flush(repo)
    agent.edit()
    agent.stop("The deploy failed because the phrase okapi was not quoted.")
    flush(repo)
    assert len(sql("SELECT * FROM observations")) == 3
    (turn,) = repo.json("log")

    assert "Forgot 3 memories, counting" in repo.mem("forget", "--yes", turn["id"])

    repo.mem("import", "--from", "git", "HEAD~..HEAD")
    assert repo.titles() == []
    assert set(on_disk(repo, "okapi")) <= {"COMMIT_EDITMSG", "HEAD", "main"}


def test_a_turns_other_commit_is_named(repo):
    agent = Agent(repo)
    agent.prompt("Add two letters")
    for letter in "ab":
        agent.run(f"echo x > {letter} && git add {letter} && git commit -qm 'Add okapi {letter}'")
    agent.stop("The importer reads both letters first.")
    flush(repo)
    said = repo.call("forget", "--yes", 3).stderr
    (left,) = repo.json("log")  # the turn stood for the one that gave it its title
    assert f"`git mem forget {left['id']}`" in said


@pytest.fixture(params=["branch", "repository"])
def elsewhere(request, repo, tmp_path):
    """Where the turn that is #1 in `repo` worked too."""
    other = repo.worktree("other") if request.param == "branch" else enrolled(tmp_path / "blog")
    agent = Agent(repo)
    agent.prompt("Fix the deploy script, the staging phrase is okapi lantern")
    agent.edit()
    agent.edit(other.path / "app.txt")
    agent.stop("The deploy failed because the phrase was not quoted.")
    flush(repo)
    flush(other)
    assert len(sql("SELECT * FROM observations")) == 2
    return other


def test_a_turn_takes_its_twin_and_the_twins_summary_with_it(repo, elsewhere):
    assert repo.call("forget", "--yes", 1).stderr == ""
    assert not on_disk(repo, "okapi")


def test_a_filter_does_not_reach_beyond_itself_and_names_the_twin(repo, elsewhere):
    said = repo.call("forget", "--yes", "--source", "claude").stderr
    assert "is from the same turn" in said
    assert sql("SELECT id FROM observations") == [(2,)]
    repo.mem("forget", "--yes", 2)
    assert not on_disk(repo, "okapi")


@pytest.mark.parametrize("change", [("pin", 2), ("edit", 2, "-m", "And the user's own words.")])
def test_a_twin_that_the_user_has_made_their_own_is_only_named(repo, elsewhere, change):
    elsewhere.mem(*change)
    assert "`git mem forget 2" in repo.call("forget", "--yes", 1).stderr
    assert sql("SELECT id FROM observations") == [(2,)]


def test_another_turn_that_says_the_same_is_no_twin(repo):
    other = repo.worktree("other")
    for tree, turn in ((repo, "first"), (other, "second")):
        agent = Agent(tree)
        agent.prompt("Fix the okapi crash", prompt_id=turn)
        agent.edit()
        agent.stop("Fixed the okapi crash.")
        flush(tree)
    assert "`git mem forget 2`" in repo.call("forget", "--yes", 1).stderr
    assert [memory.narrative for memory in memories(other)] == ["Fixed the okapi crash."]


def test_a_summary_that_is_written_again_leaves_its_old_title_in_no_corpus_or_backup(repo):
    agent = Agent(repo)
    agent.fix("okapi")
    agent.fix("zebra")
    flush(repo)
    repo.mem("corpus", "build", "summaries", "-t", "summary")
    assert "summaries.corpus.json" in on_disk(repo, "okapi")
    repo.mem("forget", "--yes", 1)
    assert not on_disk(repo, "okapi")
