"""In a GitButler workspace each applied branch lands by itself. GitButler is imitated."""

import time

import pytest

from git_mem.adoption import placement
from git_mem.adoption.placement import Moment
from git_mem.model import Draft
from git_mem.workspace import Workspace
from tests.sandbox import UNHOOKED, pointer

WORKSPACE = "gitbutler/workspace"


class Butler:
    """It commits to branches that are not checked out, and merges them into the workspace's."""

    def __init__(self, repo, trunk):
        self.repo, self.trunk = repo, trunk
        self.index = {"GIT_INDEX_FILE": str(repo.path.parent / "index")}
        self.applied = []
        self.base = repo.git("rev-parse", "main")
        self.merge()

    def commit(self, branch, onto=None):
        """The file `<branch>.txt` goes to the branch, which is then applied."""
        repo = self.repo
        parent = branch if branch in self.applied else onto or self.base
        repo.git("read-tree", parent, env=self.index)
        repo.git("add", f"{branch}.txt", env=self.index)
        tree = repo.git("write-tree", env=self.index)
        made = repo.git("commit-tree", "-p", parent, "-m", f"Work on {branch}", tree)
        repo.git("update-ref", f"refs/heads/{branch}", made)
        repo.git("add", f"{branch}.txt")
        self.applied = [name for name in self.applied if name not in (branch, onto)] + [branch]
        self.merge()

    def work(self, branch, onto=None):
        self.repo.write(f"{branch}.txt", f"{branch} {time.monotonic()}\n")
        self.commit(branch, onto)

    def set_aside(self, branch):
        self.applied.remove(branch)
        self.repo.git("rm", "-qf", f"{branch}.txt")
        self.merge()

    def merge(self):
        parents = [word for name in self.applied or [self.base] for word in ("-p", name)]
        tree = self.repo.git("write-tree")
        made = self.repo.git("commit-tree", *parents, "-m", "GitButler Workspace Commit", tree)
        self.repo.git("update-ref", "HEAD", made)
        self.repo.mem("adopt")

    def land(self, branch):
        self.trunk.git(*UNHOOKED, "merge", "-q", "--squash", branch)
        self.trunk.git(*UNHOOKED, "commit", "-qm", f"Land {branch}")
        self.repo.mem("adopt")


@pytest.fixture
def butler(repo):
    repo.git(*UNHOOKED, "switch", "-qc", WORKSPACE)
    repo.git(*UNHOOKED, "worktree", "add", "-q", repo.path.parent / "trunk", "main")
    return Butler(repo, type(repo)(repo.path.parent / "trunk"))


@pytest.mark.parametrize("names_the_file", [False, True])
@pytest.mark.parametrize("is_committed", [False, True])
def test_a_branch_that_was_set_aside_does_not_land_with_the_next(
    repo, butler, is_committed, names_the_file
):
    for branch in ("redis", "tax"):
        repo.write(f"{branch}.txt", "draft\n")
        if is_committed:
            butler.commit(branch)
        repo.add(branch, *(["-f", f"{branch}.txt"] if names_the_file else []))
        butler.work(branch)
        assert branch in repo.titles()
        butler.set_aside(branch)
        assert branch not in repo.titles()
    butler.land("tax")
    assert (pointer("redis"), pointer("tax")) == (None, "shop")
    assert not any("GitButler" in title for title in repo.titles("--all"))
    butler.land("redis")
    assert pointer("redis") == "shop"


@pytest.mark.parametrize("onto", [None, "tax"])
def test_a_note_goes_to_the_applied_branch_that_changed_its_files(repo, butler, onto):
    butler.work("tax")
    butler.work("redis", onto)
    repo.add("tax", "-f", "tax.txt")
    repo.add("redis", "-f", "redis.txt")
    butler.land("tax")
    assert (pointer("redis"), pointer("tax")) == (None, "shop")


def test_a_note_that_may_be_about_any_of_them_waits_for_all(repo, butler):
    for branch in ("redis", "tax", "vat"):
        butler.work(branch)
    repo.add("all")
    repo.add("two", "-f", "tax.txt", "-f", "vat.txt")
    assert "Work on redis" in repo.titles()
    butler.land("tax")
    assert (pointer("all"), pointer("two")) == (None, None)
    butler.land("vat")
    assert (pointer("all"), pointer("two")) == (None, "shop")
    butler.land("redis")
    assert pointer("all") == "shop"
    butler.trunk.git("revert", "--no-edit", "HEAD")
    assert (pointer("all"), pointer("two")) == (None, "shop")


def test_a_note_about_edits_that_were_thrown_away_lands_with_nothing(repo, butler):
    butler.work("tax")
    butler.work("vat")
    repo.add("both")
    draft = repo.write("redis.txt", "draft\n")
    repo.add("redis", "-f", "redis.txt")
    butler.work("tax")
    draft.unlink()
    repo.add("both again")
    butler.land("tax")
    butler.land("vat")
    assert (pointer("redis"), pointer("both again")) == (None, "shop")


def test_a_turn_that_is_filed_late_goes_to_the_branch_that_has_its_edits(repo, butler):
    butler.work("redis")
    repo.write("tax.txt", "draft\n")
    head = repo.git("rev-parse", "HEAD")
    moment = Moment(branch=WORKSPACE, commit=head, at=time.time(), edited=("tax.txt",))
    butler.commit("tax")
    workspace = Workspace.open(str(repo.path))
    placement.follow_edits(
        workspace, [placement.record(workspace, Draft(title="turn"), moment)], moment
    )
    butler.land("tax")
    assert pointer("turn") == "shop"


def test_with_nothing_applied_a_note_is_the_trunks(repo, butler):
    repo.add("Deploys need the VPN")
    assert butler.trunk.titles() == ["Deploys need the VPN"]
