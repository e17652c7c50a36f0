import pytest

from git_mem import MemError, Memories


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
