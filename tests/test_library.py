"""Every public Python name, as docs/python.md describes it."""

import dataclasses
import json
import os
import pickle
import re
import sys
import threading
from datetime import date, timedelta
from pathlib import Path

import pytest

import git_mem
from git_mem import MemError, Memories, Memory, worktrees
from tests.capture.agent import Agent
from tests.handover.working import Worker


@pytest.fixture
def memories(repo):
    return Memories(repo.path)


def titles(found):
    return [memory.title for memory in found]


def as_printed(answer):
    return json.loads(json.dumps(answer))


def notes(repo, amount):
    repo.load(*({"title": f"note-{number}"} for number in range(1, amount + 1)))


def test_the_public_names_are_these():
    assert git_mem.__all__ == ["MemError", "Memories", "Memory"]
    assert worktrees.__all__ == ["Lease", "temporary"]
    methods = {name for name in vars(Memories) if not name.startswith("_")}
    manual = (Path(__file__).parents[1] / "docs" / "python.md").read_text()
    assert methods == set(re.findall(r"`\.(\w+)\(", manual))


def test_python_sees_what_the_command_line_does(repo):
    tree = repo.worktree("a")
    made = Memories(tree.path).add("Jobs run on Postgres", type="Decision", files=["jobs.py"])
    trunk = Memories(repo.path)
    assert trunk.find("job") == []
    assert trunk.find("job", types=["decision"], files=["jobs.py"], unmerged=True) == [made]
    assert trunk.adopt("a")["adopted_observations"] == 1
    assert [memory.title for memory in trunk.find()] == repo.titles() == [made.title]
    assert trunk.get(made.ref)[0].merged_into_project == "shop"
    assert made.title in trunk.context()
    trunk.forget(made.id)
    with pytest.raises(MemError, match="no memory #1"):
        trunk.get("#1")


def test_a_memory_has_the_fields_of_its_json_and_cannot_be_changed(repo, memories):
    made = memories.add("Use tabs", "Make needs them.", concepts=["Gotcha"], local=True)
    assert isinstance(made, Memory)
    record = made.as_json()
    assert json.loads(json.dumps(record)) == repo.json("show", 1)[0]
    assert {name: getattr(made, name) for name in record} == record
    assert (made.narrative, made.concepts, made.local) == ("Make needs them.", ("gotcha",), True)
    with pytest.raises(dataclasses.FrozenInstanceError):
        made.title = "Use spaces"


@pytest.mark.parametrize("given", ["12", "#12", 12, ["12"], (12,)])
def test_one_id_supersedes_that_one_memory(repo, memories, given):
    notes(repo, 12)
    memories.add("Newer advice", supersedes=given)
    assert titles(memory for memory in memories.get(1, 2, 12) if memory.superseded_by) == [
        "note-12"
    ]


@pytest.mark.parametrize("given", ["jobs.py", Path("jobs.py"), ["./jobs.py"], {"jobs.py"}])
def test_one_string_is_one_value(memories, given):
    made = memories.add("Jobs", files=given, concepts="gotcha", type="bugfix")
    memories.add("Other")
    assert (made.files_modified, made.concepts) == (("jobs.py",), ("gotcha",))
    for filters in ({"files": given}, {"concepts": "gotcha"}, {"types": "bugfix"}):
        assert memories.find(**filters) == [made]


def test_a_ref_names_the_same_memory_wherever_it_has_been(repo, memories):
    notes(repo, 10)
    repo.load({"type": "summary", "title": "A conversation"})
    for memory in memories.get(3, "S1"):
        for ref in (json.loads(json.dumps(memory.ref)), pickle.loads(pickle.dumps(memory.ref))):
            assert memories.get(ref) == [memory]
    assert sorted(memory.ref for memory in memories.get(10, 9)) == ["#9", "#10"]


def test_find_takes_dates_a_limit_and_a_mode(repo, memories):
    repo.load({"title": "old cache", "created_at": "2020-03-01T12:00"}, {"title": "new cache"})
    assert titles(memories.find(limit=1)) == ["new cache"]
    assert titles(memories.find("cache", mode="keyword", until=date(2020, 3, 1))) == ["old cache"]
    assert titles(memories.find(since=date.today() - timedelta(1))) == ["new cache"]
    assert memories.find(limit=0) == []
    assert titles(memories.find(limit=sys.maxsize)) == ["new cache", "old cache"]


def test_find_tells_notes_from_history_and_one_author_from_another(repo, memories):
    repo.commit("cache.py", message="Add a cache")
    repo.load({"title": "The cache is per process", "author": "Zoë"})
    assert titles(memories.find("cache", sources="git")) == ["Add a cache"]
    assert titles(memories.find("cache", commits=False)) == ["The cache is per process"]
    assert titles(memories.find("cache", authors="zo")) == ["The cache is per process"]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda memories: memories.find(limit=-1), "limit is -1"),
        (lambda memories: memories.find(limit="5"), "limit is '5'"),
        (lambda memories: memories.find("a", mode="fuzzy"), "not a search mode"),
        (lambda memories: memories.find(mode="fuzzy"), "not a search mode"),
        (lambda memories: memories.find(404), "query must be text"),
        (lambda memories: memories.find(since="soon"), "'soon' is not a date"),
        (lambda memories: memories.find(files="../x"), "outside the repository"),
        (lambda memories: memories.add(None), "title must be text"),
        (lambda memories: memories.add(" "), "needs a title"),
        (lambda memories: memories.add("a", type="idea"), "'idea' is not a type"),
        (lambda memories: memories.add("a", files=[7]), "files must be text"),
        (lambda memories: memories.add("a", supersedes=7), "no memory #7"),
        (lambda memories: memories.get(True), "not a memory id"),
        (lambda memories: memories.get(None), "not a memory id"),
        (lambda memories: memories.forget(1, 7), "no memory #7"),
        (lambda memories: memories.recall(), "give a prompt, a file, or both"),
        (lambda memories: memories.recall(7), "prompt must be text"),
        (lambda memories: memories.why("README:90"), "it has no line 90"),
        (lambda memories: memories.why("README", limit=-1), "give a whole number"),
        (lambda memories: memories.archive(1, 7), "no memory #7"),
        (lambda memories: memories.settle("accept", 1), "'1' is not waiting"),
        (lambda memories: memories.promote(1, file="../x"), "outside the project's files"),
        (lambda memories: memories.adopt("nowhere"), "no memories from a branch"),
    ],
)
def test_bad_input_names_its_cause_and_changes_nothing(repo, memories, call, cause):
    notes(repo, 1)
    with pytest.raises(MemError, match=cause):
        call(memories)
    assert repo.titles() == ["note-1"]


