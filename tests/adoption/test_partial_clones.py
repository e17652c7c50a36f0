"""A partial clone is read as it is: what it has not downloaded is done without."""

import pytest

from tests.sandbox import Repo, pointer

pytestmark = pytest.mark.slow


@pytest.fixture(params=["blob:none", "tree:0"])
def partial(request, tmp_path):
    """A partial clone with the memory `note-a` on a branch, and the repository it came from."""
    forge = Repo.create(tmp_path / "forge" / "shop")
    forge.commit("src/one.txt")
    forge.git("config", "uploadpack.allowFilter", "true")
    repo = forge.clone(tmp_path / "shop", f"--filter={request.param}")
    repo.mem("init")
    tree = repo.worktree("a")
    tree.set_line(5, "mine")
    tree.add("note-a")
    tree.git("push", "-q", "origin", "a")
    forge.set_line(30, "before")
    return repo, forge


def test_a_squash_in_the_middle_of_a_pull_is_adopted(partial):
    repo, forge = partial
    forge.squash("a")
    forge.set_line(20, "after")
    repo.git("pull", "-q")
    assert pointer("note-a") == "shop"
    assert {"Start", "Edit src/one.txt", "A title only"} <= set(repo.titles())


def test_status_works_after_a_fetch_and_downloads_nothing(partial):
    repo, _ = partial
    repo.git("fetch", "-q")
    objects = repo.git("count-objects", "-v")
    assert [line["state"] for line in repo.json("status")["lines"]] == ["open"]
    assert repo.git("count-objects", "-v") == objects
