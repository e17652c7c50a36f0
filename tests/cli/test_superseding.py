"""A memory supersedes another wherever it is itself seen, and nowhere else."""

import pytest

from git_mem import Memories
from tests.sandbox import Repo

OLD, NEW = "Invoice exports run on Postgres", "Invoice exports run on Redis"


@pytest.fixture
def branch(repo):
    """A worktree whose note NEW supersedes the trunk's OLD, which is #1."""
    repo.write("src/jobs.py", "")
    repo.add(OLD, "-t", "decision", "-f", "src/jobs.py", "--concept", "gotcha")
    repo.commit("src/jobs.py", message="Add a queue")
    return supersede_on(repo, "redis", NEW)


def supersede_on(repo, name, title):
    tree = repo.worktree(name)
    tree.commit(f"{name}.txt", message=f"Try {name}")
    said = tree.mem("add", title, "-t", "decision", "--supersedes", 1)
    assert "It supersedes #1 on this branch, and elsewhere once it lands." in said
    return tree


def decisions(repo, *options):
    return repo.titles("-t", "decision", *options)


def told(repo):
    """Which of the two each way of reading gives."""
    readings = (["log"], ["search", "invoice"], ["context"], ["recall", "speed up invoice exports"])
    texts = [repo.mem(*reading) for reading in readings]
    return {(OLD in text, NEW in text) for text in texts}


def test_it_holds_on_its_branch_then_everywhere_and_not_after_an_undo(repo, branch):
    assert (told(repo), told(branch)) == ({(True, False)}, {(False, True)})
    assert repo.json("show", 1)[0]["superseded_by"] is None
    assert branch.json("show", 1)[0]["superseded_by"] == branch.json("log")[0]["id"]
    repo.squash("redis")
    assert told(repo) == {(False, True)}
    repo.mem("adopt", "--undo", "--branch", "redis")
    assert (told(repo), told(branch)) == ({(True, False)}, {(False, True)})


def test_a_branch_that_is_dropped_retires_nothing(repo, branch):
    repo.git("worktree", "remove", branch.path)
    repo.git("branch", "-D", "redis")
    assert decisions(repo) == [OLD]
    assert decisions(repo, "--all") == [NEW, OLD]
    assert OLD in repo.mem("recall", "speed up invoice exports")


def test_of_two_branches_either_may_land(repo, branch):
    other = supersede_on(repo, "kafka", "Invoice exports run on Kafka")
    assert (decisions(branch), decisions(other)) == ([NEW], ["Invoice exports run on Kafka"])
    repo.squash("redis")
    assert decisions(repo) == [NEW]


def test_a_branch_made_from_it_sees_the_same(repo, branch):
    assert decisions(branch.worktree("stacked")) == [NEW]


def test_a_branch_seen_from_outside_is_seen_as_it_ended(repo, branch):
    branch.add(
        "Invoice exports run on Valkey",
        "-t",
        "decision",
        "--supersedes",
        branch.json("log")[0]["id"],
    )
    assert decisions(repo, "--all") == ["Invoice exports run on Valkey", OLD]
    assert decisions(repo, "--project", "shop/redis") == ["Invoice exports run on Valkey"]


def test_it_can_be_taken_back_on_the_branch(repo, branch):
    assert [memory["title"] for memory in branch.json("archive", "--list")] == [OLD]
    assert repo.json("archive", "--list") == []
    branch.mem("archive", "--undo", 1)
    repo.squash("redis")
    assert decisions(repo) == [NEW, OLD]


def test_forgetting_the_successor_brings_it_back(repo, branch):
    branch.mem("forget", "--yes", branch.json("log")[0]["id"])
    assert decisions(branch) == [OLD]


def test_a_rule_is_replaced_only_where_its_successor_is_seen(repo):
    repo.add(OLD, "--pin")
    branch = supersede_on(repo, "redis", NEW)
    assert (told(repo), told(branch)) == ({(True, False)}, {(False, True)})
    repo.squash("redis")
    assert [(pin["title"], pin["pinned_here"]) for pin in repo.json("pin")] == [(NEW, True)]


def test_folder_blocks_follow_the_branch_that_is_checked_out(repo):
    repo.commit("src/jobs.py")
    repo.add("Workers are forked", "-f", "src/jobs.py")
    repo.commit("lib/redis.py")
    old = repo.add(OLD, "-f", "src/jobs.py")["id"]
    repo.git("switch", "-qc", "redis")
    repo.commit("redis.txt")
    repo.add(NEW, "--supersedes", old, "-f", "lib/redis.py")
    repo.mem("init", "--no-history", "--folders=local")
    block = repo.path / "src/CLAUDE.local.md"
    assert OLD not in block.read_text()
    repo.git("switch", "-q", "main")
    assert OLD in block.read_text()
    repo.squash("redis")
    assert OLD not in block.read_text()


def test_an_export_keeps_it_waiting(repo, branch, tmp_path, monkeypatch):
    exported = repo.mem("export")
    monkeypatch.setenv("GIT_MEM_HOME", str(tmp_path / "other"))
    other = Repo.create(tmp_path / "new" / "shop").init()
    other.mem("import", "-", stdin=exported)
    assert decisions(other) == [OLD]
    other.mem("adopt", "--branch", "redis")
    assert decisions(other) == [NEW]


def test_files_and_concepts_are_inherited_unless_given(repo):
    repo.add("First", "-f", "app.txt", "--concept", "gotcha")
    repo.git("mv", "app.txt", "moved.txt")
    repo.commit("README")
    second = Memories(repo.path).add("Second", supersedes=1)
    assert (second.files, second.concepts) == (("moved.txt",), ("gotcha",))
    third = repo.add("Third", "--supersedes", second.id, "-f", "README")
    assert (third["files_modified"], third["concepts"]) == (["README"], ["gotcha"])


@pytest.mark.parametrize(
    ("title", "is_alike"),
    [
        ("The pool must be closed from its own thread", True),
        ("Closing pools from their own threads", True),
        ("Threads are limited to eight", False),
        ("Close the ticket", False),
    ],
)
def test_add_points_out_a_near_duplicate(repo, title, is_alike):
    repo.add("Close the pool from its own thread")
    said = repo.call("add", title).stderr
    assert ("#1 may say the same" in said and "--supersedes 1,2" in said) == is_alike
    assert len(repo.titles()) == 2
