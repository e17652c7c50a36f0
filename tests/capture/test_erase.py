from git_mem.store import prompts
from tests.capture.agent import Agent, enrolled, flush, memories, on_disk, workspace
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


def test_a_forget_that_is_cut_short_leaves_no_summary_or_event_with_the_words(repo, monkeypatch):
    Agent(repo).fix("quokka")
    flush(repo)
    monkeypatch.setattr("git_mem.traces.scrub", lambda *arguments: None)
    repo.mem("forget", "--yes", memories(repo)[0].ref)
    assert memories(repo, "summary") == []
    assert not any(name.endswith(".jsonl") for name in on_disk(repo, "quokka"))
