"""What a hook has no time for is finished later, with the same result."""

from contextlib import closing

import pytest

from git_mem import background
from git_mem.adoption.reconcile import has_postponed_work, reconcile
from git_mem.workspace import Workspace
from tests.sandbox import UNHOOKED, pointer, sql


@pytest.fixture(autouse=True)
def wakes(monkeypatch):
    """The worker is kept away, so that what was postponed can be seen."""
    folders = []
    monkeypatch.setattr(background, "wake", lambda home, folder: folders.append(folder))
    return folders


def hurry(repo):
    """Reconcile with no time to spare. Returns whether work was left."""
    with closing(Workspace.open(str(repo.path))) as workspace:
        reconcile(workspace, seconds=0)
        return has_postponed_work(workspace)


def commit_unseen(repo, branches):
    """One commit on each of these branches, in order, while no hook runs."""
    existing = repo.git("branch", "--format=%(refname:short)").split()
    script = ""
    for number, branch in enumerate(branches):
        start = branch if branch in existing else "main"
        title = f"Work {number} on {branch}"
        script += f"commit refs/heads/{branch}\ncommitter Dev <dev@example.com> now\n"
        script += f"data {len(title)}\n{title}\n"
        if branch not in branches[:number]:
            script += f"from refs/heads/{start}^0\n"
        script += f"M 644 inline {branch}-{number}\ndata 1\nx\n\n"
    repo.git("fast-import", "--quiet", "--date-format=now", stdin=script)


def count(pattern):
    return sql("SELECT count(*) FROM observations WHERE title LIKE ?", pattern)[0][0]


def test_a_commit_is_recorded_at_once_and_a_crowd_of_branches_later(repo, wakes):
    commit_unseen(repo, [f"b{number}" for number in range(25)])
    repo.git(*UNHOOKED, "switch", "-qc", "mine")
    repo.commit("mine.txt", message="Mine")
    assert count("Mine") == 1
    assert count("Work%") < 25
    assert wakes
    repo.mem("adopt")
    assert count("Work%") == 25
    assert not hurry(repo)


@pytest.mark.parametrize("merge", [("merge", "-q", "--no-ff"), ("merge", "-q", "--squash")])
def test_a_postponed_branch_is_adopted_though_it_landed_meanwhile(repo, merge):
    for name in "abc":
        repo.git(*UNHOOKED, "switch", "-qc", name, "main")
        repo.add(f"note-{name}")
    for name in "abc":
        repo.git(*UNHOOKED, "switch", "-q", name)
        repo.write(name, name)
        repo.git("add", name)
        repo.git(*UNHOOKED, "commit", "-qm", f"Add {name}")
    repo.git(*UNHOOKED, "switch", "-q", "main")
    assert hurry(repo)
    repo.git(*UNHOOKED, *merge, "c")
    repo.git(*UNHOOKED, "commit", "-qm", "Land", "--allow-empty")
    assert hurry(repo)
    repo.mem("adopt")
    assert [pointer(f"note-{name}") for name in "abc"] == [None, None, "shop"]


def test_a_huge_pull_is_left_whole_and_then_read_whole(repo):
    repo.feature("a")
    repo.git(*UNHOOKED, "merge", "-q", "a")
    commit_unseen(repo, ["main"] * 230)
    assert hurry(repo)
    assert count("Work%") == 0
    assert "note-a" in repo.titles()
    repo.mem("adopt")
    assert count("Work%") == 230


def test_the_older_commits_of_a_pull_get_their_memories_later(repo, monkeypatch):
    monkeypatch.setattr("git_mem.adoption.reconcile.SLICE_SECONDS", 0)
    commit_unseen(repo, ["main"] * 130)
    repo.git("reset", "-q", "--hard")
    repo.git("rm", "-q", "main-0")
    repo.git(*UNHOOKED, "commit", "-qm", "Drop the first")
    assert "Drop the first" in repo.titles()
    assert count("Work%") == 99
    repo.mem("adopt")
    assert count("Work%") == 130
    assert sql("SELECT title FROM observations WHERE stale_reason NOTNULL") == [("Work 0 on main",)]


@pytest.mark.parametrize("from_release", [False, True])
def test_a_second_clone_does_not_take_a_backport_for_landed(repo, tmp_path, from_release):
    repo.git("branch", "release")
    fix = repo.commit("fix.txt")
    repo.git("switch", "-q", "release")
    repo.add("backport")
    repo.git("cherry-pick", "-x", fix)
    repo.git("switch", "-q", "main")
    if from_release:
        sql("UPDATE checkpoints SET written_after = ''")
    repo.clone(tmp_path / "second").init()
    assert pointer("backport") is None