def test_a_folder_or_store_that_cannot_be_used_is_a_mem_error(repo, tmp_path, monkeypatch):
    with pytest.raises(MemError, match="not in a git repository"):
        Memories(tmp_path / "missing").find()
    monkeypatch.setenv("GIT_MEM_HOME", str(repo.path / "README" / "store"))
    with pytest.raises(MemError, match="Not a directory"):
        Memories(repo.path).find()


def test_context_is_the_text_of_the_command_with_its_warning(repo, memories):
    repo.git("config", "mem.mode", "no-such-mode")
    agent = Agent(repo)
    agent.send("UserPromptSubmit", prompt="Round the totals")
    agent.send("Stop", last_assistant_message="Done.")
    repo.mem("flush")
    assert "Warning: capture failed" in memories.context()
    assert memories.context() == repo.mem("context")


def test_recall_why_and_status_answer_as_the_commands_do_from_any_folder(repo):
    repo.commit("src/pay.py", "retry = 3\n")
    memories = Memories(repo.path / "src")
    memories.add("Retry a charge only with an idempotency key", files="src/pay.py")
    prompt = "Retry the charge with an idempotency key"
    recalled = memories.recall(prompt, files=Path("src/pay.py"))
    assert "only with an idempotency key" in recalled["text"]
    assert as_printed(recalled) == repo.json("recall", prompt, "-f", "src/pay.py")
    explained = memories.why("src/pay.py:1")
    assert explained["text"] == "retry = 3"
    assert as_printed(explained) == repo.json("why", "src/pay.py:1")
    assert as_printed(memories.status()) == repo.json("status")


def test_an_archived_memory_is_hidden_until_it_is_restored(repo, memories):
    made = memories.add("Use tabs")
    assert memories.archive(made.ref)[0].archived_at
    assert memories.find() == []
    memories.archive(made.ref, undo=True)
    assert titles(memories.find()) == ["Use tabs"]


def test_a_script_can_settle_the_review_queue(repo, memories):
    repo.commit("pay.py", "def charge_once():\n    pass\n")
    made = memories.add("Call `charge_once` for every payment", type="decision", files="pay.py")
    repo.commit("pay.py", "def pay():\n    pass\n")
    (item,) = memories.review()
    assert [as_printed(item)] == repo.json("review")
    assert memories.settle("archive", item["id"])[0]["outcome"].startswith(f"Archived {made.ref}")
    assert memories.review() == []


def test_promote_takes_a_path_from_the_root(repo, memories):
    made = memories.add("Run the linter before each commit")
    assert memories.promote(made.id, file="api/AGENTS.md")["file"] == "api/AGENTS.md"
    assert made.title in (repo.path / "api" / "AGENTS.md").read_text()


def test_a_script_sees_what_agents_left_unfinished_on_each_branch(repo, memories):
    agent = Worker(repo.worktree("export")).begin_work()
    agent.send("StopFailure", error="rate_limit", last_assistant_message="API Error: 429")
    memories.flush()
    assert memories.hand_overs() == []
    (left,) = memories.hand_overs(unmerged=True)
    assert (left["branch"], left["cut_off"]) == ("export", "rate_limit")


def test_adopt_has_a_dry_run_and_can_be_undone(repo, memories):
    repo.worktree("a").add("note-a")
    assert memories.adopt("a", dry_run=True) == repo.json("adopt", "--branch", "a", "--dry-run")
    assert memories.find() == []
    memories.adopt("a")
    assert memories.adopt(undo=True)["withdrawn_observations"] == 1
    assert memories.find() == []


def test_one_instance_serves_several_threads_and_holds_nothing_open(repo, memories):
    before = os.listdir("/dev/fd")
    threads = [threading.Thread(target=memories.add, args=[f"note-{n}"]) for n in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(titles(memories.find())) == [f"note-{n}" for n in range(4)]
    assert os.listdir("/dev/fd") == before


def test_a_temporary_worktree_takes_one_folder_and_leaves_its_memories(repo):
    repo.write("docs/a.md", "a")
    repo.commit("src/a.py")
    with worktrees.temporary("job", folder=repo.path, sparse="src") as lease:
        assert isinstance(lease, worktrees.Lease)
        assert (lease.name, lease.branch) == ("job", "worktree-job")
        assert Path(lease.path, "src").exists()
        assert not Path(lease.path, "docs").exists()
        Memories(lease.path).add("Learned there")
    assert (lease.kept, lease.memories, os.path.exists(lease.path)) == (None, 1, False)
